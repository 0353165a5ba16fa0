// SPDX-License-Identifier: GPL-2.0
/* --unfinished: what never ended. */
#include "lib/stack.h"
#include "lib/test.h"

#define Q(probe) IN("questions", probe)
#define HEAP "libc:malloc n=$arg1:u64 key=$retval => libc:free key=$arg1"

/* Stops the tool, and not the command, once that has begun its last wait. */
static struct trace trace_hang(const char *verb, const char *option, const char *probe)
{
	struct run *run = start_tool(WORDS(verb, "--json", "--unfinished", option, probe), NULL);
	FILE *program;
	char line[64];
	struct trace trace;

	await_output(run, "tracing");
	program = popen(text("echo $$; exec %s hang", test_file("questions")), "r");
	if (!program || !fgets(line, sizeof(line), program))
		give_up("cannot start the program");
	for (char said[64] = ""; !strstr(said, "ever");)
		if (!fgets(said, sizeof(said), program))
			give_up("the program has ended");
	sleep(1);
	trace = stop_trace(run);
	kill((pid_t)strtol(line, NULL, 10), SIGKILL);
	pclose(program);
	return trace;
}

TEST(a_programs_call_that_hangs)
{
	struct trace trace = trace_hang("trace", "--ustack", Q("wait_for"));
	json_object *call = only_line(trace, "unfinished", "wait_for");

	EXPECT_JSON(call, "{'values':{'what':'ever','seconds':1000}}");
	EXPECT_FALSE(has_field(call, "/retval"));
	EXPECT_GE(number_at(call, "/duration_ns"), 1000000000);
	EXPECT_MATCH(stack_names(call, "/ustack"), " wait_for hang main" FRAMES);
	EXPECT_JSON(summary_of(trace, "wait_for"),
		    "{'hits':3,'delivered':1,'filtered':1,'lost':{'abandoned':1}}");
}

TEST(a_kernel_call_that_hangs)
{
	const char *probe = "syscall:clock_nanosleep if $comm == \"questions\"";
	json_object *call = only_line(trace_hang("trace", "--kstack", probe), "unfinished", NULL);

	EXPECT_MATCH(stack_names(call, "/kstack"), " [a-z0-9_]*sys_clock_nanosleep" FRAMES);
	call = only_line(trace_hang("trace", "--ustack", probe), "unfinished", NULL);
	EXPECT_MATCH(stack_names(call, "/ustack"), FRAMES " wait_for hang main" FRAMES);
	EXPECT_JSON(only_line(trace_hang("stat", "--by=$comm", probe), "stat", NULL),
		    "{'key':'questions','count':1}");
}

TEST(a_call_from_before_is_not_known_and_that_is_said)
{
	EXPECT_END(TOOL("trace", "--unfinished", "--time=200ms", "-p", text("%d", getppid()),
			"syscall:wait4"), 0, "only what began while tracing");
}

TEST(slower_judges_the_age)
{
	struct trace trace = trace_hang("trace", "--slower=1h", Q("wait_for"));

	EXPECT_JSON(summary_of(trace, "wait_for"), "{'delivered':0,'filtered':2}");
}

TEST(a_call_that_its_task_has_left_by_exiting_is_not_shown)
{
	const char *const hooks[] = { "--hook=auto", "--hook=kprobe" };

	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		struct trace trace = TRACE("--unfinished", hooks[i], "do_group_exit", "--", "true");

		EXPECT_JSON(summary_of(trace, "do_group_exit"),
			    "{'hits':1,'delivered':0,'lost':{'abandoned':1}}");
	}
}

TEST(open_spans_come_oldest_first_and_are_recorded)
{
	const char *span = text("%s => %s", Q("begin_job key=id name"), Q("end_job key=id"));
	json_object *open;

	ASSERT_EQ(0, TOOL("record", "--unfinished", span, SUBJECT("questions", "jobs"))->status);
	open = lines_of(trace_of(TOOL("report", "--json")), "unfinished", "begin_job");
	ASSERT_EQ(2, length_of(open));
	EXPECT_JSON(item(open, 0), "{'values':{'name':'unwanted'},'retval':40}");
	EXPECT_JSON(item(open, 1), "{'values':{'name':'forgotten'}}");
	EXPECT_CONTAINS(TOOL("report")->out, "name=\"forgotten\") = 50 <unfinished after ");
}

TEST(more_than_one_request_holds)
{
	const char *span = text("%s => %s", Q("begin_job key=id"), Q("cancel_job key=id"));
	struct trace trace = STAT("--unfinished", "--of=id", span,
				  SUBJECT("questions", "backlog", "20000"));

	EXPECT_JSON(only_line(trace, "stat", NULL), "{'count':20000,'sum':%d}", 19999 * 10000);
}

TEST(the_leaks_of_malloc)
{
	struct trace trace = STAT("--unfinished", "--by=$ustack", "--of=n", "--if=n == 24", HEAP,
				  SUBJECT("questions", "leak", "5"));
	json_object *row = only_line(trace, "stat", NULL);

	EXPECT_JSON(row, "{'count':5,'sum':120}");
	EXPECT_MATCH(stack_names(row, "/key"), " [_a-z]*malloc lose_small leak main" FRAMES);
}

TEST(what_needs_the_end_is_refused)
{
	EXPECT_END(TOOL("trace", "--unfinished", "syscall:read $retval"), 2, "what has none");
	EXPECT_END(TOOL("trace", "--unfinished", "--errors", "syscall:read"), 2, "what has none");
	EXPECT_END(TOOL("trace", "--unfinished", "--if=$duration", "syscall:read => syscall:close"),
		   2, "what has none");
	EXPECT_END(TOOL("trace", "--unfinished", "syscall:read%entry"), 2, "is one point");
	EXPECT_END(TOOL("stat", "--unfinished", "--interval=1s", "syscall:read"), 2, "at the end");
}

TEST_HARNESS_MAIN
