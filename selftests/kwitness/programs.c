// SPDX-License-Identifier: GPL-2.0
/* What the verifier refuses, and what the operations compute. */
#include "lib/test.h"

#define SIGNED_IMM (KWITNESS_OP_F_IMM | KWITNESS_OP_F_SIGNED)

TEST(the_verifier_names_the_operation)
{
	/* Each follows a constant in slot 0 and the task's name in slot 1. */
	static const struct {
		struct kwitness_op op;
		__u32 reason;
	} cases[] = {
		{ { .code = 0, .dst = 2 }, KWITNESS_REASON_OP_CODE },
		{ { .code = 0xffff, .dst = 2 }, KWITNESS_REASON_OP_CODE },
		{ OP(CONST, .dst = 2, .reserved = 1), KWITNESS_REASON_OP_FIELD },
		{ OP(LOAD, .dst = 2, .size = 9), KWITNESS_REASON_OP_FIELD },
		{ OP(BITS, .dst = 2, .size = 8, .imm = 57), KWITNESS_REASON_OP_FIELD },
		{ OP(ADD, .dst = 2, .flags = 0x8000), KWITNESS_REASON_OP_FIELD },
		{ OP(CONST, .dst = 3), KWITNESS_REASON_OP_SLOT },
		{ OP(CONST, .dst = 1), KWITNESS_REASON_OP_SLOT },
		{ OP(LOAD, .dst = 2, .a = 1, .size = 8), KWITNESS_REASON_OP_SLOT },
		{ OP(ADD, .dst = 2, .b = 2), KWITNESS_REASON_OP_SLOT },
		{ OP(REG, .dst = 2, .imm = 1ULL << 32), KWITNESS_REASON_OP_REGISTER },
		{ OP(BYTES, .dst = 2, .size = UINT32_MAX), KWITNESS_REASON_OP_RECORD_SIZE },
		{ OP(CONST, .dst = 0), KWITNESS_REASON_SLOT_UNWRITTEN },
	};
	struct session session = open_session();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct kwitness_op ops[] = { CONSTANT(0, 1), OP(COMM, .dst = 1),
						   cases[i].op };
		struct kwitness_probe probe = probe_with(ops, 3, 3);

		EXPECT_NE(0, SEND(session.device, ADD, &probe));
		EXPECT_EQ(cases[i].reason, probe.request.reason)
			TH_LOG("case %zu", i);
		EXPECT_EQ(2, probe.request.index);
	}
}

TEST(operations_give_a_value_or_a_status)
{
	char string[] = "abcdef";
	const struct kwitness_op ops[] = {
		CONSTANT(0, INT64_MIN),
		OP(DIV, .dst = 1, .flags = SIGNED_IMM, .imm = -1),
		OP(DIV, .dst = 2, .flags = KWITNESS_OP_F_IMM),
		OP(ADD, .dst = 3, .a = 2),
		OP(SHR, .dst = 4, .flags = SIGNED_IMM, .imm = 62),
		OP(SHL, .dst = 5, .flags = KWITNESS_OP_F_IMM, .imm = 64),
		OP(LOAD, .dst = 6, .size = 8),
		CONSTANT(7, (uintptr_t)string),
		OP(LOAD, .dst = 8, .a = 7, .size = 2, .imm = 1),
		OP(STRING, .dst = 9, .a = 7, .size = 4),
		OP(STRING, .dst = 10, .a = 7, .size = 6),
		CONSTANT(11, symbol_address("kwf_count", false)),
		OP(LOAD, .dst = 11, .a = 11, .size = 1, .flags = KWITNESS_OP_F_USER),
	};
	struct kwitness_probe probe = probe_with(ops, ARRAY_SIZE(ops), 12);
	struct session session = open_session();
	const struct kwitness_record *record;

	ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	start_session(&session);
	run_scenario("count", 1, 0);
	record = next_record(&session);
	ASSERT_NE(NULL, record);

	EXPECT_EQ((__u64)INT64_MIN, record->slots[1]);
	EXPECT_EQ(KWITNESS_STATUS_UNAVAILABLE, status_of(record, 2));
	EXPECT_EQ(KWITNESS_STATUS_UNAVAILABLE, status_of(record, 3));
	EXPECT_EQ(-2ULL, record->slots[4]);
	EXPECT_EQ(KWITNESS_STATUS_UNAVAILABLE, status_of(record, 5));
	EXPECT_EQ(KWITNESS_STATUS_FAULT, status_of(record, 6));
	EXPECT_EQ('c' << 8 | 'b', record->slots[8]);
	EXPECT_EQ(KWITNESS_STATUS_F_TRUNCATED, status_of(record, 9));
	EXPECT_EQ(4, KWITNESS_SLOT_LENGTH(record->slots[9]));
	EXPECT_EQ(KWITNESS_STATUS_OK, status_of(record, 10));
	EXPECT_EQ(0, memcmp((char *)record + KWITNESS_SLOT_OFFSET(record->slots[10]), string, 6));
	EXPECT_EQ(KWITNESS_STATUS_FAULT, status_of(record, 11));
}

static struct kwitness_op random_op(__u16 dst, const char *readable)
{
	static const __u16 codes[] = { 1, 2, 3, 4, 5, 16, 18, 19, 20, 24, 25, 32, 33, 34, 35 };
	struct kwitness_op op = { .code = codes[random() % ARRAY_SIZE(codes)], .dst = dst };
	bool reads_memory = op.code == KWITNESS_OP_LOAD ||
			    (op.code >= KWITNESS_OP_BYTES && op.code < KWITNESS_OP_COMM);

	if (op.code == KWITNESS_OP_CONST)
		op.imm = random() % 2 ? (uintptr_t)readable : (__u64)(random() % 200 - 100);
	if (op.code > KWITNESS_OP_PID && op.code != KWITNESS_OP_COMM)
		op.a = random() % (dst + 1);
	if (op.code == KWITNESS_OP_BUFFER ||
	    (op.code >= KWITNESS_OP_ADD && op.code <= KWITNESS_OP_SHR))
		op.b = random() % (dst + 1);
	if (reads_memory || op.code == KWITNESS_OP_BITS)
		op.size = random() % (op.code >= KWITNESS_OP_BYTES ? 1500 : 9);
	if (reads_memory)
		op.flags = KWITNESS_OP_F_USER;
	return op;
}

TEST(random_programs_stay_inside_their_records)
{
	enum { NR_OPS = 6, WANTED = 60 };
	static char readable[4096];
	struct session session = open_session();
	const struct kwitness_record *record;
	struct kwitness_op ops[WANTED][NR_OPS];
	uint64_t function = symbol_address("kwf_count", false);
	unsigned int accepted = 0, seen = 0;

	srandom(1);
	memset(readable, 'r', sizeof(readable));
	while (accepted < WANTED) {
		struct kwitness_probe probe = probe_with(ops[accepted], NR_OPS, NR_OPS);

		probe.max_calls = 4;
		probe.symbol = 0;
		probe.address = function;
		ops[accepted][0] = (struct kwitness_op)CONSTANT(0, (uintptr_t)readable);
		for (int i = 1; i < NR_OPS; i++)
			ops[accepted][i] = random_op(i, readable);
		accepted += !SEND(session.device, ADD, &probe);
		ASSERT_TRUE(!probe.request.reason ||
			    probe.request.reason >= KWITNESS_REASON_OP_CODE);
	}
	start_session(&session);
	ASSERT_EQ(0, run_scenario("count", 1, 0));
	for (; (record = next_record(&session)); seen++) {
		for (unsigned int i = 0; i < NR_OPS; i++) {
			if (ops[record->probe - 1][i].code < KWITNESS_OP_BYTES ||
			    status_of(record, i) & KWITNESS_STATUS_MASK)
				continue;
			EXPECT_GE(KWITNESS_SLOT_OFFSET(record->slots[i]),
				  KWITNESS_DATA_OFFSET(NR_OPS));
			EXPECT_LE(KWITNESS_SLOT_OFFSET(record->slots[i]) +
				  KWITNESS_SLOT_LENGTH(record->slots[i]), record->size);
		}
	}
	EXPECT_EQ(WANTED, seen);
}

TEST_HARNESS_MAIN
