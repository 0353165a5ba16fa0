// SPDX-License-Identifier: GPL-2.0
/* One record for each call, in order; and a count for each one that has none. */
#include "lib/test.h"

TEST(a_thousand_sleepers_all_get_their_record)
{
	struct trace trace = TRACE(FIXTURE_TYPES, "kwf_sleep", WORKLOAD("crowd", "1000"));
	json_object *calls = lines_of(trace, "call", NULL);
	static bool seen[1001];

	EXPECT_JSON(summary_of(trace, "kwf_sleep"), "{'hits':1000,'delivered':1000,'missed':0}");
	for (size_t i = 0; i < length_of(calls); i++) {
		uint64_t token = number_at(item(calls, i), "/values/token");

		ASSERT_TRUE(token >= 1 && token <= 1000 && !seen[token]);
		ASSERT_EQ(3 * token, number_at(item(calls, i), "/retval"));
		seen[token] = true;
	}
}

TEST(calls_beyond_max_calls_are_counted)
{
	json_object *summary;
	struct trace trace;
	uint64_t beyond;

	/* The kernel's count is not atomic: it is exact only if one CPU does all the missing. */
	move_to_cpu(0);
	trace = TRACE(FIXTURE_TYPES, "--max-calls=16", "kwf_sleep", WORKLOAD("crowd", "100"));
	summary = summary_of(trace, "kwf_sleep");
	beyond = number_at(summary,
			   expected_hook() == KWITNESS_HOOK_WRAPPER ? "/lost/too_deep" : "/missed");
	EXPECT_GT(beyond, 0);
	EXPECT_EQ(100, number_at(summary, "/delivered") + beyond);
}

TEST(recursion_and_tail_calls)
{
	struct trace trace = TRACE(FIXTURE_TYPES, "kwf_recurse", "kwf_callee", "kwf_tail_caller",
				   WORKLOAD("nesting"));
	json_object *calls = lines_of(trace, "call", "kwf_recurse");

	ASSERT_EQ(5, length_of(calls));
	for (int depth = 0; depth < 5; depth++) {
		int sum = depth * (depth + 1) / 2;

		EXPECT_JSON(item(calls, depth), "{'values':{'depth':%d},'retval':%d}", depth, sum);
	}
	EXPECT_JSON(only_call(trace, "kwf_callee"), "{'values':{'value':21},'retval':42}");
	EXPECT_JSON(only_call(trace, "kwf_tail_caller"), "{'values':{'value':20},'retval':42}");
}

TEST(a_thread_keeps_its_order_across_cpus)
{
	json_object *calls;

	SKIP_UNLESS(sysconf(_SC_NPROCESSORS_ONLN) > 1, "there is one CPU");
	calls = lines_of(TRACE(FIXTURE_TYPES, "kwf_count n=sequence", WORKLOAD("hop", "400")),
			 "call", NULL);
	ASSERT_EQ(400, length_of(calls));
	for (size_t i = 0; i < 400; i++) {
		ASSERT_EQ(i, number_at(item(calls, i), "/values/n"));
		ASSERT_EQ(i % 2, number_at(item(calls, i), "/cpu"));
	}
}

TEST(a_full_buffer_loses_nothing_silently)
{
	struct run *run = START_TRACE(FIXTURE_TYPES, "--buffer=64K",
				      "kwf_count n=sequence r=$retval");
	json_object *summary, *calls;
	struct trace trace;

	kill(run->pid, SIGSTOP);
	waitpid(run->pid, NULL, WUNTRACED);
	run_scenario("count", 5000, 0);
	kill(run->pid, SIGCONT);
	await_output(run, "\"buffer_full\"");
	run_scenario("count", 1, 5000);
	trace = stop_trace(run);

	summary = summary_of(trace, "kwf_count");
	EXPECT_EQ(5001, number_at(summary, "/hits"));
	EXPECT_GT(number_at(summary, "/lost/buffer_full"), 0);
	calls = lines_of(trace, "call", NULL);
	for (size_t i = 0; i < length_of(calls); i++) {
		json_object *values = field(item(calls, i), "/values");

		ASSERT_EQ(~number_at(values, "/n"), number_at(values, "/r"));
	}
	EXPECT_JSON(item(calls, length_of(calls) - 1), "{'values':{'n':5000}}");
}

static pid_t start_sleeper(void)
{
	pid_t pid = fork();

	if (!pid)
		_exit(run_scenario("sleep", 5, 0) != 15);
	await_sleepers(1);
	return pid;
}

TEST(the_duration_covers_the_call)
{
	struct run *run = START_TRACE(FIXTURE_TYPES, "kwf_sleep");
	uint64_t before = now_ns(), inside, waking, after, entry, exit;
	pid_t sleeper = start_sleeper();
	struct trace trace;
	json_object *call;

	inside = now_ns();
	usleep(50000);
	waking = now_ns();
	run_scenario("wake", 0, 0);
	waitpid(sleeper, NULL, 0);
	after = now_ns();
	trace = stop_trace(run);

	call = only_call(trace, "kwf_sleep");
	entry = number_at(item(trace.lines, 0), "/start_ns") + number_at(call, "/time_ns");
	exit = entry + number_at(call, "/duration_ns");
	EXPECT_TRUE(before <= entry && entry <= inside);
	EXPECT_TRUE(waking <= exit && exit <= after);
}

TEST(a_call_still_running_is_unfinished)
{
	struct run *run = START_TRACE(FIXTURE_TYPES, "kwf_sleep");
	pid_t sleeper = start_sleeper();
	struct trace trace = stop_trace(run);
	int status;

	run_scenario("wake", 0, 0);
	waitpid(sleeper, &status, 0);
	EXPECT_EQ(0, status);
	EXPECT_JSON(summary_of(trace, "kwf_sleep"), "{'hits':1,'lost':{'unfinished':1}}");
}

TEST(a_call_that_ends_its_task_is_abandoned)
{
	struct trace trace = TRACE("do_exit $arg1", WORKLOAD("count", "0"));

	EXPECT_JSON(summary_of(trace, "do_exit"), "{'hits':1,'lost':{'abandoned':1}}");
}

TEST(calls_in_interrupts_say_so)
{
	struct trace trace = TRACE("-a", FIXTURE_TYPES, "kwf_in_context",
				   "kwf_in_context%entry which=$arg1:s32", WORKLOAD("interrupts"));

	for (int is_point = 0; is_point < 2; is_point++) {
		json_object *lines = lines_of(trace, is_point ? "hit" : "call", NULL);

		ASSERT_EQ(3, length_of(lines));
		EXPECT_FALSE(json_object_object_get_ex(item(lines, 0), "context", NULL));
		EXPECT_JSON(item(lines, 1), "{'values':{'which':1},'context':'softirq'}");
		EXPECT_JSON(item(lines, 2), "{'values':{'which':2},'context':'hardirq'}");
	}
}

static uint64_t overload_of(json_object *summary)
{
	return json_object_get_uint64(json_object_object_get(field(summary, "/lost"), "overload"));
}

/* Only the module's own work is billed: the long string makes that outweigh any trap. */
TEST(a_cpu_that_interrupts_overload_pauses_and_goes_on)
{
	const char *const *probe = WORDS("kwf_in_storm", "kwf_in_storm%entry");
	struct trace trace;

	move_to_cpu(0);
	for (; *probe; probe++) {
		trace = STAT("-a", "--string-size=3000", "--by=$arg1:s32", "--by=$arg2:string",
			     *probe, WORKLOAD("storm"));
		EXPECT_GT(overload_of(summary_of(trace, "kwf_in_storm")), 0) TH_LOG("%s", *probe);
		/* The last call is the only one with its key. */
		EXPECT_EQ(2, length_of(lines_of(trace, "stat", NULL)));
	}
	/* These two have all their work at the return. */
	trace = STAT("-a", "--string-size=3000", "--by=@exit($arg2):string", "kwf_in_storm",
		     WORKLOAD("storm"));
	EXPECT_GT(overload_of(summary_of(trace, "kwf_in_storm")), 0);
	trace = TRACE("-a", "--kstack", "--buffer=64K", "kwf_in_storm $arg1", WORKLOAD("storm"));
	EXPECT_GT(overload_of(summary_of(trace, "kwf_in_storm")), 0);
}

TEST(a_task_that_cannot_yield_is_spared_until_it_has)
{
	struct trace trace = STAT("--string-size=3000", "--by=$arg1:s32", "--by=$arg2:string",
				  "kwf_in_storm", WORKLOAD("hog"));

	EXPECT_GT(overload_of(summary_of(trace, "kwf_in_storm")), 0);
	EXPECT_EQ(2, length_of(lines_of(trace, "stat", NULL)));
}

TEST_HARNESS_MAIN
