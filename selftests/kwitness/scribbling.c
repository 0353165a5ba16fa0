// SPDX-License-Identifier: GPL-2.0
/* A reader may write anything to its ring. That costs it its own records, and nobody else's. */
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>

#include "lib/test.h"

#include "lib/campaign.h"

#define BURST 50

static const struct kwitness_op ops[] = {
	OP(REG, .imm = ARGUMENT_REGISTER), OP(KERNEL_STACK, .dst = 1),
	OP(USER_STACK, .dst = 2, .size = 2048),
};

/* With only the first operation, a wrapper takes a shorter way to the ring. */
static struct session trace_count(__u32 nr_ops)
{
	struct kwitness_probe probe = probe_with(ops, nr_ops, nr_ops);
	struct session session = open_session();

	if (SEND(session.device, ADD, &probe))
		give_up("cannot add a probe: reason %u", probe.request.reason);
	start_session(&session);
	return session;
}

/* Near either end of the room that there is, or anywhere. */
static void scribble_on_tail(const struct session *session)
{
	__u64 head = __atomic_load_n(&session->ring->head, __ATOMIC_RELAXED);
	__u64 ends[] = { head, head - TEST_RING_SIZE, head + (1ULL << 63), random_word() };
	__u64 tail = ONE_OF(ends) - 100;

	__atomic_store_n(&session->ring->tail, tail + draw(4096), __ATOMIC_RELAXED);
}

static bool is_done;

static void *scribble_everywhere(void *context)
{
	const struct session *session = context;
	volatile __u64 *words = (__u64 *)session->ring;
	cpu_set_t all;

	memset(&all, 0xff, sizeof(all));
	sched_setaffinity(0, sizeof(all), &all);
	while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED)) {
		__u64 word = random_word();

		for (int i = 0; i < 64; i++)
			words[draw(session->setup.map_size / sizeof(word))] = word;
		scribble_on_tail(session);
		words[draw(2)] = word;
		poll(&(struct pollfd) { .fd = session->device, .events = POLLIN }, 1, 0);
	}
	return NULL;
}

/* Calls the function, and the honest reader must see exactly those calls. */
static void burst(const struct session *honest)
{
	const struct kwitness_record *record;
	static __u64 next;

	if (run_scenario("count", BURST, next))
		give_up("a traced function gave another result");
	for (int i = 0; i < BURST; i++, next++) {
		record = next_record(honest);
		if (!record || record->slots[0] != next)
			give_up("the honest reader lacks call %ju", (uintmax_t)next);
	}
}

FIXTURE(scribbler) {};
FIXTURE_SETUP(scribbler) {}
FIXTURE_TEARDOWN(scribbler) {}
FIXTURE_VARIANT(scribbler) { __u32 nr_ops; };
FIXTURE_VARIANT_ADD(scribbler, with_small_records) { 1 };
FIXTURE_VARIANT_ADD(scribbler, with_stacks) { ARRAY_SIZE(ops) };

TEST_F(scribbler, harms_only_itself)
{
	struct session session = trace_count(variant->nr_ops), honest = trace_count(1);
	const unsigned long count = is_long_form() ? 2000 : 60;
	struct kwitness_counts counts;
	pthread_t thread;

	for (unsigned long i = 0; i < count; i++) {
		__u64 head = session.ring->head;

		scribble_on_tail(&session);
		burst(&honest);
		/* A tail that is no multiple of 8 must not put later records out of line. */
		ASSERT_EQ(0, session.ring->head % 8);
		ASSERT_GE(session.ring->head, head);
	}
	ASSERT_EQ(0, pthread_create(&thread, NULL, scribble_everywhere, &session));
	for (unsigned long i = 0; i < count; i++)
		burst(&honest);
	__atomic_store_n(&is_done, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);

	/* The module's pages do not go with the mapping. */
	ASSERT_EQ(0, munmap(session.ring, session.setup.map_size));
	burst(&honest);
	stop_session(&session);
	counts = counts_of(&session, 1);
	EXPECT_EQ((2 * count + 1) * BURST, counts.hits);
	EXPECT_EQ(counts.hits, counts.delivered + counts.lost[KWITNESS_LOSS_BUFFER_FULL]);
	EXPECT_NE(0, counts.delivered);
	EXPECT_NE(0, counts.lost[KWITNESS_LOSS_BUFFER_FULL]);
}

TEST_HARNESS_MAIN
