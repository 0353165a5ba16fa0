// SPDX-License-Identifier: GPL-2.0
/* What a person sees: trees, colour, a terminal that cannot keep up, and a pipe that closes. */
#include <pty.h>

#include "lib/stack.h"
#include "lib/test.h"

#define ORIGIN "[0-9.]+ workload/[0-9]+ "
#define TOOK " <[0-9.]+[num]?s>\n"

TEST(a_tree_has_callers_first)
{
	write_text("probes", "# Both\r\nkwf_grant\r\nkwf_check level\r\n");
	EXPECT_MATCH(TOOL("trace", "--tree", FIXTURE_TYPES, "-fprobes", WORKLOAD("denial"))->out,
		     ORIGIN "kwf_grant.level=1. = 0" TOOK
		     ORIGIN "  kwf_check.level=0. = 0" TOOK
		     ORIGIN "  kwf_check.level=1. = 0" TOOK
		     ORIGIN "kwf_grant.level=2. = -13 EACCES" TOOK
		     ORIGIN "  kwf_check.level=1. = 0" TOOK
		     ORIGIN "  kwf_check.level=2. = -13 EACCES" TOOK);
}

TEST(a_tree_of_errors_shows_where_they_began)
{
	struct run *run = TOOL("trace", "--tree", "--errors", FIXTURE_TYPES, "kwf_grant",
			       "kwf_check", WORKLOAD("denial"));

	EXPECT_MATCH(run->out, ORIGIN "kwf_grant.level=2. = -13 EACCES" TOOK
		     ORIGIN "  kwf_check.level=2. = -13 EACCES" TOOK);
	EXPECT_END(run, 0, "tracing 2 functions\n");
}

static int outside, inside;

static void write_inside(void)
{
	dup2(inside, STDOUT_FILENO);
	close(outside);
}

static struct run *start_on_terminal(const char *const *words)
{
	struct run *run;

	setenv("TERM", "xterm", 1);
	if (openpty(&outside, &inside, NULL, NULL, NULL))
		give_up("cannot open a terminal: %m");
	run = start_tool(words, write_inside);
	close(inside);
	return run;
}

/* The start of all that is shown. */
static const char *watch(void)
{
	static char shown[1024], rest[4096];
	size_t got = 0;
	ssize_t more;

	while (got < sizeof(shown) - 1 && (more = read(outside, shown + got, 1)) > 0)
		got += (size_t)more;
	shown[got] = '\0';
	while (read(outside, rest, sizeof(rest)) > 0)
		;
	return shown;
}

TEST(colour_is_for_a_terminal_that_wants_it)
{
	const char *const *words = WORDS("trace", FIXTURE_TYPES, "kwf_grant", WORKLOAD("denial"));

	unsetenv("NO_COLOR");
	finish_tool(start_on_terminal(words));
	EXPECT_CONTAINS(watch(), "\033[1m kwf_grant\033[m(level=2) = \033[31m-13 EACCES\033[m <");
	setenv("NO_COLOR", "1", 1);
	finish_tool(start_on_terminal(words));
	EXPECT_CONTAINS(watch(), " kwf_grant(level=2) = -13 EACCES <");
}

TEST(ctrl_c_does_not_wait_for_a_slow_terminal)
{
	struct run *run = start_on_terminal(WORDS("trace", FIXTURE_TYPES, "kwf_count"));
	char part[4096];

	await_output(run, "Ctrl-C stops");
	run_scenario("count", 20000, 0);
	kill(run->pid, SIGINT);
	/* At this pace, it would take half a minute to show them all. */
	while (read(outside, part, sizeof(part)) > 0)
		usleep(80000);
	EXPECT_END(finish_tool(run), 0, "still in the buffers counts as filtered", "20000 hits");
}

TEST(its_own_writes_are_not_traced_and_a_closed_pipe_ends_it)
{
	char first[65536] = {};
	struct run *run;
	int ends[2];

	ASSERT_EQ(0, pipe2(ends, O_CLOEXEC));
	outside = ends[0];
	inside = ends[1];
	run = start_tool(WORDS("trace", "vfs_write $arg3", "kwf_count $arg1"), write_inside);
	close(inside);
	await_output(run, "Ctrl-C stops");
	/* The second line comes after any that the writing of the first has caused. */
	for (int round = 0; round < 2; round++) {
		const char *news = first + strlen(first);

		run_scenario("count", 1, 0);
		while (!strstr(news, " kwf_count("))
			ASSERT_GT(read(outside, first + strlen(first),
				       sizeof(first) - 1 - strlen(first)), 0);
	}
	close(outside);
	run_scenario("count", 1, 0);
	finish_tool(run);
	EXPECT_EQ(NULL, strstr(first, " kwitness/"));
	EXPECT_EQ(0, run->status);
	EXPECT_STREQ("Ctrl-C stops\n", strstr(run->err, "Ctrl-C stops"));
}

TEST_HARNESS_MAIN
