// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "base/pool.h"
#include "commands/options.h"
#include "kselftest_harness.h"

static struct options options;
static struct error error;

static bool parse(const char *line)
{
	char **words = NULL;
	size_t count = 0;

	for (char *rest = pool_printf("kwitness %s", line); rest;)
		*pool_append(words, count) = strsep(&rest, " ");
	pool_append(words, count);
	error = (struct error) {};
	return parse_options((int)count - 1, words, &options, &error);
}

TEST(options_go_anywhere_before_the_command)
{
	ASSERT_TRUE(parse("--json trace a --count=5 -oout b --time 2s -- ls --json -a"));
	EXPECT_EQ(VERB_TRACE, options.verb);
	EXPECT_EQ(2, options.nr_probes);
	EXPECT_STREQ("b", options.probes[1]);
	EXPECT_STREQ("out", options.output);
	EXPECT_EQ(5, options.count);
	EXPECT_EQ(2 * NS_PER_SECOND, options.time_ns);
	EXPECT_STREQ("--json", options.command[1]);
	EXPECT_FALSE(options.all_tasks);
}

static const char *file_with(const char *contents, size_t size)
{
	int file = memfd_create("probes", 0);

	return write(file, contents, size) == size ? pool_printf("/proc/self/fd/%d", file) : "";
}

#define PARSE_FILE(literal) \
	parse(pool_printf("trace first -f %s last", file_with(literal, sizeof(literal) - 1)))

TEST(a_file_of_probes_as_any_editor_saves_it)
{
	ASSERT_TRUE(PARSE_FILE("\xef\xbb\xbf# it's a comment\r\n\r\n  a x y\t# and this\r\n"
			       "'b *p'\r\"c #\" n=('#' + 1)\n./d#1:e"));
	ASSERT_EQ(6, options.nr_probes);
	EXPECT_STREQ("a x y", options.probes[1]);
	EXPECT_STREQ("b *p", options.probes[2]);
	EXPECT_STREQ("\"c #\" n=('#' + 1)", options.probes[3]);
	EXPECT_STREQ("./d#1:e", options.probes[4]);
	EXPECT_STREQ("last", options.probes[5]);
}

TEST(a_file_that_has_no_probes)
{
	ASSERT_FALSE(PARSE_FILE("# nothing\n"));
	EXPECT_NE(NULL, strstr(error.cause, "there are no probes in"));
	ASSERT_FALSE(PARSE_FILE("\xff\xfez\0\n\0"));
	EXPECT_NE(NULL, strstr(error.cause, "UTF-16"));
	ASSERT_FALSE(parse("trace -f /"));
	EXPECT_STREQ("cannot read /: Is a directory", error.cause);
}

TEST(process_ids_as_pidof_and_pgrep_print_them)
{
	ASSERT_TRUE(parse("trace f -p 1,2 -p 3\n4\n"));
	ASSERT_EQ(4, options.nr_pids);
	EXPECT_EQ(4, options.pids[3]);
}

TEST(stat_gathers_its_keys_and_conditions)
{
	ASSERT_TRUE(parse("--format prometheus stat f --by $comm,a[1] --by b --if c --if d "
			  "--slower 1.5ms --interval 2s -- ls"));
	EXPECT_EQ(FORMAT_PROMETHEUS, options.format);
	ASSERT_EQ(3, options.query.nr_keys);
	EXPECT_STREQ("a[1]", options.query.keys[1].syntax.key);
	EXPECT_EQ(2, options.query.nr_conditions);
	EXPECT_EQ(1500000, options.query.least_duration_ns);
	EXPECT_EQ(2 * NS_PER_SECOND, options.interval_ns);
}

TEST(a_recording_has_a_usual_name)
{
	ASSERT_TRUE(parse("record f --kstack -- ls"));
	EXPECT_STREQ("kwitness.data", options.output);
	ASSERT_TRUE(parse("record f -o -"));
	EXPECT_EQ(NULL, options.output);
}

TEST(help_needs_nothing_else)
{
	ASSERT_TRUE(parse("help list"));
	EXPECT_TRUE(options.wants_help && options.verb == VERB_LIST);
	ASSERT_TRUE(parse("trace --help"));
	EXPECT_TRUE(options.wants_help);
}

TEST(mistakes_are_named)
{
	static const char *const cases[][2] = {
		{ "trcae f", "did you mean trace?" },
		{ "trace", "needs a function" },
		{ "trace f --jsno", "did you mean --json?" },
		{ "trace f -json", "did you mean --json?" },
		{ "trace f --buf 1M", "no option --buf" },
		{ "trace f --json=1", "takes no value" },
		{ "trace f --time", "--time needs a value" },
		{ "trace f --count 0", "above zero" },
		{ "trace f -p nginx", "pidof" },
		{ "trace f -p 1x", "not '1x'" },
		{ "trace f -p 4294967297", "process id" },
		{ "trace f -p 1 -- ls", "contradict" },
		{ "trace f --", "no command after" },
		{ "trace f --hook fast", "auto or kprobe" },
		{ "trace f --by n", "kwitness stat does" },
		{ "stat f --kstack", "kwitness trace does" },
		{ "stat f --count 5", "--time" },
		{ "stat f --format xml", "prometheus, folded or flamegraph" },
		{ "stat f --json --format text", "contradict" },
		{ "stat f --of a --of b", "only once" },
		{ "stat f --interval 1us", "10ms at least" },
		{ "stat f --by=", "single quotes" },
		{ "trace f --if <0", "single quotes" },
		{ "trace f --if name==/etc", "a string goes in quotes" },
		{ "trace f --slower 10", "needs a unit" },
		{ "trace f --slower fast", "such as 10ms" },
		{ "trace f --comm a --comm b", "only once" },
		{ "trace f --cgroup=", "empty" },
		{ "stat f --format chrome", "prometheus, folded or flamegraph" },
		{ "record f --json", "kwitness report does" },
		{ "record f --tree", "kwitness report does" },
		{ "report --kstack", "kwitness record does" },
		{ "report --format prometheus", "folded or flamegraph" },
		{ "report a b", "one file" },
		{ "report -- ls", "runs no command" },
		{ "define f --format json", "tracefs or debugfs" },
		{ "trace f --format json", "JSON with --json" },
		{ "report --cgroup a", "give it to kwitness record" },
		{ "check -p 1", "check takes no -p" },
		{ "trace f --s", "no option --s" },
		{ "list f --regs", "list takes no --regs" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_FALSE(parse(cases[i][0]))
			TH_LOG("%s", cases[i][0]);
			EXPECT_NE(NULL, strstr(pool_printf("%s %s", error.cause, error.hint ?: ""),
					       cases[i][1]))
			TH_LOG("%s: %s", cases[i][0], error.cause);
	}
}

TEST_HARNESS_MAIN
