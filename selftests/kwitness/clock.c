// SPDX-License-Identifier: GPL-2.0
/* A call's entry and return lie between readings of CLOCK_MONOTONIC, from every source. */
#include <sched.h>

#include "lib/test.h"

#define SOURCES "/sys/devices/system/clocksource/clocksource0/"
#define NR_CALLS 300

static void expect_true_times(struct __test_metadata *_metadata)
{
	struct kwitness_probe probe = probe_on("kwf_count");
	struct session session = open_session();

	ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	start_session(&session);
	for (int i = 0; i < NR_CALLS; i++) {
		const struct kwitness_record *record;
		uint64_t before, after;

		/* Idle CPUs get no ticks, so the timekeeper's terms grow old. */
		if (i % 100 == 99)
			usleep(200000);
		before = now_ns();
		run_scenario("count", 1, 0);
		after = now_ns();
		record = next_record(&session);
		ASSERT_NE(NULL, record);
		ASSERT_LE(before, record->time_ns);
		ASSERT_LE(record->time_ns + record->duration_ns, after);
	}
	close_session(&session);
}

TEST(from_every_source)
{
	const char *first = slurp(SOURCES "current_clocksource");
	char *sources = slurp(SOURCES "available_clocksource");

	NEEDS_DISPOSABLE();
	for (const char *source = strtok(sources, "\n "); source; source = strtok(NULL, "\n ")) {
		write_text(SOURCES "current_clocksource", source);
		EXPECT_CONTAINS(slurp(SOURCES "current_clocksource"), source);
		expect_true_times(_metadata);
	}
	write_text(SOURCES "current_clocksource", first);
}

TEST(across_a_move_between_cpus)
{
	struct kwitness_probe probe = probe_on("kwf_sleep");
	uint64_t before, inside, waking, after;
	const struct kwitness_record *record;
	struct session session;
	cpu_set_t here;
	pid_t sleeper;

	SKIP_UNLESS(sysconf(_SC_NPROCESSORS_ONLN) > 1, "there is one CPU");
	move_to_cpu(0);
	sched_getaffinity(0, sizeof(here), &here);
	session = open_session();
	ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	start_session(&session);
	before = now_ns();
	sleeper = fork();
	if (!sleeper) {
		move_to_cpu(1);
		_exit(run_scenario("sleep", 5, 0) != 15);
	}
	await_sleepers(1);
	inside = now_ns();
	ASSERT_EQ(0, sched_setaffinity(sleeper, sizeof(here), &here));
	usleep(300000);
	waking = now_ns();
	run_scenario("wake", 0, 0);
	waitpid(sleeper, NULL, 0);
	after = now_ns();

	record = next_record(&session);
	ASSERT_NE(NULL, record);
	EXPECT_EQ(0, record->cpu);
	EXPECT_TRUE(before <= record->time_ns && record->time_ns <= inside);
	EXPECT_LE(waking, record->time_ns + record->duration_ns);
	EXPECT_LE(record->time_ns + record->duration_ns, after);
}

TEST_HARNESS_MAIN
