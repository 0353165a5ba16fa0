// SPDX-License-Identifier: GPL-2.0
/* Every kind of hook, on a CPU that faults when an indirect branch finds no ENDBR. */
#include "lib/files.h"
#include "lib/test.h"

TEST(it_is_enforced)
{
	EXPECT_CONTAINS(slurp("/harness/boot.log"), "Indirect Branch Tracking enabled");
}

TEST(wrappers_kretprobes_kprobes_and_tracepoints)
{
	struct trace trace = TRACE("--kstack", "kwf_recurse", "kwf_callee %sp", "vfs_read",
				   "kwf_tail_caller%entry", "tracepoint:sched:sched_process_exit",
				   WORKLOAD("nesting"));

	EXPECT_STREQ("wrapper", hook_of(trace, "kwf_recurse"));
	EXPECT_STREQ("0=0 1=1 2=3 3=6 4=10", calls_of(trace, "kwf_recurse", "/values/depth"));
	EXPECT_STREQ("kretprobe", hook_of(trace, "kwf_callee"));
	EXPECT_JSON(summary_of(trace, "kwf_callee"), "{'delivered':1}");
	EXPECT_JSON(summary_of(trace, "kwf_tail_caller"), "{'delivered':1}");
	EXPECT_JSON(summary_of(trace, "sched_process_exit"), "{'delivered':1}");
}

/* Some of them are turned into jumps. */
TEST(kprobes_on_each_instruction)
{
	const char *words[100] = { "trace", "--json" };
	size_t count = 2, nr_probes;
	struct trace trace;
	struct run *run;

	add_offsets("kwf_count", 0, words, &count);
	nr_probes = count - 2;
	run = start_trace(words);
	run_scenario("count", 1, 0);
	trace = stop_trace(run);
	EXPECT_LT(0, nr_probes);
	EXPECT_LT(0, length_of(lines_of(trace, "hit", NULL)));
}

TEST(kretprobes_that_are_armed_together)
{
	struct trace trace = TRACE("--hook=kprobe", "kwf_recurse", "kwf_callee", "kwf_tail_caller",
				   "run_nesting", WORKLOAD("nesting"));

	EXPECT_EQ(8, length_of(lines_of(trace, "call", NULL)));
}

TEST(uprobes)
{
	struct trace trace = TRACE(IN("flow-static", "triple n=$arg1:s64"),
				   SUBJECT("flow-static", "shapes"));

	EXPECT_LT(0, length_of(lines_of(trace, "call", NULL)));
	EXPECT_JSON(summary_of(trace, "triple"), "{'lost':{}}");
}

/* Bochs has user shadow stacks, but a program that turns one on does not survive it. */
TEST(breakpoints_keep_off_calls)
{
	struct trace trace;

	ASSERT_TRUE(contains(slurp("/proc/cpuinfo"), WORDS("user_shstk")));
	EXPECT_END(TOOL("trace", IN("flow-static", "calls_twice"), SUBJECT("flow-static", "calls")),
		   125, "that instruction is a call");
	trace = TRACE(IN("flow-static", "jumps_away"), SUBJECT("flow-static", "calls"));
	EXPECT_JSON(summary_of(trace, "jumps_away"), "{'delivered':1,'lost':{'return_unseen':1}}");
}

TEST(debugfs_and_the_api)
{
	NEEDS_DISPOSABLE();
	ASSERT_EQ(0, load_module("kwattach"));
	write_text("/sys/module/kwattach/parameters/tracer", "call");
	reset_ours();
	add_probe("r:level kwf_recurse depth=$arg1:s64");
	run_scenario("nesting", 0, 0);
	run_scenario("count", 2, 0);
	EXPECT_STREQ("depth=0\ndepth=1\ndepth=2\ndepth=3\ndepth=4\n", our_values("level"));
	EXPECT_STREQ("2\n", slurp("/sys/module/kwattach/parameters/tracer"));
	reset_ours();
	EXPECT_EQ(0, unload_module("kwattach"));
}

TEST_HARNESS_MAIN
