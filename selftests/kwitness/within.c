// SPDX-License-Identifier: GPL-2.0
/* --within: only the calls inside another, and only the trees that the filters keep. */
#include "lib/stack.h"
#include "lib/test.h"

#define Q(probe) IN("questions", probe)
#define REQUESTS SUBJECT("questions", "requests")
#define MOUNTS "--", "sh", "-c", "mkdir -p a; mount -t tmpfs -o size=1m t a && umount a; " \
				 "mount -t tmpfs -o size=x t a 2>/dev/null; true"

static const char *ids_of(struct trace trace, const char *probe)
{
	json_object *calls = lines_of(trace, "call", probe);
	const char *all = "";

	for (size_t i = 0; i < length_of(calls); i++)
		all = text("%s%s%s", all, i ? " " : "", string_at(item(calls, i), "/values/id"));
	return all;
}

TEST(only_calls_of_the_same_task_inside_a_call_that_returns)
{
	struct trace trace = TRACE("--within", Q("request"), Q("step"), REQUESTS);

	EXPECT_STREQ("10 11 20 21 20 21 40 41 50 51", ids_of(trace, "step"));
	EXPECT_STREQ("1 2 2 4 5", ids_of(trace, "request"));
}

TEST(filters_judge_the_outer_call)
{
	struct trace trace = TRACE("--errors", "--ustack", "--within", Q("request"), Q("step"),
				   "syscall:getppid", REQUESTS);

	EXPECT_STREQ("20 21 20 21", ids_of(trace, "step"));
	EXPECT_EQ(4, length_of(lines_of(trace, "call", "getppid")));
	EXPECT_MATCH(stack_names(item(lines_of(trace, "call", "step"), 3), "/ustack"),
		     " step (request ){2}requests main" FRAMES);
	trace = TRACE("--if=id == 5", "--within", Q("request"), Q("step if id & 1"), REQUESTS);
	EXPECT_STREQ("51", ids_of(trace, "step"));
	trace = TRACE("--if=id == 4 && !$retval", "--within", Q("request"), Q("step"), REQUESTS);
	EXPECT_STREQ("40 20 21 41", ids_of(trace, "step"));
}

TEST(stat_counts_the_inner_calls_of_those_that_are_kept)
{
	struct trace trace = STAT("--errors", "--of=id", "--within", Q("request"), Q("step"),
				  REQUESTS);

	EXPECT_JSON(only_line(trace, "stat", "step"), "{'count':4,'sum':82}");
	EXPECT_JSON(only_line(trace, "stat", "request"), "{'count':2}");
}

TEST(the_tree_of_the_mount_that_fails)
{
	const char *const hooks[] = { "--hook=auto", "--hook=kprobe" };

	NEEDS_KERNEL_TYPES();
	NEEDS_DISPOSABLE();
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		struct run *run = TOOL("trace", "--tree", "--errors", hooks[i], "--within",
				       "syscall:mount data", "vfs_parse_fs_* key", "shmem_init_fs*",
				       MOUNTS);

		EXPECT_MATCH(run->out, "[^\n]* mount.data=\"size=x\". = -22 EINVAL [^\n]*\n"
			     "[^ ]+ [^ ]+   shmem_init_fs_context[^\n]*\n([^ ]+ [^ ]+   [^\n]*\n)*");
		EXPECT_EQ(NULL, strstr(run->out, "size=1m"));
	}
}

/* The fixture calls one function in a task, in a soft interrupt and in a hard one. */
TEST(an_interrupt_is_not_inside_the_call_that_it_stops)
{
	struct trace trace = TRACE("--within=run_interrupts", "kwf_in_context", WORKLOAD("interrupts"));

	EXPECT_FALSE(has_field(only_call(trace, "kwf_in_context"), "/context"));
}

TEST(what_cannot_be_an_outer_call_is_refused)
{
	EXPECT_END(TOOL("trace", "--within=syscall:read%entry", "vfs_read"), 2, "is one point");
	EXPECT_END(TOOL("trace", "--within=syscall:raed", "vfs_read"), 2, "raed");
	EXPECT_END(TOOL("trace", "--within=syscall:read", "vfs_read => vfs_write"), 2, "spans");
	EXPECT_END(TOOL("trace", "--within", IN("routines", "main.greet"), "vfs_read"), 2,
		   "move between threads");
}

TEST_HARNESS_MAIN
