// SPDX-License-Identifier: GPL-2.0
/* A program's calls stay paired however it leaves them, and it computes what it would untraced. */
#include "lib/test.h"

#define FLOW(probe) IN("flow", probe)

/* The program prints to the tool's standard error. */
#define EXPECT_UNHARMED(trace, name, arguments) \
	EXPECT_CONTAINS((trace).run->err, shell("%s %s", test_file(name), arguments))
#define EXPECT_ABANDONED(trace, probe, count) \
	EXPECT_JSON(summary_of(trace, probe), "{'lost':{'abandoned':%d}}", count)

TEST(every_shape_of_function)
{
	struct trace trace = TRACE(FLOW("nothing"), FLOW("early_out"), FLOW("choose"),
				   FLOW("skip_blanks"), FLOW("tail*"), FLOW("is_[eo]*"),
				   FLOW("walk"), SUBJECT("flow", "shapes"));

	EXPECT_UNHARMED(trace, "flow", "shapes");
	EXPECT_JSON(only_call(trace, "nothing"), "{'values':{'n':1}}");
	EXPECT_STREQ("-5=-5 5=15", calls_of(trace, "early_out", "/values/n"));
	EXPECT_EQ(NULL, strstr(trace.run->out, "errno"));
	EXPECT_STREQ("0=1 1=11 2=22 3=8 4=44 5=-55 6=-1", calls_of(trace, "choose", "/values/n"));
	EXPECT_JSON(only_call(trace, "walk"), "{'retval':5}");
	EXPECT_STREQ("    x=x", calls_of(trace, "skip_blanks", "/values/text"));
	EXPECT_STREQ("4=15 5=18", calls_of(trace, "tail", "/values/n"));
	EXPECT_STREQ("triple=18", calls_of(trace, "tail_indirect", "/values/function"));
	EXPECT_STREQ("77=77", calls_of(trace, "tail_to_library", "/values/text"));
	EXPECT_STREQ("1=0 3=0 5=0", calls_of(trace, "is_even", "/values/n"));
	EXPECT_STREQ("0=0 2=0 4=0", calls_of(trace, "is_odd", "/values/n"));
	EXPECT_EQ(NULL, strstr(trace.run->out, "\"type\":\"lost\""));
}

TEST(functions_that_start_with_avx)
{
	struct trace trace;

#ifdef __x86_64__
	SKIP_UNLESS(__builtin_cpu_supports("avx"), "this CPU has no AVX");
#endif
	trace = TRACE(FLOW("bits_of"), FLOW("is_above"), SUBJECT("flow", "vectors"));
	EXPECT_STREQ("2=4611686018427387904", calls_of(trace, "bits_of", "/values/x"));
	EXPECT_JSON(only_call(trace, "is_above"), "{'values':{'x':2.5,'y':1.5},'retval':1}");
}

TEST(recursion_far_past_the_kernels_limit)
{
	struct trace trace = TRACE("--max-calls=200", IN("flow-static", "recurse"),
				   SUBJECT("flow-static", "recurse", "209"));
	json_object *calls = lines_of(trace, "call", NULL);

	EXPECT_JSON(summary_of(trace, "recurse"), "{'hits':210,'lost':{'too_deep':10}}");
	for (size_t i = 0; i < length_of(calls); i++) {
		EXPECT_JSON(item(calls, i), "{'values':{'depth':%zu},'retval':%zu}", i + 10,
			    (i + 10) * (i + 11) / 2);
	}
}

TEST(threads_keep_their_own_calls)
{
	struct trace trace = TRACE(FLOW("tail"), FLOW("end_thread"),
				   SUBJECT("flow", "threads", "3"));
	json_object *calls = lines_of(trace, "call", "tail");

	EXPECT_UNHARMED(trace, "flow", "threads 3");
	EXPECT_EQ(150, length_of(calls));
	for (size_t i = 0; i < length_of(calls); i++) {
		EXPECT_EQ(3 * (number_at(item(calls, i), "/values/n") + 1),
			  number_at(item(calls, i), "/retval"));
	}
	EXPECT_ABANDONED(trace, "end_thread", 1);
}

TEST(signals_on_another_stack)
{
	struct trace trace = TRACE(FLOW("interrupted"), SUBJECT("flow", "signals"));

	EXPECT_STREQ("200=201 100=101", calls_of(trace, "interrupted", "/values/n"));
}

TEST(both_sides_of_a_fork_return_and_an_exec_does_not)
{
	struct trace trace = TRACE(FLOW("forking"), FLOW("replaced"), FLOW("recurse"),
				   SUBJECT("flow", "processes"));
	json_object *calls = lines_of(trace, "call", "forking");

	ASSERT_EQ(2, length_of(calls));
	EXPECT_CONTAINS(calls_of(trace, "forking", "/values/n"), "10=11", "10=12");
	for (size_t i = 0; i < 2; i++) {
		EXPECT_EQ(number_at(item(calls, i), "/retval") == 12,
			  number_at(item(calls, i), "/pid") ==
			  number_at(only_call(trace, "recurse"), "/pid"));
	}
	EXPECT_ABANDONED(trace, "replaced", 1);
}

TEST(a_childs_call_that_finds_no_room_is_counted)
{
	struct trace trace = TRACE("--max-calls=1", FLOW("forking"), SUBJECT("flow", "processes"));

	EXPECT_STREQ("10=11", calls_of(trace, "forking", "/values/n"));
	EXPECT_JSON(summary_of(trace, "forking"), "{'hits':2,'lost':{'too_deep':1}}");
}

TEST(longjmp_abandons_calls_and_later_ones_are_whole)
{
	struct trace trace = TRACE("--max-calls=101", FLOW("*jumper"), FLOW("sink"),
				   FLOW("recurse"), SUBJECT("flow", "jumps", "100"));

	EXPECT_ABANDONED(trace, "sink", 101);
	EXPECT_ABANDONED(trace, "jumper", 3);
	EXPECT_STREQ("0=0 2=2", calls_of(trace, "jumper", "/values/n"));
	EXPECT_STREQ("0=0 2=2", calls_of(trace, "tail_jumper", "/values/n"));
	EXPECT_STREQ("0=0 1=1", calls_of(trace, "recurse", "/values/depth"));
}

TEST(coroutines_return_in_their_own_order)
{
	struct trace trace = TRACE(FLOW("yield_to"), "libc.so.6:swapcontext",
				   SUBJECT("flow", "coroutines"));

	EXPECT_UNHARMED(trace, "flow", "coroutines");
	EXPECT_STREQ("1=12 2=21 0=1", calls_of(trace, "yield_to", "/values/own"));
	EXPECT_JSON(summary_of(trace, "swapcontext"), "{'delivered':3}");
}

TEST(coroutines_on_one_stack_are_not_mixed_up)
{
	struct trace trace = TRACE(FLOW("pause_with"), SUBJECT("flow", "lodgers"));

	EXPECT_UNHARMED(trace, "flow", "lodgers");
	EXPECT_STREQ("2=20", calls_of(trace, "pause_with", "/values/n"));
	EXPECT_ABANDONED(trace, "pause_with", 1);
}

TEST(nor_are_those_with_the_same_registers)
{
	struct trace trace = TRACE(FLOW("pause_with"), SUBJECT("flow", "lodgers", "1"));

	EXPECT_UNHARMED(trace, "flow", "lodgers 1");
	EXPECT_JSON(summary_of(trace, "pause_with"),
		    "{'delivered':0,'lost':{'abandoned':1,'return_unseen':1}}");
}

TEST(backtrace_sees_all_frames)
{
	struct trace trace = TRACE(FLOW("*_frames"), SUBJECT("flow", "backtraces"));

	EXPECT_UNHARMED(trace, "flow", "backtraces");
	EXPECT_LE(3, number_at(only_call(trace, "tail_frames"), "/retval"));
}

static void check_shop(struct __test_metadata *_metadata, const char *name, const char *sort)
{
	struct trace trace = TRACE(IN(name, "shop::price"), IN(name, "guarded"),
				   IN(name, "shop::forwarded"), IN(name, "\"shop::lenient(long)\""),
				   IN(name, "shop::twice"),
				   IN(name, "basket::add this->count more"), sort, SUBJECT(name));
	json_object *prices = lines_of(trace, "call", "shop::price");

	EXPECT_UNHARMED(trace, name, "");
	EXPECT_STREQ("0=1 2=201", calls_of(trace, "shop::guarded", "/values/item"));
	EXPECT_ABANDONED(trace, "shop::guarded", 2);
	EXPECT_STREQ("0=2 1=-1 2=202 3=-3", calls_of(trace, "shop::lenient", "/values/item"));
	EXPECT_STREQ("4=400", calls_of(trace, "shop::forwarded", "/values/item"));
	EXPECT_ABANDONED(trace, "shop::forwarded", 1);
	EXPECT_ABANDONED(trace, "qsort", 1);
	ASSERT_EQ(6, length_of(prices));
	EXPECT_JSON(item(prices, 5), "{'values':{'weight':4},'retval':10}");
	EXPECT_STREQ("4=8", calls_of(trace, "shop::twice<int>", "/values/n"));
	EXPECT_STREQ("1.5=3", calls_of(trace, "shop::twice<double>", "/values/n"));
	EXPECT_STREQ("5=8", calls_of(trace, "shop::basket::add", "/values/this->count"));
}

TEST(exceptions_are_caught_as_usual)
{
	check_shop(_metadata, "shop", "libc.so.6:qsort");
}

TEST(exceptions_in_a_static_program)
{
	check_shop(_metadata, "shop-static", IN("shop-static", "qsort"));
}

TEST(goroutines_whose_stacks_move)
{
	struct trace trace = TRACE(IN("routines", "main.descend"), IN("routines", "main.risky"),
				   SUBJECT("routines"));
	json_object *calls = lines_of(trace, "call", "main.descend");

	EXPECT_CONTAINS(trace.run->err, "total 650");
	EXPECT_JSON(summary_of(trace, "main.descend"), "{'hits':63,'delivered':63}");
	for (size_t i = 0; i < length_of(calls); i++) {
		uint64_t depth = number_at(item(calls, i), "/values/depth");

		EXPECT_EQ(depth * (depth + 1) / 2, number_at(item(calls, i), "/retval"));
	}
	EXPECT_STREQ("0=0 2=20", calls_of(trace, "main.risky", "/values/n"));
	EXPECT_ABANDONED(trace, "main.risky", 1);
}

TEST_HARNESS_MAIN
