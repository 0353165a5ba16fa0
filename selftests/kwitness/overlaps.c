// SPDX-License-Identifier: GPL-2.0
/* A function that several probes name has one hook, and each of its calls counts once. */
#include "lib/test.h"

TEST(the_same_values_are_one_probe)
{
	struct trace trace = TRACE("kwf_coun?", "kwf_c*nt", "kwfixture:kwf_count",
				   WORKLOAD("count", "4"));

	EXPECT_EQ(1, length_of(lines_of(trace, "probe", NULL)));
	EXPECT_JSON(summary_of(trace, "kwf_count"), "{'hits':4,'delivered':4}");
	trace = TRACE(IN("flow", "tripl?"), IN("flow", "triple"), SUBJECT("flow", "shapes"));
	EXPECT_EQ(1, length_of(lines_of(trace, "probe", NULL)));
}

TEST(other_values_share_the_hook)
{
	const char *alone = hook_of(TRACE("kwf_count $arg1", WORKLOAD("count", "0")), "kwf_count");
	struct trace trace =
		TRACE("kwf_count a=$arg1:u8", "kwf_count $comm", WORKLOAD("count", "1"));
	json_object *probes = lines_of(trace, "probe", NULL),
		    *calls = lines_of(trace, "call", NULL);

	ASSERT_EQ(2, length_of(calls));
	EXPECT_JSON(item(probes, 0), "{'hook':'%s'}", alone);
	EXPECT_JSON(item(probes, 1), "{'hook':'%s'}", alone);
	EXPECT_JSON(item(calls, 0), "{'id':1,'values':{'a':0}}");
	EXPECT_JSON(item(calls, 1), "{'id':2,'values':{'$comm':'workload'},'duration_ns':%s}",
		    string_at(item(calls, 0), "/duration_ns"));
}

TEST(a_call_never_nests_in_itself)
{
	struct run *run = TOOL("trace", "--tree", "kwf_count a=1", "kwf_count b=2",
			       WORKLOAD("count", "1"));
	const char *first = strstr(run->out, "kwf_count(a=1)");
	const char *second = strstr(run->out, "kwf_count(b=2)");

	ASSERT_TRUE(first && second);
	EXPECT_EQ(first - run->out, second - strchr(run->out, '\n') - 1);
}

TEST(a_recording_has_both)
{
	struct trace trace;

	TOOL("record", "-o", "data", "kwf_count a=1", "kwf_count b=2", WORKLOAD("count", "1"));
	trace = trace_of(TOOL("report", "--json", "data"));
	EXPECT_JSON(item(lines_of(trace, "call", NULL), 0), "{'id':1,'values':{'a':1}}");
	EXPECT_JSON(item(lines_of(trace, "call", NULL), 1), "{'id':2,'values':{'b':2}}");
}

TEST_HARNESS_MAIN
