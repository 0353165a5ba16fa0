// SPDX-License-Identifier: GPL-2.0
/* When there were no hits, and the tool can know why, it says so. */
#include <sys/mount.h>

#include "lib/server.h"
#include "lib/test.h"

#define BRIEFLY(...) TOOL("trace", "--time=1ms", __VA_ARGS__)
#define GROUP "/sys/fs/cgroup/kw-silent"

TEST(workers_that_were_there_already)
{
	struct server worker = start_server(test_file("flow"), NULL);

	EXPECT_END(BRIEFLY(text("-p%d", getpid()), IN("flow", "tail")), 0, "only later children",
		   "1 child was there already; add --children");
	stop_server(&worker);
}

static void join_group(void)
{
	write_text(GROUP "/cgroup.procs", "0");
}

TEST(a_container_with_its_own_copy)
{
	struct server server;

	hide_folder("/sys/fs/cgroup");
	ASSERT_EQ(0, mount("none", "/sys/fs/cgroup", "cgroup2", 0, NULL));
	ASSERT_EQ(0, mkdir(GROUP, 0700));
	EXPECT_END(BRIEFLY("--cgroup=" GROUP, IN("flow", "tail")), 0, "no process in the cgroup");
	shell("cp %s .", test_file("flow"));
	server = start_server("./flow", join_group);
	EXPECT_END(BRIEFLY("--cgroup=" GROUP, IN("flow", "tail")), 0, "another copy of that file",
		   text("-p %d", server.pid));
	EXPECT_END(BRIEFLY("--cgroup=" GROUP, IN("brief", "main")), 0,
		   "no selected process has its code mapped");
	stop_server(&server);
	EXPECT_EQ(0, rmdir(GROUP));
}

TEST(a_name_that_no_task_has)
{
	EXPECT_END(BRIEFLY("--comm=nobody-here", "kwf_count"), 0, "task called 'nobody-here'");
}

TEST(a_call_that_the_vdso_answers)
{
	EXPECT_END(TOOL("trace", "syscall:gettimeofday", SUBJECT("brief")), 0, "the vDSO answers");
}

TEST(nothing_is_said_without_a_reason)
{
	EXPECT_EQ(NULL, strstr(TOOL("trace", "kwf_count", SUBJECT("brief"))->err, "no hits"));
}

TEST_HARNESS_MAIN
