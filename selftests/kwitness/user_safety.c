// SPDX-License-Identifier: GPL-2.0
/* Breakpoints go only where they belong, and none stays behind. */
#include <grp.h>

#include "lib/server.h"
#include "lib/test.h"

#define NOBODY 65534

struct code {
	int memory;
	off_t start;
	size_t size;
	char *bytes;
};

static char *read_code(struct code code)
{
	char *bytes = malloc(code.size);

	if (pread(code.memory, bytes, code.size, code.start) != code.size)
		give_up("cannot read a process's code: %m");
	return bytes;
}

/* The first executable mapping of the process, which is its program's, as it is now. */
static struct code code_of(pid_t pid)
{
	struct code code = { .memory = open(text("/proc/%d/mem", pid), O_RDONLY | O_CLOEXEC) };
	char *rest;

	code.start = strtoll(shell("grep -m 1 r-xp /proc/%d/maps", pid), &rest, 16);
	code.size = strtoll(rest + 1, NULL, 16) - code.start;
	code.bytes = read_code(code);
	return code;
}

static bool is_unchanged(struct code code)
{
	char *bytes = read_code(code);
	bool is_same = !memcmp(bytes, code.bytes, code.size);

	free(bytes);
	return is_same;
}

static void become_nobody(void)
{
	if (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY))
		give_up("cannot become nobody: %m");
}

TEST(a_return_address_reaches_only_its_own_user)
{
	struct server own, other;
	struct code own_code, other_code;
	struct run *run;

	shell("cp %s .; chmod a+rx . flow", test_file("flow"));
	own = start_server("./flow", NULL);
	other = start_server("./flow", become_nobody);
	run = START_TRACE("./flow:tail");
	own_code = code_of(own.pid);
	other_code = code_of(other.pid);
	ask_server(&other, 1);
	EXPECT_FALSE(is_unchanged(other_code));
	EXPECT_TRUE(is_unchanged(own_code));
	ask_server(&own, 2);
	EXPECT_STREQ("1=6 2=9", calls_of(stop_trace(run), "tail", "/values/n"));
	stop_server(&other);
	stop_server(&own);
}

TEST(a_file_that_is_overwritten_gets_no_old_breakpoints)
{
	struct server server;
	struct code traced;
	struct trace trace;
	struct run *run;

	shell("cp %s program", test_file("flow"));
	run = START_TRACE("./program:*");
	shell("./program shapes; cat %s >program", test_file("flow-static"));
	server = start_server("./program", NULL);
	traced = code_of(server.pid);
	ask_server(&server, 1);
	trace = stop_trace(run);
	EXPECT_TRUE(is_unchanged(traced));
	EXPECT_JSON(summary_of(trace, "tail"), "{'delivered':2,'gone':true}");
	stop_server(&server);
}

TEST(a_kill_in_the_middle_of_stopping_leaves_none)
{
	struct server server = start_server(test_file("crowd"), NULL);
	struct code untraced = code_of(server.pid), traced;
	struct run *run = START_TRACE(text("-p%d", server.pid), "user:member_1[0-2]*%entry");

	traced = code_of(server.pid);
	ASSERT_FALSE(is_unchanged(untraced));
	kill(run->pid, SIGINT);
	while (is_unchanged(traced))
		continue;
	kill(run->pid, SIGKILL);
	finish_tool(run);
	EXPECT_TRUE(is_unchanged(untraced));
	stop_server(&server);
}

TEST(constants_without_a_type_are_no_function)
{
	EXPECT_END(TOOL("list", IN("flow", "untyped_constants")), 2, "untyped_constants");
}

TEST_HARNESS_MAIN
