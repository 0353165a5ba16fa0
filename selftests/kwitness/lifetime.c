// SPDX-License-Identifier: GPL-2.0
/* Sessions, modules and CPUs go away while calls are in progress. */
#include <pthread.h>

#include "lib/leftovers.h"
#include "lib/test.h"

#define PROBE_LIST "/sys/kernel/debug/kprobes/list"

static void reap(struct __test_metadata *_metadata, pid_t pid)
{
	int status;

	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	EXPECT_EQ(0, status);
}

TEST(killing_the_tool_removes_its_probes)
{
	struct run *run;

	SKIP_UNLESS(exists(PROBE_LIST), "debugfs is not mounted");
	run = START_TRACE(FIXTURE_TYPES, "kwf_void", "kwf_many");
	EXPECT_CONTAINS(hooked_functions(), "kwf_void", "kwf_many");
	kill(run->pid, SIGKILL);
	finish_tool(run);
	/* The kernel may close a dead process's files, and reap trial probes, a little later. */
	while (strstr(hooked_functions(), "kwf_void") || strstr(hooked_functions(), "kwf_many"))
		usleep(10000);
}

TEST(the_module_unloads_while_a_task_is_inside_a_kretprobe)
{
	struct run *run = START_TRACE("--hook=kprobe", "kwf_sleep $arg1");
	pid_t sleeper = fork();

	if (!sleeper)
		_exit(run_scenario("sleep", 5, 0) != 15);
	await_sleepers(1);
	EXPECT_EQ(EWOULDBLOCK, unload_module("kwitness"));
	stop_trace(run);
	EXPECT_EQ(0, unload_module("kwitness"));
	run_scenario("wake", 0, 0);
	reap(_metadata, sleeper);
	EXPECT_EQ(0, load_module("kwitness"));
}

TEST(sessions_are_independent)
{
	struct kwitness_probe one = probe_on("kwf_count"), other = one;
	struct session first = open_session(), second = open_session();

	ASSERT_EQ(0, SEND(first.device, ADD, &one));
	ASSERT_EQ(0, SEND(second.device, ADD, &other));
	start_session(&first);
	start_session(&second);
	run_scenario("count", 3, 0);
	EXPECT_EQ(3, counts_of(&first, one.id).delivered);
	close_session(&first);
	run_scenario("count", 4, 0);
	EXPECT_EQ(7, counts_of(&second, other.id).delivered);
}

static bool should_stop;

static void *call_all_the_time(void *cpu)
{
	move_to_cpu((int)((uintptr_t)cpu % sysconf(_SC_NPROCESSORS_ONLN)));
	while (!__atomic_load_n(&should_stop, __ATOMIC_RELAXED))
		if (run_scenario("count", 200, 0))
			give_up("tracing changed a result");
	return NULL;
}

TEST(sessions_come_and_go_under_load)
{
	pthread_t callers[2];

	for (uintptr_t i = 0; i < ARRAY_SIZE(callers); i++)
		pthread_create(&callers[i], NULL, call_all_the_time, (void *)i);
	for (int round = 0; round < 12; round++) {
		struct kwitness_probe call = probe_on("kwf_count"), point = call;
		struct session session = open_session();
		struct kwitness_counts counts;

		point.kind = KWITNESS_PROBE_KERNEL_POINT;
		point.request.flags = 0;
		ASSERT_EQ(0, SEND(session.device, ADD, &call));
		start_session(&session);
		ASSERT_EQ(0, SEND(session.device, ADD, &point));
		while (!counts_of(&session, point.id).hits)
			usleep(1000);
		if (round % 2) {
			stop_session(&session);
			counts = counts_of(&session, call.id);
			EXPECT_LE(counts.lost[KWITNESS_LOSS_UNFINISHED], ARRAY_SIZE(callers));
			EXPECT_EQ(0, counts_of(&session, point.id).lost[KWITNESS_LOSS_UNFINISHED]);
		}
		close_session(&session);
	}
	__atomic_store_n(&should_stop, true, __ATOMIC_RELAXED);
	for (size_t i = 0; i < ARRAY_SIZE(callers); i++)
		pthread_join(callers[i], NULL);
}

TEST(a_cpu_that_comes_online_is_traced)
{
	static const char online[] = "/sys/devices/system/cpu/cpu1/online";
	struct run *run;

	NEEDS_DISPOSABLE();
	SKIP_UNLESS(exists(online), "CPU 1 cannot go offline");
	write_text(online, "0");
	run = START_TRACE(FIXTURE_TYPES, "kwf_count");
	write_text(online, "1");
	move_to_cpu(1);
	run_scenario("count", 1, 0);
	EXPECT_JSON(only_call(stop_trace(run), "kwf_count"), "{'cpu':1}");
}

TEST(calls_that_take_a_cpu_offline_are_counted)
{
	static const char online[] = "/sys/devices/system/cpu/cpu1/online";
	struct trace trace;
	struct run *run;

	NEEDS_DISPOSABLE();
	SKIP_UNLESS(exists(online), "CPU 1 cannot go offline");
	run = START_TRACE("cpuhp_report_idle_dead", "arch_cpu_idle_dead", "do_idle");
	for (int i = 0; i < 2; i++) {
		write_text(online, "0");
		write_text(online, "1");
	}
	trace = stop_trace(run);
#ifdef __powerpc__
	/* It has turned ftrace off for that CPU by then. */
	EXPECT_JSON(summary_of(trace, "arch_cpu_idle_dead"), "{'hits':0}");
#else
	EXPECT_JSON(summary_of(trace, "arch_cpu_idle_dead"), "{'hits':2,'lost':{'cpu_offline':2}}");
#endif
	EXPECT_EQ(0, module_info().lingering_calls);
}

/* Last, because the fixture moves, and the copy of the symbols is then out of date. */
TEST(a_probed_module_unloads)
{
	struct trace trace;
	struct run *run;

	use_live_symbols();
	run = START_TRACE(FIXTURE_TYPES, "kwf_count");
	run_scenario("count", 2, 0);
	EXPECT_EQ(0, unload_module("kwfixture"));
	EXPECT_EQ(0, load_module("kwfixture"));
	run_scenario("count", 2, 0);
	trace = stop_trace(run);
	EXPECT_JSON(summary_of(trace, "kwf_count"), "{'delivered':2,'gone':true}");
}

TEST_HARNESS_MAIN
