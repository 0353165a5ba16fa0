// SPDX-License-Identifier: GPL-2.0
/* Clones, namesakes and offsets: each value is right, or it is marked. */
#include "lib/test.h"

static bool is_right_or_marked(json_object *call, const char *path, long right)
{
	json_object *value = field(call, path);

	return json_object_object_get(value, "$error") || (long)number_at(call, path) == right;
}

#define NEEDS_CLONES() \
	SKIP_UNLESS(symbol_address("kwf_isra.", true) && symbol_address("kwf_constprop.", true), \
		    "the compiler made no clones")

TEST(clones_with_dwarf)
{
	struct trace trace;
	json_object *isra;

	NEEDS_CLONES();
	trace = TRACE(FIXTURE_DWARF, "kwf_isra unused kept $arg3 box->content", "kwf_constprop",
		      WORKLOAD("clones"));
	isra = only_call(trace, "kwf_isra");
	EXPECT_JSON(isra, "{'values':{'kept':300,'$arg3':300}}");
	EXPECT_TRUE(is_right_or_marked(isra, "/values/unused", 111));
	EXPECT_TRUE(is_right_or_marked(isra, "/values/box->content", 20));
	EXPECT_TRUE(is_right_or_marked(isra, "/retval", 320));
	EXPECT_JSON(only_call(trace, "kwf_constprop"), "{'values':{'constant':6,'varying':7}}");
	EXPECT_CONTAINS(string_at(only_line(trace, "probe", "kwf_isra"), "/symbol"), "kwf_isra.");
}

TEST(clones_without_dwarf)
{
	struct trace trace;

	NEEDS_CLONES();
	trace = TRACE("kwf_isra $arg1 $arg3", "kwf_constprop $arg1", WORKLOAD("clones"));
	EXPECT_JSON(only_call(trace, "kwf_isra"),
		    "{'values':{'$arg1':" UNAVAILABLE ",'$arg3':" UNAVAILABLE "}}");
	EXPECT_JSON(only_call(trace, "kwf_constprop"), "{'values':{'$arg1':" UNAVAILABLE "}}");
	EXPECT_END(trace.run, 0, "clone", "--debug-dir");
}

TEST(a_cold_part_is_no_call)
{
	struct trace trace;

	SKIP_UNLESS(symbol_address("kwf_split.cold", false), "the compiler made no cold part");
	trace = TRACE(FIXTURE_TYPES, "kwf_split*", WORKLOAD("clones"));
	EXPECT_JSON(only_call(trace, "kwf_split"), "{'values':{'value':1},'retval':5}");
	EXPECT_END(TOOL("trace", "kwf_split.cold"), 2, "cold part");
}

TEST(namesakes_with_dwarf)
{
	struct trace trace = TRACE(FIXTURE_DWARF, "kwf_twin", WORKLOAD("clones"));
	json_object *calls = lines_of(trace, "call", "kwf_twin");

	ASSERT_EQ(2, length_of(calls));
	EXPECT_JSON(item(calls, 0), "{'values':{'left':10,'right':3},'retval':7}");
	EXPECT_JSON(item(calls, 1), "{'values':{'word':'other','right':-4},'retval':-4}");
	EXPECT_NE(number_at(item(calls, 0), "/id"), number_at(item(calls, 1), "/id"));

	calls = lines_of(TRACE(FIXTURE_DWARF, "kwf_twin left right", WORKLOAD("clones")), "call",
			 NULL);
	EXPECT_JSON(item(calls, 1), "{'values':{'left':" UNAVAILABLE ",'right':-4}}");

	trace = TRACE(FIXTURE_DWARF, "kwf_twin@twin.c", WORKLOAD("clones"));
	EXPECT_JSON(only_call(trace, "kwf_twin"), "{'values':{'word':'other'}}");
}

TEST(namesakes_with_btf_alone)
{
	struct trace trace = TRACE("kwf_twin", "kwf_twin $arg2:s16", WORKLOAD("clones"));
	json_object *calls = lines_of(trace, "call", "kwf_twin");
	long sum = 0;

	ASSERT_EQ(4, length_of(calls));
	for (size_t i = 0; i < length_of(calls); i++) {
		json_object_object_foreach(field(item(calls, i), "/values"), name, value) {
			sum += json_object_get_int(value);
			EXPECT_TRUE(!strcmp(name, "$arg2") || json_has(value, UNAVAILABLE));
		}
	}
	EXPECT_EQ(3 - 4, sum);
	EXPECT_END(trace.run, 0, "--debug-dir");
}

TEST(points)
{
	long offset = run_scenario("point_offset", 0, 0);
	struct trace trace = TRACE(FIXTURE_DWARF, "kwf_point%entry",
				   text("kwf_point+%#lx $vars", offset), WORKLOAD("point", "14"));
	json_object *hits = lines_of(trace, "hit", "kwf_point");

	ASSERT_EQ(2, length_of(hits));
	EXPECT_JSON(item(hits, 0), "{'id':1,'values':{'base':14}}");
	EXPECT_JSON(item(hits, 1), "{'id':2,'values':{'base':14,'tripled':42}}");
	EXPECT_FALSE(json_object_object_get_ex(item(hits, 0), "retval", NULL));
	EXPECT_FALSE(json_object_object_get_ex(item(hits, 0), "duration_ns", NULL));

	/* Without DWARF, the register that held an argument may hold anything by now. */
	trace = TRACE(text("kwf_point+%ld $arg1 here=%%pc:symbol", offset),
		      WORKLOAD("point", "14"));
	EXPECT_JSON(only_line(trace, "hit", "kwf_point"),
		    "{'values':{'$arg1':" UNAVAILABLE ",'here':'kwf_point+%#lx'}}", offset);
}

TEST(a_frame_slot_is_not_read_before_it_is_filled)
{
	const char *probe = text("kwf_framed+%ld box.content", run_scenario("point_offset", 1, 0));
	struct trace trace = TRACE(FIXTURE_DWARF, probe, WORKLOAD("point", "123456"));

	EXPECT_TRUE(
		is_right_or_marked(only_line(trace, "hit", NULL), "/values/box.content", 123456));
}

TEST(dwarf_of_another_build_is_not_used)
{
	struct run *run;

	ASSERT_EQ(0, mkdir("stale", 0700));
	ASSERT_EQ(0, symlink(test_file("kwimpostor.ko"), "stale/kwfixture.ko"));
	run = TOOL("trace", "--debug-dir", "stale", "kwf_twin@twin.c");
	EXPECT_END(run, 2, "stale/kwfixture.ko is from another build");
	run = TOOL("trace", "--vmlinux", test_file("kwfixture.ko"), "vfs_read");
	EXPECT_END(run, 2, "is from another build");
}

TEST_HARNESS_MAIN
