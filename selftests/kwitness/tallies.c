// SPDX-License-Identifier: GPL-2.0
/* Conditions and tallies, as a program that has only the header sees them. */
#include "lib/test.h"

#define AT(type, member) offsetof(struct kwitness_##type, member)
#define ARGUMENT(slot) OP(REG, .dst = (slot), .imm = ARGUMENT_REGISTER)
#define TALLY_SIZE (64 << 10)

static struct session open_tallying_session(void)
{
	struct session session = {
		.device = open_device(),
		.setup = { .ring_size = getpagesize(), .tally_size = TALLY_SIZE },
	};

	move_to_cpu(0);
	if (SEND(session.device, SETUP, &session.setup))
		give_up("cannot set up a session: %m");
	return session;
}

static struct kwitness_tally *take(const struct session *session, __u32 cpu, size_t *size)
{
	static __u64 buffer[TALLY_SIZE / sizeof(__u64)];
	struct kwitness_tallies tallies = { .cpu = cpu, .buffer = (uintptr_t)buffer };

	if (SEND(session->device, TALLIES, &tallies))
		give_up("cannot take the tallies: %m");
	*size = tallies.size;
	return (struct kwitness_tally *)buffer;
}

TEST(the_verifier_names_the_operation)
{
	/* Each pair follows a constant in slot 0 and the task's name in slot 1. */
	static const struct {
		struct kwitness_op before, op;
		__u32 reason;
	} cases[] = {
		{ CONSTANT(0, 1), OP(DURATION, .dst = 2), KWITNESS_REASON_OP_CODE },
		{ CONSTANT(0, 1), OP(WORD, .dst = 2), KWITNESS_REASON_OP_SLOT },
		{ CONSTANT(0, 1), OP(WORD, .dst = 1, .a = 1), KWITNESS_REASON_OP_SLOT },
		{ CONSTANT(0, 1), OP(BOTH, .dst = 2, .b = 1), KWITNESS_REASON_OP_SLOT },
		{ CONSTANT(0, 1), OP(EITHER, .dst = 2, .flags = KWITNESS_OP_F_IMM),
		  KWITNESS_REASON_OP_FIELD },
		{ CONSTANT(0, 1), OP(EQ, .dst = 2, .flags = KWITNESS_OP_F_SIGNED),
		  KWITNESS_REASON_OP_FIELD },
		{ CONSTANT(0, 1), OP(LT, .dst = 2, .b = 2), KWITNESS_REASON_OP_SLOT },
		{ CONSTANT(0, 1), OP(REQUIRE, .a = 1), KWITNESS_REASON_OP_SLOT },
		{ CONSTANT(0, 1), OP(REQUIRE, .dst = 2), KWITNESS_REASON_OP_FIELD },
		{ CONSTANT(0, 1), OP(KEY, .a = 2), KWITNESS_REASON_OP_SLOT },
		{ CONSTANT(0, 1), OP(KEY, .a = 0xffff), KWITNESS_REASON_OP_SLOT },
		{ CONSTANT(0, 1), OP(TALLY, .a = 1), KWITNESS_REASON_OP_SLOT },
		{ CONSTANT(0, 1), OP(TALLY_DURATION, .a = 1), KWITNESS_REASON_OP_FIELD },
		{ OP(KEY), CONSTANT(0, 2), KWITNESS_REASON_OP_SLOT },
		{ OP(TALLY), CONSTANT(0, 2), KWITNESS_REASON_OP_SLOT },
		{ OP(TALLY), OP(TALLY_DURATION), KWITNESS_REASON_OP_CODE },
		{ OP(TALLY), OP(KERNEL_STACK, .dst = 2), KWITNESS_REASON_OP_CODE },
		{ OP(KERNEL_STACK, .dst = 2), OP(TALLY), KWITNESS_REASON_OP_CODE },
	};
	struct session session = open_tallying_session();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct kwitness_op ops[] = {
			CONSTANT(0, 1), OP(COMM, .dst = 1), cases[i].before, cases[i].op
		};
		struct kwitness_probe probe = probe_with(ops, 4, 3);

		EXPECT_NE(0, SEND(session.device, ADD, &probe));
		EXPECT_EQ(cases[i].reason, probe.request.reason)
			TH_LOG("case %zu", i);
		EXPECT_EQ(3, probe.request.index);
	}
}

TEST(limits_and_order)
{
	struct kwitness_op ops[64] = {
		CONSTANT(0, 1), OP(REQUIRE, .flags = KWITNESS_OP_F_RETRY), [2 ... 63] = OP(KEY)
	};
	struct kwitness_setup setup = { .ring_size = TEST_RING_SIZE, .tally_size = 8 };
	struct kwitness_narrow narrow = { .request.flags = KWITNESS_NARROW_CGROUP };
	struct kwitness_probe probe = probe_with(ops, ARRAY_SIZE(ops), 1);
	struct kwitness_tallies tallies = {};
	struct kwitness_info info = {};
	int device = open_device();

	ASSERT_EQ(0, SEND(device, INFO, &info));
	EXPECT_REFUSAL(device, SETUP, &setup, EINVAL, FIELD, AT(setup, tally_size));
	setup.tally_size = 0;
	ASSERT_EQ(0, SEND(device, SETUP, &setup));
	EXPECT_REFUSAL(device, ADD, &probe, E2BIG, OP_KEYS, 2 + info.max_keys);
	/* A point has no return at which to decide. */
	probe.kind = KWITNESS_PROBE_KERNEL_POINT;
	probe.request.flags = 0;
	EXPECT_REFUSAL(device, ADD, &probe, EINVAL, OP_FIELD, 1);

	ops[0] = (struct kwitness_op)OP(TALLY_DURATION);
	probe = probe_with(ops, 1, 0);
	EXPECT_REFUSAL(device, ADD, &probe, EBADFD, ORDER, 0);
	EXPECT_REFUSAL(device, TALLIES, &tallies, EBADFD, ORDER, 0);
	tallies.cpu = setup.nr_cpus;
	EXPECT_REFUSAL(device, TALLIES, &tallies, EINVAL, FIELD, AT(tallies, cpu));

	narrow.cgroup = device;
	EXPECT_REFUSAL(device, NARROW, &narrow, EBADF, FIELD, AT(narrow, cgroup));
	memset(narrow.comm, 'x', sizeof(narrow.comm));
	EXPECT_REFUSAL(device, NARROW, &narrow, E2BIG, LIMIT, AT(narrow, comm));
}

TEST(a_tally_is_exact_and_taken_once)
{
	const struct kwitness_op ops[] = { ARGUMENT(0), OP(TALLY, .flags = KWITNESS_OP_F_SIGNED) };
	struct kwitness_probe probe = probe_with(ops, ARRAY_SIZE(ops), 1);
	struct session session = open_tallying_session();
	struct kwitness_tallies nowhere = {};
	const struct kwitness_tally *tally;
	size_t size;

	ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	start_session(&session);
	run_scenario("count", 2, INT64_MIN);
	run_scenario("count", 2, -3);
	run_scenario("count", 4, 0);
	EXPECT_REFUSAL(session.device, TALLIES, &nowhere, EFAULT, POINTER, AT(tallies, buffer));

	tally = take(&session, 0, &size);
	ASSERT_EQ(tally->size, size);
	ASSERT_EQ(128, tally->nr_buckets);
	EXPECT_EQ(8, tally->count);
	/* 2 - 2^64 */
	EXPECT_EQ(2, tally->sum[0]);
	EXPECT_EQ(-1ULL, tally->sum[1]);
	EXPECT_EQ((__u64)INT64_MIN, tally->min);
	EXPECT_EQ(3, tally->max);
	EXPECT_EQ(0, memcmp(tally->buckets,
			    (__u64[128]) { 1, 1, 2, [65] = 1, 1, [127] = 2 }, 128 * sizeof(__u64)));
	take(&session, 0, &size);
	EXPECT_EQ(0, size);
}

/* Both CPUs' tables are swapped again and again under a writer. */
TEST(no_call_is_lost_or_doubled_while_tallies_are_taken)
{
	const struct kwitness_op op = OP(TALLY_DURATION);
	struct kwitness_probe probe = probe_with(&op, 1, 0);
	struct session session = open_tallying_session();
	const __u64 calls = 50000;
	bool is_running = true;
	__u64 total = 0;
	pid_t writer;

	ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	start_session(&session);
	writer = fork();
	if (!writer) {
		for (int round = 0; round < 10; round++) {
			move_to_cpu(round % 2);
			run_scenario("count", calls / 10, 0);
		}
		_exit(0);
	}
	while (is_running) {
		is_running = !waitpid(writer, NULL, WNOHANG);
		for (__u32 cpu = 0; cpu < session.setup.nr_cpus; cpu++) {
			size_t size;
			const struct kwitness_tally *tally = take(&session, cpu, &size);

			total += size ? tally->count : 0;
		}
	}
	EXPECT_EQ(calls, total);
	EXPECT_EQ(calls, counts_of(&session, probe.id).delivered);
}

TEST_HARNESS_MAIN
