// SPDX-License-Identifier: GPL-2.0
/* The commands of /dev/kwitness, as a program that has only the header sees them. */
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "lib/test.h"

#define AT(type, member) offsetof(struct kwitness_##type, member)

TEST(info_tells_version_features_and_limits)
{
	struct kwitness_info info = {};

	ASSERT_EQ(0, SEND(open_device(), INFO, &info));
	EXPECT_EQ(1, info.abi_version);
	EXPECT_EQ(sizeof(info), info.request.size);
	EXPECT_STREQ(KW_RELEASE, info.release);
	EXPECT_EQ(3,
		  info.features & (KWITNESS_FEATURE_KERNEL_CALL | KWITNESS_FEATURE_KERNEL_POINT));
	EXPECT_EQ(getpagesize(), info.min_ring_size);
	EXPECT_GE(info.max_calls, 1000);
}

TEST(requests_can_grow)
{
	struct {
		struct kwitness_info info;
		__u64 later;
	} larger = {};
	struct kwitness_request *request = &larger.info.request;
	int device = open_device();

	EXPECT_EQ(0, send_request(device, KWITNESS_IOC_INFO, request, sizeof(larger)));
	EXPECT_EQ(sizeof(larger.info), request->size);

	larger.later = 1;
	EXPECT_EQ(E2BIG, send_request(device, KWITNESS_IOC_INFO, request, sizeof(larger)));
	EXPECT_EQ(KWITNESS_REASON_UNKNOWN, request->reason);
	EXPECT_EQ(sizeof(larger.info), request->index);

	EXPECT_EQ(EINVAL, send_request(device, KWITNESS_IOC_INFO, request, sizeof(*request)));
	EXPECT_EQ(KWITNESS_REASON_FIELD, request->reason);
}

TEST(what_is_unknown_is_refused)
{
	struct kwitness_setup setup = { .ring_size = TEST_RING_SIZE, .reserved = 1 };
	struct kwitness_info info = { .request.flags = 1U << 31 };
	struct kwitness_probe probe = { .kind = 99 };
	int device = open_device();

	EXPECT_REFUSAL(device, INFO, &info, EINVAL, UNKNOWN, AT(request, flags));
	EXPECT_REFUSAL(device, SETUP, &setup, EINVAL, UNKNOWN, AT(setup, reserved));
	EXPECT_REFUSAL(device, ADD, &probe, EINVAL, UNKNOWN, AT(probe, kind));
	EXPECT_EQ(ENOTTY, send_request(device, KWITNESS_IOC(200), &info.request, sizeof(info)));
	EXPECT_EQ(ENOTTY, send_request(device, _IO('k', 1), &info.request, sizeof(info)));
	EXPECT_EQ(-1, ioctl(device, KWITNESS_IOC_INFO, NULL));
	EXPECT_EQ(EFAULT, errno);
}

TEST(a_refusal_names_the_field)
{
	struct kwitness_setup setup = { .ring_size = TEST_RING_SIZE + 8 };
	struct kwitness_probe probe = probe_on("kwf_count");
	struct kwitness_select select = { .pid = INT32_MAX };
	struct kwitness_counts counts = { .id = 1 };
	int device = open_device();

	EXPECT_REFUSAL(device, SETUP, &setup, EINVAL, FIELD, AT(setup, ring_size));
	setup.ring_size = 1ULL << 40;
	EXPECT_REFUSAL(device, SETUP, &setup, E2BIG, LIMIT, AT(setup, ring_size));
	EXPECT_REFUSAL(device, SELECT, &select, ESRCH, NO_TASK, 0);
	EXPECT_REFUSAL(device, COUNTS, &counts, EINVAL, FIELD, AT(counts, id));
	probe.nr_entry_ops = 1;
	EXPECT_REFUSAL(device, ADD, &probe, EFAULT, POINTER, AT(probe, entry_ops));
	probe.nr_return_ops = UINT32_MAX;
	EXPECT_REFUSAL(device, ADD, &probe, E2BIG, LIMIT, AT(probe, nr_return_ops));
}

TEST(commands_come_in_order)
{
	struct kwitness_probe probe = probe_on("kwf_count");
	struct session session = open_session();
	struct kwitness_start start = {};
	int fresh = open_device();

	EXPECT_REFUSAL(fresh, ADD, &probe, EBADFD, ORDER, 0);
	EXPECT_REFUSAL(fresh, START, &start, EBADFD, ORDER, 0);
	EXPECT_REFUSAL(session.device, SETUP, &session.setup, EBADFD, ORDER, 0);
	start_session(&session);
	EXPECT_REFUSAL(session.device, START, &start, EBADFD, ORDER, 0);
	stop_session(&session);
	stop_session(&session);
	EXPECT_REFUSAL(session.device, ADD, &probe, EBADFD, ORDER, 0);
}

TEST(a_dry_run_tells_why_a_place_is_refused)
{
	static const struct {
		const char *function;
		__u64 offset;
		__u32 reason;
	} cases[] = {
		{ "kwf_count", 0, KWITNESS_REASON_NONE },
		{ "kwf_absent", 0, KWITNESS_REASON_NO_FUNCTION },
		{ "kwf_notrace", 0, KWITNESS_REASON_NOTRACE },
		{ "kwf_blacklisted", 0, KWITNESS_REASON_BLACKLISTED },
		{ "kwf_count", 1 << 20, KWITNESS_REASON_PAST_END },
		{ "kwf_count", 1, KWITNESS_REASON_MID_INSTRUCTION },
	};
	int device = open_device();

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kwitness_probe probe = probe_on(cases[i].function);

		probe.request.flags = KWITNESS_PROBE_DRY_RUN;
		probe.kind = KWITNESS_PROBE_KERNEL_POINT;
		probe.offset = cases[i].offset;
		SEND(device, ADD, &probe);
		EXPECT_EQ(cases[i].reason, probe.request.reason)
			TH_LOG("%s+%llu", cases[i].function, (unsigned long long)cases[i].offset);
	}
}

TEST(a_record_has_the_entry_value_and_the_result)
{
	struct kwitness_op entry = { .code = KWITNESS_OP_REG, .imm = ARGUMENT_REGISTER };
	struct kwitness_op exit = { .code = KWITNESS_OP_REG, .dst = 1, .imm = RESULT_REGISTER };
	struct kwitness_probe probe = probe_on("kwf_count");
	struct session session = open_session();
	const struct kwitness_record *record;
	uint64_t before, after;

	probe.entry_ops = (uintptr_t)&entry;
	probe.return_ops = (uintptr_t)&exit;
	probe.nr_entry_ops = probe.nr_return_ops = 1;
	probe.nr_slots = 2;
	ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	EXPECT_EQ(symbol_address("kwf_count", false), probe.address);
	run_scenario("count", 1, 1);
	start_session(&session);
	before = now_ns();
	run_scenario("count", 1, 1234);
	after = now_ns();

	record = next_record(&session);
	ASSERT_NE(NULL, record);
	EXPECT_EQ(KWITNESS_RECORD_CALL, record->type);
	EXPECT_EQ(KWITNESS_DATA_OFFSET(2), record->size);
	EXPECT_EQ(probe.id, record->probe);
	EXPECT_EQ(getpid(), record->pid);
	EXPECT_STREQ("abi", record->comm);
	EXPECT_EQ(1234, record->slots[0]);
	EXPECT_EQ(~1234ULL, record->slots[1]);
	EXPECT_LE(before, record->time_ns);
	EXPECT_GE(after, record->time_ns + record->duration_ns);
	EXPECT_EQ(NULL, next_record(&session));
}

TEST(a_full_ring_counts_what_it_drops)
{
	struct kwitness_probe probe = probe_on("kwf_count");
	const __u64 fit = TEST_RING_SIZE / sizeof(struct kwitness_record);
	struct session session = open_session();
	struct pollfd waiter = { .fd = session.device, .events = POLLIN };
	struct kwitness_counts counts;

	/* Added to a session that is already live. */
	start_session(&session);
	ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	EXPECT_EQ(0, poll(&waiter, 1, 0));
	run_scenario("count", fit + 100, 0);
	EXPECT_EQ(1, poll(&waiter, 1, 0));
	EXPECT_EQ(100, session.ring->lost);

	/* The record after these wraps around the end. */
	while (next_record(&session))
		;
	run_scenario("count", 1, 0);
	EXPECT_STREQ("abi", next_record(&session)->comm);

	/* A reader that scribbles on its tail only loses its own records, once that is seen. */
	session.ring->tail = session.ring->head + 4ULL * TEST_RING_SIZE;
	EXPECT_EQ(0, run_scenario("count", fit, 0));
	stop_session(&session);
	counts = counts_of(&session, probe.id);
	EXPECT_EQ(2 * fit + 101, counts.hits);
	EXPECT_GT(counts.lost[KWITNESS_LOSS_BUFFER_FULL], 100);
	EXPECT_EQ(counts.hits, counts.delivered + counts.lost[KWITNESS_LOSS_BUFFER_FULL]);
	poll(&waiter, 1, 0);
	EXPECT_TRUE(waiter.revents & POLLHUP);
}

TEST(only_whole_rings_can_be_mapped)
{
	struct session session = open_session();
	size_t size = session.setup.map_size;

	EXPECT_EQ(MAP_FAILED, mmap(NULL, size, PROT_READ, MAP_PRIVATE, session.device, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 2 * size, PROT_READ, MAP_SHARED, session.device, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, size, PROT_READ, MAP_SHARED, open_device(), 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, size, PROT_READ, MAP_SHARED, session.device,
				   session.setup.nr_cpus * size));
	EXPECT_EQ(ENXIO, errno);
}

TEST_HARNESS_MAIN
