// SPDX-License-Identifier: GPL-2.0
/* The paths of files and descriptors, and the two ends of sockets. */
#include <arpa/inet.h>
#include <limits.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "lib/files.h"
#include "lib/test.h"

#define PATHS "kwf_file a=file:path b=whole:path c=path:path d=*file:path"
/* Nothing else here calls it, and it takes any descriptor. */
#define MARK(descriptor) syscall(SYS_flock, descriptor, 0)
#define MARKS "syscall:flock fd:fd"

static const char *as_in_proc(int descriptor)
{
	char *path = calloc(PATH_MAX, 1);

	if (readlink(text("/proc/self/fd/%d", descriptor), path, PATH_MAX - 1) < 0)
		give_up("descriptor %d has no path: %m", descriptor);
	return path;
}

static int create(const char *path)
{
	shell("mkdir -p \"$(dirname '%s')\"", path);
	return open(path, O_RDWR | O_CREAT, 0600);
}

static int deleted(const char *path)
{
	int descriptor = create(path);

	unlink(path);
	return descriptor;
}

static int through_mounts(void)
{
	int descriptor;

	shell("mkdir -p outer/inner bound");
	hide_folder("outer/inner");
	descriptor = create("outer/inner/deep/er/file");
	close(descriptor);
	replace_file("bound", "outer/inner/deep");
	return open("bound/er/file", O_RDONLY);
}

static int one_end_of_a_pipe(void)
{
	int ends[2];

	return pipe(ends) ? -1 : ends[0];
}

TEST(every_kind_of_file_is_as_in_proc)
{
	const int files[] = {
		open("/", O_PATH), create("a"), create("1/22/333/a name of 16 byte/and 8 in"),
		through_mounts(), open("bound", O_PATH), deleted("gone/for good"),
		one_end_of_a_pipe(), eventfd(0, 0), memfd_create("memory", 0),
		open("/proc/self/ns/net", O_RDONLY), (int)syscall(SYS_pidfd_open, getpid(), 0),
		socket(AF_NETLINK, SOCK_RAW, 0), open("/proc/version", O_RDONLY),
	};
	struct run *run = START_TRACE(FIXTURE_TYPES, PATHS, MARKS);
	struct trace trace;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		ASSERT_EQ(0, run_scenario("file", files[i], i % 2));
		MARK(files[i]);
	}
	trace = stop_trace(run);
	ASSERT_EQ(ARRAY_SIZE(files), length_of(lines_of(trace, "call", "kwf_file")));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		json_object *call = item(lines_of(trace, "call", "kwf_file"), i);

		EXPECT_JSON(call, "{'values':{'a':'%1$s','b':'%1$s','c':'%1$s','d':'%1$s'}}",
			    as_in_proc(files[i]));
		EXPECT_EQ(i % 2, has_field(call, "/context"));
		EXPECT_JSON(item(lines_of(trace, "call", "flock"), i), "{'values':{'fd':'%s'}}",
			    as_in_proc(files[i]));
	}
}

TEST(a_container_sees_its_own)
{
	int outside = create("outside"), inside = create("root/etc/inside");
	const char *wanted[] = { "/etc/inside", "/", "/etc", as_in_proc(outside) };
	struct run *run = START_TRACE(MARKS);
	json_object *calls;

	if (!fork()) {
		if (chroot("root") || chdir("/etc"))
			_exit(1);
		MARK(inside);
		MARK(open("/", O_PATH));
		MARK(AT_FDCWD);
		MARK(outside);
		MARK(1000);
		_exit(0);
	}
	wait(NULL);
	calls = lines_of(stop_trace(run), "call", NULL);
	ASSERT_EQ(ARRAY_SIZE(wanted) + 1, length_of(calls));
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		EXPECT_STREQ(wanted[i], string_at(item(calls, i), "/values/fd"));
	EXPECT_JSON(item(calls, ARRAY_SIZE(wanted)), "{'values':{'fd':" UNAVAILABLE "}}");
}

TEST(a_long_path_keeps_its_start)
{
	struct run *run = START_TRACE("--string-size=64", MARKS);
	int files[40], here = open(".", O_PATH);
	json_object *calls;

	/* From 5 bytes of room to spare up to 33 too few; and then one that is too deep. */
	for (size_t i = 0; i + 1 < ARRAY_SIZE(files); i++) {
		int length = (int)(58 + i - strlen(as_in_proc(here)) - strlen("/b/"));

		files[i] = create(text("b/%0*d/f", length - 1, 7));
		MARK(files[i]);
	}
	for (int depth = 0; depth < 300; depth++)
		ASSERT_EQ(0, mkdir("d", 0700) || chdir("d"));
	MARK(AT_FDCWD);
	ASSERT_EQ(0, fchdir(here));
	calls = lines_of(stop_trace(run), "call", "flock");
	ASSERT_EQ(ARRAY_SIZE(files), length_of(calls));
	for (size_t i = 0; i + 1 < ARRAY_SIZE(files); i++) {
		EXPECT_JSON(item(calls, i), "{'values':{'fd':'%.64s'}}", as_in_proc(files[i]));
		EXPECT_EQ(strlen(as_in_proc(files[i])) > 64,
			  has_field(item(calls, i), "/truncated"));
	}
	EXPECT_JSON(item(calls, ARRAY_SIZE(files) - 1), "{'values':{'fd':" UNAVAILABLE "}}");
}

/* The file is only ever at the two paths, though a walk between the renames could mix them. */
static void keep_renaming(void)
{
	move_to_cpu(1);
	for (;;) {
		rename("one/short", "two/a name that is too long to lie in its dentry itself");
		rename("one", "one, while empty");
		rename("one, while empty", "one");
		rename("two/a name that is too long to lie in its dentry itself", "one/short");
	}
}

TEST(a_rename_never_gives_a_path_that_was_not)
{
	int file = create("one/short/file"), calm = create("two/calm");
	struct run *run = start_trace(WORDS("stat", "--json", "--by=fd:fd", "syscall:flock"));
	const char *here = as_in_proc(open(".", O_PATH));
	pid_t renamer = fork();
	json_object *rows;
	size_t nr_known = 0;

	if (!renamer)
		keep_renaming();
	move_to_cpu(0);
	for (int i = 0; i < 30000; i++) {
		MARK(file);
		MARK(calm);
	}
	kill(renamer, SIGKILL);
	rows = lines_of(stop_trace(run), "stat", NULL);
	for (size_t i = 0; i < length_of(rows); i++) {
		const char *key = string_at(item(rows, i), "/key");

		if (strstr(key, "unavailable"))
			continue;
		ASSERT_EQ(0, strncmp(key, here, strlen(here)));
		EXPECT_CONTAINS("|/two/calm|/one/short/file|/two/a name that is too long to lie in "
				"its dentry itself/file|", text("|%s|", key + strlen(here)));
		/* Renames elsewhere cost it nothing. */
		if (strstr(key, "calm"))
			EXPECT_EQ(30000, number_at(item(rows, i), "/count"));
		nr_known++;
	}
	EXPECT_EQ(3, nr_known);
}

/* The walk cannot wait for the rename that it is a part of. */
TEST(inside_a_rename)
{
	json_object *calls;
	struct run *run;

	NEEDS_KERNEL_TYPES();
	close(create("old"));
	run = START_TRACE("--comm=paths", "__d_rehash $task->fs->pwd:path");
	ASSERT_EQ(0, rename("old", "new"));
	calls = lines_of(stop_trace(run), "call", NULL);
	ASSERT_GE(length_of(calls), 2);
	for (size_t i = 0; i < length_of(calls); i++)
		EXPECT_JSON(item(calls, i), "{'values':{'$task->fs->pwd':'%s'}}",
			    as_in_proc(open(".", O_PATH)));
}

TEST(what_is_no_file_is_marked)
{
	const uint64_t wild[] = { 0, 0, 0, 8, (uintptr_t)&wild, 0xdead000000000100, -4096ULL - 8 };
	struct run *run = START_TRACE(FIXTURE_TYPES, "kwf_file file whole:path path sock task");
	json_object *calls;

	for (size_t i = 0; i < ARRAY_SIZE(wild); i++)
		ASSERT_EQ(0, run_scenario("no_file", i, wild[i]));
	calls = lines_of(stop_trace(run), "call", NULL);
	ASSERT_EQ(ARRAY_SIZE(wild), length_of(calls));
	for (size_t i = 0; i < ARRAY_SIZE(wild); i++) {
		EXPECT_TRUE(has_field(item(calls, i), "/values/whole/$error"));
		EXPECT_TRUE(has_field(item(calls, i), "/text/file/$error"));
		EXPECT_TRUE(has_field(item(calls, i), "/text/path/$error"));
		EXPECT_EQ(!!wild[i], has_field(item(calls, i), "/text/sock/$error"));
	}
}

static int connected(int family, const void *address, socklen_t size, int *listener)
{
	int client = socket(family, SOCK_STREAM, 0);

	*listener = socket(family, SOCK_STREAM, 0);
	if (bind(*listener, address, size) || listen(*listener, 1) ||
	    connect(client, address, size))
		give_up("cannot connect in family %d: %m", family);
	return client;
}

static int port_of(int descriptor)
{
	struct sockaddr_in6 own;

	getsockname(descriptor, (void *)&own, &(socklen_t) { sizeof(own) });
	return ntohs(own.sin6_port);
}

TEST(sockets)
{
	struct sockaddr_in v4 = { AF_INET, htons(8080), .sin_addr = { htonl(0x7f000002) } };
	struct sockaddr_in6 v6 = { AF_INET6, htons(443), .sin6_addr = IN6ADDR_LOOPBACK_INIT };
	struct sockaddr_un named = { AF_UNIX, "a.sock" }, abstract = { AF_UNIX, "\0hid\0den" };
	struct run *run = START_TRACE(FIXTURE_TYPES, "kwf_file sock task", "syscall:connect");
	const char *addresses[] = { "127.0.0.2:8080", "[::1]:443", "a.sock", "@hid\\u0000de" };
	int listeners[4], clients[4];
	struct trace trace;

	enter_own_network();
	clients[0] = connected(AF_INET, &v4, sizeof(v4), &listeners[0]);
	clients[1] = connected(AF_INET6, &v6, sizeof(v6), &listeners[1]);
	clients[2] = connected(AF_UNIX, &named, sizeof(named), &listeners[2]);
	clients[3] = connected(AF_UNIX, &abstract, sizeof(sa_family_t) + 7, &listeners[3]);
	for (size_t i = 0; i < ARRAY_SIZE(clients); i++)
		ASSERT_EQ(0, run_scenario("file", clients[i], 0));
	ASSERT_EQ(0, run_scenario("file", listeners[0], 0));
	trace = stop_trace(run);
	for (size_t i = 0; i < ARRAY_SIZE(clients); i++) {
		const char *own = i >= 2 ? as_in_proc(clients[i]) :
				  text("%s:%d", i ? "[::1]" : "127.0.0.1", port_of(clients[i]));

		EXPECT_JSON(item(lines_of(trace, "call", "connect"), i),
			    "{'text':{'uservaddr':'%s'}}", addresses[i]);
		EXPECT_JSON(item(lines_of(trace, "call", "kwf_file"), i),
			    "{'text':{'sock':'%s->%s','task':'paths/%d'}}", own, addresses[i],
			    getpid());
	}
	EXPECT_JSON(item(lines_of(trace, "call", "kwf_file"), 4),
		    "{'text':{'sock':'127.0.0.2:8080'}}");
}

TEST(ipv6_is_written_as_inet_ntop_does)
{
	struct run *run = START_TRACE("syscall:connect uservaddr:sockaddr");
	struct sockaddr_in6 addresses[257];
	char wanted[INET6_ADDRSTRLEN];
	json_object *calls;

	/* Each way for groups to be zero; and an IPv4 address, on an interface. */
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		addresses[i] = (struct sockaddr_in6) {
			AF_INET6, htons(1), .sin6_scope_id = i / 256
		};
		for (int group = 0; group < 8; group++)
			addresses[i].sin6_addr.s6_addr16[group] =
				htons((i >> group & 1) * i << group);
		if (i == 256)
			inet_pton(AF_INET6, "::ffff:10.0.0.255", &addresses[i].sin6_addr);
		EXPECT_ERRNO(EBADF, connect(-1, (void *)&addresses[i], sizeof(addresses[i])));
	}
	calls = lines_of(stop_trace(run), "call", NULL);
	ASSERT_EQ(ARRAY_SIZE(addresses), length_of(calls));
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
		EXPECT_JSON(item(calls, i), "{'values':{'uservaddr':'[%s%s]:1'}}",
			    inet_ntop(AF_INET6, &addresses[i].sin6_addr, wanted, sizeof(wanted)),
			    i == 256 ? "%1" : "");
}

TEST(names_in_debugfs)
{
	int file = create("folder/a name");

	reset_ours();
	add_probe("p:named kwfixture:kwf_file a=$arg1:%%pD b=+8($arg4):%%pd c=\\39:char");
	ASSERT_EQ(0, run_scenario("file", file, 0));
	EXPECT_STREQ("a=\"a name\" b=\"a name\" c='\\''\n", our_values("named"));
	EXPECT_EQ(EINVAL, append_to(OURS "probes", "p kwf_file $arg1:%pd[2]\n"));
	reset_ours();
}

TEST_HARNESS_MAIN
