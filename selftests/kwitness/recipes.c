// SPDX-License-Identifier: GPL-2.0
/* Each recipe of "kwitness run", on a load with a known answer. */
#include <arpa/inet.h>
#include <poll.h>
#include <sys/mount.h>

#include "lib/stack.h"
#include "lib/test.h"

#define RUN(name, ...) trace_of(TOOL("run", name, "--json", __VA_ARGS__))
#define START_RUN(name, ...) start_trace(WORDS("run", name, "--json", ##__VA_ARGS__))
#define SHELL(script) "--", "sh", "-c", script
#define CONVERSE SUBJECT("questions", "converse")
#define PORT 7070
#define MILLISECOND 1000000

/* The lines of that type whose field at @path is @wanted. */
static json_object *lines_with(struct trace trace, const char *type, const char *path,
			       const char *wanted)
{
	json_object *lines = lines_of(trace, type, NULL), *found = json_object_new_array();

	for (size_t i = 0; i < length_of(lines); i++)
		if (has_field(item(lines, i), path) && !strcmp(string_at(item(lines, i), path), wanted))
			json_object_array_add(found, item(lines, i));
	return found;
}

static json_object *line_with(struct trace trace, const char *type, const char *path,
			      const char *wanted)
{
	json_object *found = lines_with(trace, type, path, wanted);

	if (length_of(found) != 1)
		give_up("%zu lines have %s at %s, in\n%.3000s", length_of(found), wanted, path,
			trace.run->out);
	return item(found, 0);
}

TEST(the_list_and_the_command)
{
	EXPECT_STREQ("24\n", shell("%s run | wc -l", test_file("kwitness")));
	EXPECT_STREQ("kwitness trace 'tcp_connect sk' --if 'a == '\\''b'\\''' -- x --show\n",
		     TOOL("run", "tcpconnect", "--show", "--if", "a == 'b'", "--", "x", "--show")->out);
	EXPECT_END(TOOL("run", "opensnop"), 2, "no recipe 'opensnop'", "opensnoop");
	EXPECT_END(TOOL("run", "--show", "opensnoop"), 2, "name comes first");
	EXPECT_END(TOOL("run", "biosnoop", "-p1"), 2, "cannot select tasks");
	EXPECT_END(TOOL("trace", "--optional=syscall:none", "--optional=syscall:nil"), 2, "none");
}

TEST(execsnoop)
{
	struct trace trace = RUN("execsnoop", SHELL("/nowhere 'a b' c; true"));

	EXPECT_JSON(line_with(trace, "call", "/values/filename", "/nowhere"),
		    "{'text':{'argv':['/nowhere','a b','c']},'errno':'ENOENT'}");
}

TEST(opensnoop_and_statsnoop)
{
	EXPECT_JSON(line_with(RUN("opensnoop", "--errors", SHELL("cat /nowhere /proc/uptime; true")),
			      "call", "/values/filename", "/nowhere"), "{'errno':'ENOENT'}");
	EXPECT_JSON(line_with(RUN("statsnoop", SHELL("test -e /proc/uptime")), "call",
			      "/values/filename", "/proc/uptime"), "{'retval':0}");
}

TEST(killsnoop)
{
	EXPECT_JSON(only_call(RUN("killsnoop", SHELL("kill -CONT 4194304 2>/dev/null; true")), NULL),
		    "{'values':{'pid':4194304},'text':{'sig':'SIGCONT'},'errno':'ESRCH'}");
}

TEST(syscount)
{
	struct trace trace = RUN("syscount", SUBJECT("questions", "waits"));

	EXPECT_JSON(only_line(trace, "stat", "clock_nanosleep"), "{'count':63}");
}

TEST(of_programs)
{
	struct trace trace;

	EXPECT_JSON(only_call(RUN("gethostlatency", CONVERSE), NULL),
		    "{'values':{'host':'127.0.0.9'},'retval':0}");
	trace = RUN("sslsnoop", CONVERSE);
	EXPECT_STREQ("GET /", string_at(only_call(trace, "SSL_write"), "/values/text"));
	EXPECT_STREQ("200 OK", string_at(only_call(trace, "SSL_read"), "/values/text"));
	EXPECT_STREQ("PUT /", string_at(only_call(trace, "SSL_write_ex"), "/values/text"));
	EXPECT_STREQ("body", string_at(only_call(trace, "SSL_read_ex"), "/values/text"));
	shell("cp %s bash; cp %s .", test_file("questions"), test_file("libssl.so.3"));
	setenv("PATH", text("%s:%s", get_current_dir_name(), getenv("PATH")), 1);
	EXPECT_JSON(only_call(RUN("bashreadline", "--", "bash", "converse"), NULL),
		    "{'values':{'line':'ls -l /etc'}}");
}

TEST(memleak)
{
	struct trace trace = RUN("memleak", "--sort=sum", SUBJECT("questions", "leak", "300"));
	json_object *rows = lines_of(trace, "stat", NULL);
	const char *const losers[] = { "large", "aligned", "small" };

	ASSERT_EQ(3, length_of(rows));
	EXPECT_JSON(item(rows, 0), "{'count':1,'sum':5000}");
	EXPECT_JSON(item(rows, 1), "{'count':1,'sum':700}");
	EXPECT_JSON(item(rows, 2), "{'count':5,'sum':120}");
	for (size_t i = 0; i < ARRAY_SIZE(losers); i++)
		EXPECT_MATCH(stack_names(item(rows, i), "/key"), FRAME " lose_%s leak main" FRAMES,
			     losers[i]);
}

TEST(profile)
{
	EXPECT_MATCH(TOOL("run", "profile", SUBJECT("questions", "spin"))->out,
		     "COUNT  PROBE\n *[0-9]+  99hz..comm=\"questions\".  burn < hot < spin < main.*");
}

FIXTURE(typed) {};

FIXTURE_SETUP(typed)
{
	NEEDS_KERNEL_TYPES();
	NEEDS_DISPOSABLE();
}

FIXTURE_TEARDOWN(typed)
{
}

TEST_F(typed, capable)
{
	struct trace trace = RUN("capable", SHELL("mkdir -p a; chroot a /nowhere 2>/dev/null; true"));

	EXPECT_JSON(line_with(trace, "call", "/values/cap", "CAP_SYS_CHROOT"), "{'retval':0}");
}

TEST_F(typed, oomkill)
{
	struct run *run = START_RUN("oomkill");

	shell("mkdir cg; mount -t cgroup2 none cg; echo +memory >cg/cgroup.subtree_control; "
	      "mkdir cg/small; echo 16M >cg/small/memory.max; "
	      "! (echo 0 >cg/small/cgroup.procs; exec dd if=/dev/zero of=/dev/null bs=64M count=1); "
	      "rmdir cg/small; umount cg");
	EXPECT_MATCH(string_at(only_line(stop_trace(run), "hit", NULL), "/text/victim"), "dd/[0-9]+");
}

TEST_F(typed, fileslower_and_filetop)
{
	const char *script = "dd if=/dev/zero of=data bs=1000 count=7 2>/dev/null";
	const char *path = text("%s/data", get_current_dir_name());

	EXPECT_EQ(7, length_of(lines_with(RUN("fileslower", "--slower=0", SHELL(script)), "call",
					  "/values/file", path)));
	EXPECT_EQ(0, length_of(lines_with(RUN("fileslower", "--slower=0", SHELL(script)), "call",
					  "/values/file", "/dev/zero")));
	EXPECT_JSON(line_with(RUN("filetop", SHELL(script)), "stat", "/key/1", path),
		    "{'probe':'vfs_write','key':['dd','%s'],'count':7,'sum':7000}", path);
}

TEST_F(typed, runqlat_and_offcputime)
{
	struct trace trace = RUN("runqlat", "--by=comm", SUBJECT("questions", "waits"));
	json_object *row = only_line(trace, "stat", NULL);

	EXPECT_STREQ("questions", string_at(row, "/key"));
	EXPECT_GE(number_at(row, "/count"), 50);
	trace = RUN("offcputime", "--sort=sum", SUBJECT("questions", "waits"));
	row = item(lines_of(trace, "stat", NULL), 0);
	EXPECT_GE(number_at(row, "/sum"), 1700 * MILLISECOND);
	EXPECT_MATCH(stack_names(row, "/key/1"), FRAMES " await_lock waits main" FRAMES);
	EXPECT_MATCH(stack_names(row, "/key/2"), " __schedule schedule" FRAMES);
}

static int must(int result, const char *what)
{
	if (result < 0)
		give_up("%s: %m", what);
	return result;
}

static struct sockaddr_in address = { .sin_family = AF_INET };

static int listen_here(int backlog)
{
	int server;

	enter_own_network();
	address.sin_port = htons(PORT);
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	server = must(socket(AF_INET, SOCK_STREAM, 0), "socket");
	must(bind(server, (struct sockaddr *)&address, sizeof(address)), "bind");
	must(listen(server, backlog), "listen");
	return server;
}

static int connect_here(int flags)
{
	int client = must(socket(AF_INET, SOCK_STREAM | flags, 0), "socket");

	if (connect(client, (struct sockaddr *)&address, sizeof(address)) && errno != EINPROGRESS)
		give_up("connect: %m");
	return client;
}

TEST_F(typed, tcpconnect_tcpaccept_and_tcplife)
{
	struct run *runs[] = { START_RUN("tcpconnect"), START_RUN("tcpaccept"), START_RUN("tcplife") };
	int server = listen_here(1), client = connect_here(0), served = accept(server, NULL, NULL);
	char bytes[100] = {};
	struct trace life;
	json_object *span;

	ASSERT_EQ(sizeof(bytes), write(client, bytes, sizeof(bytes)));
	ASSERT_EQ(sizeof(bytes), read(served, bytes, sizeof(bytes)));
	usleep(300000);
	close(client);
	close(served);
	usleep(100000);
	EXPECT_MATCH(string_at(only_call(stop_trace(runs[0]), NULL), "/text/sk"),
		     "127.0.0.1:[0-9]+->127.0.0.1:%d", PORT);
	EXPECT_MATCH(string_at(only_call(stop_trace(runs[1]), NULL), "/text/$retval"),
		     "127.0.0.1:%d->127.0.0.1:[0-9]+", PORT);
	life = stop_trace(runs[2]);
	EXPECT_EQ(2, length_of(lines_of(life, "call", NULL)));
	/* TCP counts the end of the stream as a byte. */
	span = line_with(life, "call", "/values/received", "101");
	EXPECT_MATCH(string_at(span, "/text/key"), "127.0.0.1:%d->.*", PORT);
	EXPECT_GE(number_at(span, "/duration_ns"), 300 * MILLISECOND);
}

/* A listener whose queue is full drops the next request, which is sent again after a second. */
TEST_F(typed, tcpretrans)
{
	struct run *run = START_RUN("tcpretrans");

	listen_here(0);
	connect_here(0);
	connect_here(SOCK_NONBLOCK);
	await_output(run, "\"hit\"");
	EXPECT_MATCH(string_at(item(lines_of(stop_trace(run), "hit", NULL), 0), "/text/sk"),
		     "127.0.0.1:[0-9]+->127.0.0.1:%d", PORT);
}

FIXTURE(disk) {
	const char *name;
};

FIXTURE_SETUP(disk)
{
	NEEDS_KERNEL_TYPES();
	NEEDS_DISPOSABLE();
	SKIP_UNLESS(!strcmp("0\n", shell("modprobe loop && modprobe ext4; echo $?")),
		    "this kernel lacks loop devices or ext4");
	shell("modprobe crc32c_generic || true; truncate -s 8M image; mke2fs -F image >/dev/null");
	use_live_symbols();
	self->name = text("%s", basename(shell("losetup -f | tr -d '\\n'")));
	shell("losetup /dev/%s image", self->name);
}

FIXTURE_TEARDOWN(disk)
{
	if (self->name)
		shell("umount mounted 2>/dev/null || true; losetup -d /dev/%s", self->name);
}

TEST_F(disk, biolatency_and_biosnoop)
{
	const char *script = text("dd if=/dev/%s of=/dev/null bs=8k skip=3 count=5 iflag=direct",
				  self->name);
	json_object *requests = lines_of(RUN("biosnoop", SHELL(script)), "call", NULL);

	ASSERT_EQ(5, length_of(requests));
	EXPECT_JSON(item(requests, 4), "{'values':{'disk':'%s','op':'REQ_OP_READ','sector':112,"
		    "'bytes':8192,'error':0}}", self->name);
	EXPECT_JSON(only_line(RUN("biolatency", SHELL(script)), "stat", NULL),
		    "{'key':'%s','count':5}", self->name);
}

TEST_F(disk, ext4slower_and_ext4dist)
{
	const char *script = "dd if=/dev/zero of=mounted/data bs=4k count=3 conv=fsync 2>/dev/null";
	struct trace trace;

	shell("mkdir mounted; mount -t ext4 /dev/%s mounted", self->name);
	trace = RUN("ext4slower", "--slower=0", SHELL(script));
	EXPECT_JSON(line_with(trace, "call", "/values/offset", "8192"),
		    "{'probe':'ext4_file_write_iter','values':{'file':'%s/mounted/data'},"
		    "'retval':4096}", get_current_dir_name());
	trace = RUN("ext4dist", SHELL(script));
	EXPECT_JSON(only_line(trace, "stat", "ext4_file_write_iter"), "{'count':3}");
	EXPECT_JSON(only_line(trace, "stat", "ext4_sync_file"), "{'count':1}");
}

TEST_HARNESS_MAIN
