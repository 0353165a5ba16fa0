// SPDX-License-Identifier: GPL-2.0
/* Two CPUs write to tiny rings as fast as they can, while a reader checks every byte it gets. */
#include "lib/test.h"

#include "lib/campaign.h"
#include "lib/rings.h"

#define WRITERS 2
/* A sequence number tells its writer, and is never the same twice. */
#define WRITER_SHIFT 40
#define LONGEST_BUFFER 255

static unsigned char pattern[2 * LONGEST_BUFFER + 1];
static pid_t writers[WRITERS];
static uint64_t last_seen[WRITERS];

enum { SEQUENCE, RESULT, PLAIN_SLOTS, LENGTH = PLAIN_SLOTS, START, BYTES, ALL_SLOTS };

static bool has_right_bytes(const struct kwitness_record *record)
{
	uint64_t length = record->slots[SEQUENCE] & LONGEST_BUFFER, slot = record->slots[BYTES];

	return KWITNESS_SLOT_LENGTH(slot) == length &&
	       KWITNESS_SLOT_OFFSET(slot) + length <= record->size &&
	       !memcmp((const char *)record + KWITNESS_SLOT_OFFSET(slot), pattern + length, length);
}

static void check_record(const struct kwitness_record *record)
{
	uint64_t sequence = record->slots[SEQUENCE], writer = sequence >> WRITER_SHIFT;
	bool is_whole = writer < WRITERS && record->type == KWITNESS_RECORD_CALL &&
			record->probe == 1 && record->pid == writers[writer] &&
			record->tid == record->pid && !strcmp(record->comm, "flood") &&
			record->slots[RESULT] == ~sequence && sequence > last_seen[writer];

	for (unsigned int slot = 0; is_whole && slot < record->nr_slots; slot++)
		is_whole = status_of(record, slot) == KWITNESS_STATUS_OK;
	if (!is_whole || (record->nr_slots == ALL_SLOTS && !has_right_bytes(record)))
		give_up("the record of call %#jx is torn", sequence);
	last_seen[writer] = sequence;
}

static void write_calls(uint64_t writer, uint64_t count)
{
	move_to_cpu((int)(writer % sysconf(_SC_NPROCESSORS_ONLN)));
	/* A probe cannot bring the page in. */
	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = 7 * i;
	_exit(run_scenario("count", count, (writer << WRITER_SHIFT) + 1) != 0);
}

static void flood(struct __test_metadata *_metadata, bool with_bytes, uint32_t flags)
{
	const struct kwitness_op at_entry[] = {
		OP(REG, .dst = SEQUENCE, .imm = ARGUMENT_REGISTER),
		OP(AND, .dst = LENGTH, .a = SEQUENCE, .flags = KWITNESS_OP_F_IMM,
		   .imm = LONGEST_BUFFER),
		OP(ADD, .dst = START, .a = LENGTH, .flags = KWITNESS_OP_F_IMM,
		   .imm = (uintptr_t)pattern),
		OP(BUFFER, .dst = BYTES, .a = START, .b = LENGTH, .size = LONGEST_BUFFER),
	};
	const struct kwitness_op at_return = OP(REG, .dst = RESULT, .imm = RESULT_REGISTER);
	struct kwitness_probe probe = with_bytes ?
		probe_with(at_entry, ARRAY_SIZE(at_entry), ALL_SLOTS) :
		probe_with(at_entry, 1, PLAIN_SLOTS);
	uint64_t calls = is_long_form() ? 10000000 : 20000, seen = 0;
	struct session session = open_wide_session(64 << 10);
	struct kwitness_counts counts;
	int status;

	probe.request.flags = flags;
	probe.return_ops = (uintptr_t)&at_return;
	probe.nr_return_ops = 1;
	ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	start_session(&session);
	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = 7 * i;
	for (int i = 0; i < WRITERS; i++) {
		writers[i] = fork();
		if (!writers[i])
			write_calls(i, calls / WRITERS);
	}
	for (int ended = 0; ended < WRITERS;) {
		for (int i = 0; i < 100; i++)
			seen += drain_rings(&session, check_record);
		if (waitpid(-1, &status, WNOHANG) > 0) {
			EXPECT_EQ(0, status);
			ended++;
		}
	}
	stop_session(&session);
	seen += drain_rings(&session, check_record);

	counts = counts_of(&session, probe.id);
	EXPECT_EQ(calls, counts.hits);
	EXPECT_EQ(seen, counts.delivered);
	EXPECT_EQ(calls - seen, counts.lost[KWITNESS_LOSS_BUFFER_FULL]);
	EXPECT_EQ(0, counts.missed);
	remark("%ju calls: %ju records read, %ju lost to a full ring", calls, seen, calls - seen);
}

TEST(copied_arguments_are_never_torn)
{
	flood(_metadata, false, KWITNESS_PROBE_ONLY_REGISTERS);
}

TEST(records_of_all_sizes_are_never_torn)
{
	flood(_metadata, true, KWITNESS_PROBE_ONLY_REGISTERS);
}

TEST(records_of_kretprobes_are_never_torn)
{
	flood(_metadata, true, 0);
}

TEST_HARNESS_MAIN
