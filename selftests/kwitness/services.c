// SPDX-License-Identifier: GPL-2.0
/* A running server's workers, and the files of the containers in a cgroup. */
#include <linux/sched.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "lib/server.h"
#include "lib/test.h"

#define GROUP "/sys/fs/cgroup/kw-service"
#define IN_GROUP "--cgroup=" GROUP
#define PROBES "/app/server:tail", "libc:strtol s=$arg1:string"

static void leave_a_parent_behind(void)
{
	int status;

	if (!fork())
		return;
	closefrom(0);
	_exit(wait(&status) < 0 || status);
}

TEST(children_takes_the_workers_that_there_are)
{
	struct server grandchild = start_server(test_file("flow"), leave_a_parent_behind);
	struct server outsider = start_server(test_file("flow"), NULL);
	struct run *run = START_TRACE(text("-p%d", grandchild.pid), "--children", "flow:tail");

	ask_server(&outsider, 1);
	ask_server(&grandchild, 2);
	EXPECT_STREQ("2=9", calls_of(stop_trace(run), "tail", "/values/n"));

	run = START_TRACE(text("-p%d", getpid()), "--children", "flow:tail");
	ask_server(&outsider, 3);
	ask_server(&grandchild, 4);
	EXPECT_STREQ("3=12 4=15", calls_of(stop_trace(run), "tail", "/values/n"));
	EXPECT_END(TOOL("trace", "--children", "kwf_count"), 2, "is for the processes of -p");
	stop_server(&outsider);
	stop_server(&grandchild);
}

static __u64 identity_of(int device, int file)
{
	struct kwitness_identify identify = { .file = file };

	if (SEND(device, IDENTIFY, &identify))
		give_up("descriptor %d has no identity", file);
	return identify.identity;
}

/* Takes all the files that there are, and counts those that are @wanted. */
static int count_new_files(int device, __u64 wanted)
{
	struct kwitness_new_file next = {};
	int count = 0;

	while (!SEND(device, NEW_FILE, &next) && next.file >= 0) {
		count += identity_of(device, next.file) == wanted;
		close(next.file);
	}
	return count;
}

TEST(the_device_holds_a_task_until_its_new_file_is_taken)
{
	struct session session = open_session();
	struct pollfd waiting = { .fd = session.device, .events = POLLPRI };
	int file = open(test_file("flow-static"), O_RDONLY), status;
	__u64 wanted = identity_of(session.device, file);
	struct kwitness_identify closed = { .file = -1 };
	struct kwitness_narrow late = {};
	pid_t child;

	EXPECT_REFUSAL(session.device, IDENTIFY, &closed, EBADF, FIELD,
		       offsetof(struct kwitness_identify, file));
	EXPECT_EQ(0, count_new_files(session.device, wanted));
	EXPECT_REFUSAL(session.device, NARROW, &late, EBADFD, ORDER, 0);
	EXPECT_EQ(1, count_new_files(session.device,
				     identity_of(session.device, open("/proc/self/exe", O_RDONLY))));
	EXPECT_EQ(0, poll(&waiting, 1, 0));
	for (int round = 0; round < 2; round++) {
		child = fork();
		if (!child)
			_exit(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE, file, 0) == MAP_FAILED);
		/* The second child finds the file known, and does not wait. */
		if (!round) {
			EXPECT_EQ(1, poll(&waiting, 1, -1));
			EXPECT_EQ(1, count_new_files(session.device, wanted));
		}
		EXPECT_EQ(child, waitpid(child, &status, 0));
		EXPECT_EQ(0, status);
		EXPECT_EQ(0, poll(&waiting, 1, 0));
	}
	close_session(&session);
}

FIXTURE(containers) {};

/* Two images that have the same paths. In one, the server is a link, and is linked statically. */
FIXTURE_SETUP(containers)
{
	shell("modprobe overlay || true; mkdir -p one/app empty root; cp %s one/app/server; "
	      "for file in $(LD_TRACE_LOADED_OBJECTS=1 one/app/server | grep -o '/[^ ]*'); do "
	      "mkdir -p one${file%%/*}; cp $file one$file; done; cp -a one two; mkdir -p three/app; "
	      "cp %s three/app/server-2; ln -s server-2 three/app/server",
	      test_file("flow"), test_file("flow-static"));
	hide_folder("/sys/fs/cgroup");
	ASSERT_EQ(0, mount("none", "/sys/fs/cgroup", "cgroup2", 0, NULL));
	ASSERT_EQ(0, mkdir(GROUP, 0700));
	SKIP_UNLESS(strstr(slurp("/proc/filesystems"), "overlay"), "there is no overlayfs");
}

FIXTURE_TEARDOWN(containers)
{
	rmdir(GROUP);
	shell("rm -rf one two three");
}

static const char *next_image;
static bool next_is_member;

static void enter_container(void)
{
	if (next_is_member)
		write_text(GROUP "/cgroup.procs", "0");
	if (unshare(CLONE_NEWNS) ||
	    mount("overlay", "root", "overlay", 0, text("lowerdir=%s:empty", next_image)) ||
	    chdir("root") || mount(".", "/", "none", MS_MOVE, NULL) || chroot("."))
		give_up("cannot enter the container: %m");
}

static struct server start_container(const char *image, bool is_member)
{
	next_image = image;
	next_is_member = is_member;
	return start_server("/app/server", enter_container);
}

static void ask_and_stop(const struct server *servers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		ask_server(&servers[i], (long)i);
	while (count--)
		stop_server(&servers[count]);
}

/* The first two share their files, under different numbers. The last shares them too. */
TEST_F(containers, have_each_copy_probed_once)
{
	const struct server servers[] = {
		start_container("one", true), start_container("one", true),
		start_container("two", true), start_container("three", true),
		start_container("one", false),
	};
	struct run *run = START_TRACE(IN_GROUP, PROBES);
	struct trace trace;

	EXPECT_CONTAINS(TOOL("list", IN_GROUP, "/app/server:tail")->out, "tail(long n)");
	ask_and_stop(servers, ARRAY_SIZE(servers));
	trace = stop_trace(run);
	EXPECT_STREQ("0=3 1=6 2=9 3=12", calls_of(trace, "tail", "/values/n"));
	EXPECT_EQ(3, length_of(lines_of(trace, "probe", "tail")));
	EXPECT_EQ(3, length_of(lines_of(trace, "call", "strtol")));
	EXPECT_EQ(2, length_of(lines_of(trace, "probe", "strtol")));
}

TEST_F(containers, that_share_a_file_are_not_counted_twice_by_pid)
{
	const struct server servers[] = {
		start_container("one", false), start_container("one", false)
	};
	struct run *run = START_TRACE(text("-p%d,%d", servers[0].pid, servers[1].pid), PROBES);

	ask_and_stop(servers, ARRAY_SIZE(servers));
	EXPECT_STREQ("0=3 1=6", calls_of(stop_trace(run), "tail", "/values/n"));
}

TEST_F(containers, that_start_later_are_seen_from_their_first_call)
{
	struct run *run = START_TRACE(IN_GROUP, PROBES, "/app/server:main%entry argc",
				      "libc:__libc_start_main%entry");
	const struct server servers[] = {
		start_container("one", true), start_container("two", true),
		start_container("one", true), start_container("three", true),
		start_container("two", false),
	};
	struct trace trace;

	ask_and_stop(servers, ARRAY_SIZE(servers));
	trace = stop_trace(run);
	EXPECT_CONTAINS(trace.run->err, "waits for its file", "more, in /app/server-2 of process");
	EXPECT_STREQ("0=3 1=6 2=9 3=12", calls_of(trace, "tail", "/values/n"));
	EXPECT_EQ(4, length_of(lines_of(trace, "hit", "main")));
	EXPECT_EQ(3, length_of(lines_of(trace, "hit", "__libc_start_main")));
	EXPECT_EQ(3, length_of(lines_of(trace, "probe", "tail")));
}

static struct run *start_live(const char *const *words)
{
	struct run *run = start_tool(words, NULL);

	await_output(run, "Ctrl-C stops");
	return run;
}

TEST_F(containers, that_start_later_are_in_stat_and_in_a_recording)
{
	struct run *stat = start_live(WORDS("stat", "--of=n", IN_GROUP, "/app/server:tail"));
	struct run *record = start_live(WORDS("record", "--ustack", IN_GROUP, "/app/server:tail"));
	const struct server servers[] = { start_container("one", true), start_container("two", true) };
	struct trace trace;

	ask_and_stop(servers, ARRAY_SIZE(servers));
	kill(stat->pid, SIGINT);
	kill(record->pid, SIGINT);
	EXPECT_CONTAINS(finish_tool(stat)->out, "tail: 2 calls\n", "max 1, total 1");
	EXPECT_END(finish_tool(record), 0, "");
	trace = trace_of(TOOL("report", "--json"));
	EXPECT_STREQ("0=3 1=6", calls_of(trace, "tail", "/values/n"));
	EXPECT_STREQ("tail", string_at(item(lines_of(trace, "call", "tail"), 1), "/ustack/0/func"));
}

TEST_F(containers, that_are_moved_in_bring_their_files)
{
	const struct server servers[] = {
		start_container("one", true), start_container("one", false),
		start_container("two", false),
	};
	struct run *run = START_TRACE(IN_GROUP, PROBES);

	ask_server(&servers[1], 9);
	write_text(GROUP "/cgroup.procs", text("%d", servers[1].pid));
	write_text(GROUP "/cgroup.procs", text("%d", servers[2].pid));
	ask_and_stop(servers, ARRAY_SIZE(servers));
	EXPECT_STREQ("0=3 1=6 2=9", calls_of(stop_trace(run), "tail", "/values/n"));
}

static __attribute__((noipa)) long in_child(long number)
{
	return number + 1;
}

TEST_F(containers, see_a_child_that_is_born_in_the_cgroup)
{
	struct clone_args arguments = {
		.flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = open(GROUP, O_RDONLY)
	};
	struct run *run = START_TRACE(IN_GROUP, IN("services", "in_child"));
	pid_t child = (pid_t)syscall(SYS_clone3, &arguments, sizeof(arguments));

	if (!child)
		_exit(in_child(1) != 2);
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	in_child(2);
	EXPECT_STREQ("1=2", calls_of(stop_trace(run), "in_child", "/values/number"));
}

TEST_F(containers, are_not_held_for_ever_by_a_stopped_tool)
{
	struct run *run = START_TRACE(IN_GROUP, "/app/server:tail");
	struct server server;

	kill(run->pid, SIGSTOP);
	server = start_container("one", true);
	ask_server(&server, 1);
	kill(run->pid, SIGCONT);
	await_output(run, "so its first calls may be missing");
	ask_server(&server, 2);
	EXPECT_STREQ("2=9", calls_of(stop_trace(run), "tail", "/values/n"));
	stop_server(&server);
}

TEST_F(containers, that_lack_what_is_named_say_so)
{
	struct server server = start_container("one", true);
	struct run *run;
	pid_t other;

	EXPECT_END(TOOL("trace", IN_GROUP, "/app/sever:tail"), 2, "cannot open /app/sever");
	EXPECT_END(TOOL("trace", IN_GROUP, "/app/server:tial"), 2, "tail");
	shell("cp %s two/app/server", test_file("brief"));
	run = START_TRACE(IN_GROUP, "/app/server:tail");
	next_image = "two";
	other = fork();
	if (!other) {
		enter_container();
		_exit(execl("/app/server", "server", NULL));
	}
	waitpid(other, NULL, 0);
	EXPECT_CONTAINS(stop_trace(run).run->err,
			text("/app/server of process %d is not traced", other));
	stop_server(&server);
}

TEST_HARNESS_MAIN
