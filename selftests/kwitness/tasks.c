// SPDX-License-Identifier: GPL-2.0
/* Which tasks are traced, and by which ids. */
#include <pthread.h>
#include <sched.h>

#include "lib/test.h"

#define COUNT_PROBE "kwf_count n=$arg1:u64"
#define BYSTANDER 999

/* The numbers that were counted, as "1 2 3 ". */
static const char *sequence_of(struct trace trace)
{
	json_object *calls = lines_of(trace, "call", "kwf_count");
	const char *all = "";

	for (size_t i = 0; i < length_of(calls); i++)
		all = text("%s%s ", all, string_at(item(calls, i), "/values/n"));
	return all;
}

static pid_t start_bystander(void)
{
	pid_t pid = fork();

	while (!pid && !run_scenario("count", 1, BYSTANDER))
		usleep(1000);
	return pid;
}

static void stop_process(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

TEST(a_command_with_its_threads_and_descendants)
{
	pid_t bystander = start_bystander();
	struct trace trace = TRACE(COUNT_PROBE, WORKLOAD("family"));
	json_object *calls = lines_of(trace, "call", NULL);

	stop_process(bystander);
	ASSERT_STREQ("1 2 3 0 ", sequence_of(trace));
	EXPECT_JSON(summary_of(trace, "kwf_count"), "{'hits':4}");
	EXPECT_EQ(number_at(item(calls, 0), "/pid"), number_at(item(calls, 1), "/pid"));
	EXPECT_NE(number_at(item(calls, 1), "/pid"), number_at(item(calls, 1), "/tid"));
	EXPECT_NE(number_at(item(calls, 0), "/pid"), number_at(item(calls, 2), "/pid"));
}

TEST(nothing_from_before_the_exec)
{
	struct trace trace = TRACE("vfs_read $arg3", "vfs_write $arg3", WORKLOAD("count", "0"));

	/* The tool's child has read from a pipe by then; a shared C library is read later. */
	EXPECT_EQ(NULL, strstr(trace.run->out, "\"comm\":\"kwitness\""));
	EXPECT_JSON(summary_of(trace, "vfs_write"), "{'hits':0}");
}

static void *count_when_told(void *barrier)
{
	pthread_barrier_wait(barrier);
	run_scenario("count", 1, 2);
	return NULL;
}

TEST(a_process_with_its_threads_and_later_children)
{
	pid_t bystander = start_bystander(), child;
	pthread_barrier_t barrier;
	struct trace trace;
	pthread_t thread;
	struct run *run;

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, count_when_told, &barrier);
	run = START_TRACE("-p", text("%d", getpid()), COUNT_PROBE);
	run_scenario("count", 1, 1);
	pthread_barrier_wait(&barrier);
	pthread_join(thread, NULL);
	child = fork();
	if (!child)
		_exit((int)run_scenario("count", 1, 3));
	waitpid(child, NULL, 0);
	trace = stop_trace(run);
	stop_process(bystander);

	ASSERT_STREQ("1 2 3 ", sequence_of(trace));
	EXPECT_JSON(item(lines_of(trace, "call", NULL), 2), "{'pid':%d,'tid':%d}", child, child);
}

TEST(all_tasks_even_with_a_command)
{
	struct run *run = start_tool(WORDS("trace", "--json", "-a", COUNT_PROBE, WORKLOAD("hang")),
				     NULL);

	await_output(run, "hanging");
	run_scenario("count", 1, BYSTANDER);
	kill(run->pid, SIGTERM);
	EXPECT_EQ(128 + SIGTERM, finish_tool(run)->status);
	EXPECT_STREQ("999 ", sequence_of(parse_trace(run->out)));
}

TEST(the_tool_leaves_itself_out)
{
	struct run *run = START_TRACE("vfs_write $arg3");
	struct trace trace;

	write_text("file", "x");
	await_output(run, "\"call\"");
	trace = stop_trace(run);
	EXPECT_EQ(NULL, strstr(trace.run->out, text("\"pid\":%d,", run->pid)));
}

static void enter_pid_namespace(void)
{
	int status;

	if (unshare(CLONE_NEWPID))
		give_up("cannot make a pid namespace: %m");
	if (fork())
		_exit(wait(&status) < 0 || status);
}

TEST(ids_are_those_of_the_tools_namespace)
{
	struct run *run =
		start_tool(WORDS("trace", "--json", "kwf_count $pid", WORKLOAD("count", "1")),
			   enter_pid_namespace);

	EXPECT_JSON(only_call(trace_of(finish_tool(run)), "kwf_count"),
		    "{'pid':2,'tid':2,'values':{'$pid':2}}");
}

TEST_HARNESS_MAIN
