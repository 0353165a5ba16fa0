// SPDX-License-Identifier: GPL-2.0
/* kwitness stat, from the kernel to the output. The formats' details are among the unit tests. */
#include "lib/test.h"

#define START_STAT(...) start_tool(WORDS("stat", __VA_ARGS__), NULL)

TEST(keys_are_merged_across_cpus)
{
	struct trace trace = STAT("--hook=kprobe", "--by=$comm, (int)$arg1 % 3",
				  "--of=(long)$arg1 - 4", "--if=$arg1 != 5", "kwf_count",
				  WORKLOAD("hop", "10"));
	json_object *lines = lines_of(trace, "stat", NULL);

	ASSERT_EQ(3, length_of(lines));
	EXPECT_JSON(item(lines, 0),
		    "{'key':['workload',0],'count':4,'sum':2,'min':-4,'max':5,'buckets':["
		    "{'from':-4,'to':-2,'count':1},{'from':-1,'to':0,'count':1},"
		    "{'from':2,'to':4,'count':1},{'from':4,'to':8,'count':1}]}");
	EXPECT_JSON(item(lines, 1), "{'key':['workload',1],'count':3,'sum':0,'min':-3,'max':3}");
	EXPECT_JSON(item(lines, 2), "{'key':['workload',2],'count':2,'sum':2,'min':-2,'max':4}");
	EXPECT_JSON(summary_of(trace, "kwf_count"), "{'hits':10,'filtered':1}");
}

TEST(intervals_add_up_and_durations_lie_within_the_calls)
{
	struct run *run = START_STAT(FIXTURE_TYPES, "--json", "--interval=50ms", "kwf_count",
				     "kwf_in_context%entry");
	uint64_t before, elapsed, sum = 0;
	json_object *lines;
	struct trace trace;

	await_output(run, "\"header\"");
	before = now_ns();
	run_scenario("count", 1000, 0);
	elapsed = now_ns() - before;
	await_output(run, "\"stat\"");
	before = now_ns();
	run_scenario("count", 7, 0);
	elapsed += now_ns() - before;
	run_scenario("interrupts", 0, 0);
	/* This also adds up the lines. */
	trace = stop_trace(run);

	EXPECT_JSON(summary_of(trace, "kwf_count"), "{'hits':1007,'delivered':1007}");
	EXPECT_JSON(summary_of(trace, "kwf_in_context"), "{'hits':3,'delivered':3}");
	EXPECT_EQ(NULL, json_object_object_get(item(lines_of(trace, "stat", "kwf_in_context"), 0),
					       "sum"));
	lines = lines_of(trace, "stat", "kwf_count");
	ASSERT_LE(2, length_of(lines));
	EXPECT_LE(number_at(item(lines, 0), "/end_ns"), number_at(item(lines, 1), "/begin_ns"));
	for (size_t i = 0; i < length_of(lines); i++)
		sum += number_at(item(lines, i), "/sum");
	EXPECT_LT(0, sum);
	EXPECT_GE(elapsed, sum);
}

TEST(keys_that_do_not_fit_are_lost)
{
	struct trace trace = STAT(FIXTURE_TYPES, "--buffer=64K", "--by=$arg1:u64", "kwf_count",
				  WORKLOAD("count", "1000"));
	json_object *summary = summary_of(trace, "kwf_count");

	EXPECT_JSON(item(lines_of(trace, "stat", NULL), 0), "{'key':0,'count':1}");
	EXPECT_EQ(1000, number_at(summary, "/delivered") +
			number_at(summary, "/lost/too_many_keys"));
}

TEST(a_collector_finds_one_whole_report)
{
	static const char sample[] =
		"kwitness_duration_seconds_count{id=\"1\",probe=\"kwf_strings\","
		"text=\"\\\\x1b[2J\\\"\\\\\\n\\\\xc2\\\\x9b\"} ";
	struct run *run = START_STAT("--format=prometheus", "--interval=50ms", "-o", "kw.prom",
				     "--by=text=$arg6:string", "kwf_strings");
	const char *report;

	await_output(run, "Ctrl-C");
	run_scenario("strings", 0, 0);
	while (!strstr(slurp("kw.prom"), sample))
		usleep(20000);
	run_scenario("strings", 0, 0);
	kill(run->pid, SIGINT);
	EXPECT_END(finish_tool(run), 0, "2 delivered");
	report = slurp("kw.prom");
	EXPECT_CONTAINS(report, text("%s2\n", sample));
	EXPECT_EQ(NULL, strstr(report, text("%s1\n", sample)));
}

TEST(a_program_in_a_terminal)
{
	struct run *run = TOOL("stat", "--by=$retval", "--of=n", "--if=n > 0 && $duration < 1h",
			       IN("flow", "is_even"), SUBJECT("flow", "shapes"));

	EXPECT_END(run, 0, "3 hits: 3 delivered");
	EXPECT_CONTAINS(run->out, "is_even($retval=0): 3 calls\n",
			"  n: min 1, mean 3, max 5, total 9\n",
			"  [4, 8)            1 |####");
	EXPECT_END(TOOL("stat", "kwf_count $arg1"), 2, "takes no values", "--by");
}

TEST_HARNESS_MAIN
