// SPDX-License-Identifier: GPL-2.0
/* --tree, from records that no machine has made. */
#include "base/pool.h"
#include "kselftest_harness.h"
#include "output/output.h"

#define US 1000ULL

static struct place places[] = {
	{ .id = 1, .name = "a", .title = "a" },
	{ .id = 2, .name = "b", .title = "b" },
	{ .id = 3, .name = "c", .title = "c" },
};
static struct output output = { .format = &tree_format, .places = places, .nr_places = 3 };
static char *written;
static size_t length;

static void begin(void)
{
	output.renderer.out = open_memstream(&written, &length);
	tree_format.begin(&output);
}

static void add(char function, u32 tid, u64 start_us, u64 end_us)
{
	const struct kwitness_record record = {
		.tid = tid, .comm = "t", .time_ns = start_us * US,
		.duration_ns = (end_us - start_us) * US,
	};

	tree_format.record(&output, &places[function - 'a'], &record);
}

static const char *written_by(u64 now_ns)
{
	tree_format.pass_time(&output, now_ns);
	fflush(output.renderer.out);
	return written;
}

TEST(each_thread_has_its_own_tree)
{
	begin();
	add('c', 7, 3, 4);
	add('c', 8, 4, 5);
	add('b', 7, 2, 6);
	add('c', 7, 7, 8);
	add('a', 7, 1, 9);
	add('b', 7, 9, 10);
	EXPECT_STREQ("", written_by(11 * US));
	EXPECT_STREQ("0.000004 t/8 c() <1.0us>\n"
		     "0.000001 t/7 a() <8.0us>\n"
		     "0.000002 t/7   b() <4.0us>\n"
		     "0.000003 t/7     c() <1.0us>\n"
		     "0.000007 t/7   c() <1.0us>\n"
		     "0.000009 t/7 b() <1.0us>\n", written_by(UINT64_MAX));
}

TEST(what_may_not_be_nested_is_not)
{
	begin();
	add('b', 7, 1, 1);
	add('a', 7, 1, 2);
	/* Tasks of another namespace. */
	add('b', 0, 4, 5);
	add('a', 0, 3, 6);
	EXPECT_EQ(NULL, strstr(written_by(UINT64_MAX), "  "));
}

TEST(a_long_call_says_that_its_first_callees_have_gone)
{
	begin();
	add('b', 7, 2, 3);
	add('c', 7, 20000000, 20000001);
	add('a', 7, 1, 21000001);
	EXPECT_STREQ("0.000002 t/7 b() <1.0us>\n"
		     "0.000001 t/7 a() <21.000s>\n"
		     "0.000001 t/7   ... its earlier calls are above\n"
		     "20.000000 t/7   c() <1.0us>\n", written_by(UINT64_MAX));
}

TEST(deep_recursion_stays_on_the_page)
{
	const u64 depth = 100000;

	begin();
	for (u64 i = 1; i <= depth; i++)
		add('a', 7, depth - i, depth + i);
	EXPECT_NE(NULL, strstr(written_by(UINT64_MAX), " [99999] a() <2.0us>\n"));
	EXPECT_LT(length, 120 * depth);
}

TEST(a_flood_is_not_kept)
{
	begin();
	for (u64 i = 0; i < 400000; i++)
		add('a', 7, i, i + 1);
	EXPECT_NE(NULL, strstr(written_by(0), "0.000000 t/7 a() <1.0us>\n"));
}

TEST(a_place_may_come_while_the_trace_runs)
{
	output.nr_places = 1;
	begin();
	add('a', 7, 1, 2);
	output.nr_places = 3;
	add('c', 7, 4, 5);
	add('a', 7, 3, 6);
	EXPECT_STREQ("0.000001 t/7 a() <1.0us>\n"
		     "0.000003 t/7 a() <3.0us>\n"
		     "0.000004 t/7   c() <1.0us>\n", written_by(UINT64_MAX / 2));
}

TEST(json_tells_of_a_later_place_once)
{
	output = (struct output) { .format = &json_format, .places = places, .nr_places = 1 };
	output.renderer.out = open_memstream(&written, &length);
	output_begin(&output);
	fflush(output.renderer.out);
	EXPECT_EQ(NULL, strstr(written, "\"id\":2"));
	output.nr_places = 2;
	output_announce_places(&output);
	output_announce_places(&output);
	fflush(output.renderer.out);
	ASSERT_NE(NULL, strstr(written, "\"id\":2"));
	EXPECT_EQ(NULL, strstr(strstr(written, "\"id\":2") + 1, "\"id\":"));
}

TEST_HARNESS_MAIN
