// SPDX-License-Identifier: GPL-2.0
/* Stacks that pass through code which a perf map names. unit/perf_map.c has the odd files. */
#include "lib/stack.h"
#include "lib/test.h"

#define INNER " getppid native"
#define OUTER " enter main" FRAMES

static json_object *call_in(const char *mode)
{
	return only_call(TRACE("--ustack", "syscall:getppid", SUBJECT("jit", mode)), "getppid");
}

TEST(linked_frames_lead_to_their_callers)
{
	json_object *call = call_in("linked");

	EXPECT_MATCH(stack_names(call, "/ustack"), INNER " script:parse script:serve" OUTER);
	EXPECT_MATCH(string_at(call, "/ustack/2/module"), "/tmp/perf-%d.map",
		     (int)number_at(call, "/pid"));
	EXPECT_EQ(number_at(call, "/ustack/2/addr") % 64, number_at(call, "/ustack/2/offset"));
}

TEST(a_frame_that_the_chain_passes_over_is_marked)
{
	EXPECT_MATCH(stack_names(call_in("unlinked"), "/ustack"),
		     INNER " script:parse <unavailable>" OUTER);
}

TEST(a_false_link_ends_the_stack)
{
	EXPECT_MATCH(stack_names(call_in("mislinked"), "/ustack"),
		     INNER " script:parse <unavailable>");
}

TEST(without_a_map_nothing_is_followed)
{
	EXPECT_MATCH(stack_names(call_in("unnamed"), "/ustack"), INNER " \\? <unknown_code>");
}

static struct run *watch_children(void)
{
	return START_TRACE("--ustack", text("-p%d", getpid()), "--comm=jit", "syscall:getppid");
}

/* The tool finds two names for one address, and cannot tell when the first one ended. */
TEST(after_the_process_has_gone_and_reused_an_address)
{
	struct run *run = watch_children();
	json_object *calls;

	kill(run->pid, SIGSTOP);
	shell("%s reused", test_file("jit"));
	kill(run->pid, SIGCONT);
	calls = lines_of(stop_trace(run), "call", NULL);
	ASSERT_EQ(2, length_of(calls));
	EXPECT_MATCH(stack_names(item(calls, 0), "/ustack"), INNER " \\? script:serve" OUTER);
	EXPECT_MATCH(stack_names(item(calls, 1), "/ustack"),
		     INNER " script:reply script:serve" OUTER);
}

TEST(a_container_has_its_own_map_which_outlives_it)
{
	struct run *run = watch_children();
	/* NOLINTNEXTLINE(cert-env33-c): the command is the test's own. */
	FILE *input = popen(text("%s contained", test_file("jit")), "w");
	json_object *calls;

	await_output(run, "script:parse");
	kill(run->pid, SIGSTOP);
	EXPECT_EQ(0, pclose(input));
	kill(run->pid, SIGCONT);
	calls = lines_of(stop_trace(run), "call", NULL);
	ASSERT_EQ(2, length_of(calls));
	EXPECT_STREQ("/tmp/perf-1.map", string_at(item(calls, 0), "/ustack/2/module"));
	EXPECT_MATCH(stack_names(item(calls, 1), "/ustack"),
		     INNER " script:reply script:serve" OUTER);
}

TEST(recorded_names_stay_text)
{
	json_object *call;

	EXPECT_END(TOOL("record", "--ustack", "syscall:getppid",
			SUBJECT("jit", "linked", "a;b\033[2J<c>&")), 0, "1 delivered");
	call = only_call(parse_trace(TOOL("report", "--json")->out), "getppid");
	ASSERT_EQ(0, unlink(string_at(call, "/ustack/2/module")));
	EXPECT_CONTAINS(TOOL("report")->out, "u a;b\\x1b[2J<c>&+0x");
	EXPECT_CONTAINS(TOOL("report", "--format=folded")->out,
			";enter;script:serve;a\\x3bb\\x1b[2J<c>&;native;");
	EXPECT_CONTAINS(TOOL("report", "--format=flamegraph")->out, "b\\x1b[2J&#60;c&#62;&#38;");
}

TEST_HARNESS_MAIN
