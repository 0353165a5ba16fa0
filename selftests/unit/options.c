// SPDX-License-Identifier: GPL-2.0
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

TEST(process_ids_as_pidof_and_pgrep_print_them)
{
	ASSERT_TRUE(parse("trace f -p 1,2 -p 3\n4\n"));
	ASSERT_EQ(4, options.nr_pids);
	EXPECT_EQ(4, options.pids[3]);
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
		{ "list f --regs", "list takes no --regs" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_FALSE(parse(cases[i][0]))
			TH_LOG("%s", cases[i][0]);
			EXPECT_NE(NULL, strstr(pool_printf("%s %s", error.cause, error.cure ?: ""),
					       cases[i][1]))
			TH_LOG("%s: %s", cases[i][0], error.cause);
	}
}

TEST_HARNESS_MAIN
