// SPDX-License-Identifier: GPL-2.0
/* errno and other thread-local variables, in each place where a linker can put them. */
#include "lib/test.h"

#define LOOK "look step counter pair after=@exit(counter) errno left=@exit(errno) exported"
#define PEEK "peek step exported inner contested errno"

#if defined(__x86_64__)
#define THREAD_POINTER "%fs_base"
#elif defined(__aarch64__)
#define THREAD_POINTER "%tpidr_el0"
#else
#define THREAD_POINTER "%r13"
#endif

static json_object *values_of(struct trace trace, const char *probe, size_t index)
{
	return field(item(lines_of(trace, "call", probe), index), "/values");
}

static void check_program(struct __test_metadata *_metadata, const char *name)
{
	struct trace trace = TRACE(IN(name, LOOK), SUBJECT(name));

	ASSERT_EQ(2, length_of(lines_of(trace, "call", "look")));
	for (int i = 0, base = 10; i < 2; i++, base += 10)
		EXPECT_JSON(values_of(trace, "look", i),
			    "{'counter':%d,'pair':{'low':%d,'high':%d},'after':%d,'errno':%d,"
			    "'left':%d,'exported':%d}", base, base + 1, base + 2, base + 1, base,
			    ERANGE, base + 3);
}

TEST(in_a_program)
{
	check_program(_metadata, "threads-pie");
	check_program(_metadata, "threads-fixed");
	check_program(_metadata, "threads-static");
}

TEST(the_thread_pointer_is_a_register)
{
	struct trace trace = TRACE(IN("threads-pie", "look own_pointer read=" THREAD_POINTER),
				   SUBJECT("threads-pie"));

	for (int i = 0; i < 2; i++)
		EXPECT_EQ(number_at(values_of(trace, "look", i), "/own_pointer"),
			  number_at(values_of(trace, "look", i), "/read"));
}

TEST(with_mangled_names)
{
	struct trace trace = TRACE(IN("threads-spaces", "look sold=shop::sold unnamed plain"),
				   SUBJECT("threads-spaces"));

	EXPECT_JSON(values_of(trace, "look", 0), "{'sold':1,'unnamed':2,'plain':3}");
}

TEST(one_that_the_linker_dropped_is_marked)
{
	struct trace trace = TRACE(IN("threads-pie", "look dropped"), SUBJECT("threads-pie"));

	EXPECT_NE(NULL, field(values_of(trace, "look", 0), "/dropped/$error"));
}

TEST(without_debug_information)
{
	struct trace trace = TRACE(IN("threads-bare", "look counter:s32 exported:s32 errno"),
				   SUBJECT("threads-bare"));

	EXPECT_JSON(values_of(trace, "look", 1), "{'counter':20,'exported':23,'errno':20}");
	EXPECT_END(TOOL("trace", IN("threads-bare", "look counter"), SUBJECT("threads-bare")), 125,
		   "type of this value is not known");
}

TEST(in_a_library_that_is_loaded_at_the_start)
{
	struct trace trace = TRACE(IN("libthreads-first.so", PEEK), SUBJECT("threads-pie"));

	for (int i = 0, base = 10; i < 4; i += 2, base += 10) {
		EXPECT_JSON(values_of(trace, "peek", i), "{'exported':5,'inner':7,'contested':3}");
		EXPECT_JSON(values_of(trace, "peek", i + 1),
			    "{'exported':%d,'inner':%d,'contested':%d,'errno':%d}", base + 3,
			    base + 4, base + 5, base);
	}
}

/* The linker may give a small library a place among the blocks that every thread has. */
static void check_opened(struct __test_metadata *_metadata, const char *name, bool is_small)
{
	struct trace trace = TRACE(IN(name, PEEK), SUBJECT("threads-pie", test_file(name)));

	ASSERT_EQ(6, length_of(lines_of(trace, "call", "peek")));
	for (int i = 0, base = 10; i < 6; i += 2, base += 10) {
		json_object *untouched = values_of(trace, "peek", i);
		bool is_there = is_small && json_object_is_type(field(untouched, "/inner"),
								json_type_int);

		EXPECT_JSON(untouched, "{'exported':%s,'inner':%s}", is_there ? "5" : UNAVAILABLE,
			    is_there ? "7" : UNAVAILABLE);
		EXPECT_JSON(values_of(trace, "peek", i + 1),
			    "{'exported':%d,'inner':%d,'contested':%d,'errno':%d}", base + 3,
			    base + 4, base + 5, EDOM);
	}
}

TEST(in_a_library_that_is_opened_closed_and_opened_again)
{
	check_opened(_metadata, "libthreads-large.so", false);
	check_opened(_metadata, "libthreads-other.so", false);
	check_opened(_metadata, "libthreads-small.so", true);
	check_opened(_metadata, "libthreads-fixed.so", true);
}

TEST(in_filters_tallies_and_recordings)
{
	struct trace trace = TRACE("--if", "counter == 20 && @exit(errno) == ERANGE",
				   IN("threads-pie", "look step"), SUBJECT("threads-pie"));

	EXPECT_STREQ("20=43", calls_of(trace, "look", "/values/step"));
	EXPECT_CONTAINS(TOOL("stat", "--by", "errno", "--by", "counter", IN("threads-pie", "look"),
			     SUBJECT("threads-pie"))->out, "errno=10", "counter=20");
	EXPECT_EQ(0, TOOL("record", "-o", "threads.kw", IN("threads-pie", "look counter errno"),
			  SUBJECT("threads-pie"))->status);
	trace = trace_of(TOOL("report", "--json", "--if", "errno == 10", "threads.kw"));
	EXPECT_STREQ("10=23", calls_of(trace, "look", "/values/counter"));
}

/* The copy stands for another build, whose errno could be anywhere. */
TEST(errno_of_an_unexpected_library_is_marked)
{
	const char *path = string_at(only_line(TRACE("libc:getppid", SUBJECT("threads-pie")),
					       "probe", "getppid"), "/module");
	static const char note[] = "\3\0\0\0GNU";
	char start[4096], *id;
	struct trace trace;
	int copy;

	shell("mkdir other; cp %s other/libc.so.6", path);
	copy = open("other/libc.so.6", O_RDWR);
	ASSERT_EQ(sizeof(start), read(copy, start, sizeof(start)));
	id = memmem(start, sizeof(start), note, sizeof(note));
	ASSERT_NE(NULL, id);
	id[sizeof(note)] ^= 1;
	ASSERT_EQ(sizeof(start), pwrite(copy, start, sizeof(start), 0));
	close(copy);
	trace = TRACE(IN("threads-pie", "look errno counter"), "--", "env", "LD_LIBRARY_PATH=other",
		      test_file("threads-pie"));
	EXPECT_JSON(values_of(trace, "look", 0), "{'errno':%s,'counter':10}", UNAVAILABLE);
}

TEST(errno_without_a_c_library_is_marked_with_the_reason)
{
	EXPECT_END(TOOL("trace", "--time=1ms", IN("routines", "main.descend%entry errno")), 0,
		   "errno is unavailable in", "linked statically");
}

TEST_HARNESS_MAIN
