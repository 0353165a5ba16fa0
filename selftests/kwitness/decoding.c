// SPDX-License-Identifier: GPL-2.0
/* Values as people write them: in text, in JSON, in conditions, as keys and in recordings. */
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <time.h>

#include "lib/test.h"

#define EVERYCALL "--", "sh", "-c", \
	text("mkdir $$; cd $$; exec %s", test_file("everycall"))

static json_object *last_call(struct trace trace, const char *probe)
{
	json_object *calls = lines_of(trace, "call", probe);

	return item(calls, length_of(calls) - 1);
}

TEST(kernel_types)
{
	struct run *run = START_TRACE(FIXTURE_TYPES, "kwf_notations $params *packet "
		"raw=port:raw plus=port+1 hex=port:x16 a=port:be16 b=$arg2:ipv4 "
		"c=packet->target:ipv6 d=&packet->saddr:ipv4 e=(u16)packet->header.dest "
		"f=*packet:raw g=(__be16)port");
	json_object *call;

	run_scenario("notations", 0, 0);
	call = only_call(stop_trace(run), "kwf_notations");
	EXPECT_JSON(call, "{'values':{'port':8080,'daddr':2130706433,'cookie':4294967298,"
		    "'device':271651184,'mode':17389,'*packet':{'header':{'source':53},'mode':420},"
		    "'raw':36895,'plus':8081,'hex':'0x1f90','a':8080,'b':'127.0.0.1',"
		    "'c':'2001:db8::1','d':'192.168.0.1','e':8080,'g':8080,"
		    "'f':{'header':{'dest':36895}}}}");
	EXPECT_JSON(call, "{'text':{'daddr':'127.0.0.1','device':'259:70000',"
		    "'mode':'S_IFDIR|S_ISVTX|0755','*packet':{'header':{'dest':8080},"
		    "'saddr':'192.168.0.1','target':'2001:db8::1','mode':'0644'}}}");
	EXPECT_EQ(4, json_object_object_length(field(call, "/text")));
}

/* Each must hold for the scenario's one call: in the module, and in a recording of it. */
static void expect_all(struct __test_metadata *_metadata, const char *probe, const char *scenario,
		       long number, const char *const *conditions)
{
	struct run *run = start_tool(WORDS("record", "-o", "all.data", FIXTURE_TYPES, probe), NULL);
	const char *all = "1";
	struct run *live;

	await_output(run, "tracing");
	for (const char *const *condition = conditions; *condition; condition++)
		all = text("%s && (%s)", all, *condition);
	live = START_TRACE(FIXTURE_TYPES, text("%s if %s", probe, all));
	run_scenario(scenario, number, 0);
	EXPECT_EQ(1, length_of(lines_of(stop_trace(live), "call", NULL)));
	kill(run->pid, SIGINT);
	EXPECT_END(finish_tool(run), 0, "1 delivered");
	for (const char *const *condition = conditions; *condition; condition++) {
		EXPECT_END(TOOL("report", "--if", *condition, "all.data"), 0, "1 delivered");
		EXPECT_END(TOOL("report", "--if", text("!(%s)", *condition), "all.data"), 0,
			   "1 filtered");
	}
}

TEST(conditions_on_numbers)
{
	expect_all(_metadata, "kwf_notations $params *packet", "notations", 0, WORDS(
		"port == 8080 && port:raw == 36895 && port > 256 && packet->header.source == 53",
		"daddr == '127.0.0.1' && daddr:ipv4 != '127.0.0.2' && daddr >> 24 == 127",
		"(daddr & ~0xff):ipv4 == '127.0.0.0' && ((u32)daddr):ipv4 ~ '127.*'",
		"daddr:ipv4 ~ '127.*.1' && !(packet->saddr ~ '10.*')",
		"packet->target == '2001:0db8::0:1' && packet->target:ipv6 ~ '2001:db8:*'",
		"(mode & S_IFMT) == S_IFDIR && mode:flags(S_) == 'S_IFDIR | S_ISVTX | 0755'",
		"(port - 8065):signal == 'SIGTERM' && (port - 8078):errno == ENOENT",
		"(8078 - port):errno == ENOENT && (8078 - port):errno != 'EPERM'",
		"$tid == $pid && $comm ~ 'd?cod*' && AF_INET6 == 10 && TCP_CLOSE == 7"));
}

TEST(conditions_on_paths)
{
	write_text("caf\xc3\xa9*.conf", "");
	expect_all(_metadata, "kwf_file file", "file", open("caf\xc3\xa9*.conf", O_RDONLY), WORDS(
		"file:path ~ '/tmp/*' && file:path ~ '*/caf?*.conf' && file:path ~ '*\\\\*.c??f'",
		"!(file:path ~ '/tmp') && !(file:path ~ '*.con') && !(file:path ~ '')",
		"file:path != '/tmp/*'",
		text("file:path == '%s/caf\xc3\xa9*.conf'", get_current_dir_name())));
}

TEST(a_pattern_that_needs_what_was_cut_decides_nothing)
{
	struct run *run = START_TRACE("--comm=decoding", "syscall:chdir if filename ~ '*x'",
				      "syscall:chroot if filename ~ '000*'");
	struct trace trace;

	for (int length = 1000; length <= 1100; length += 100) {
		EXPECT_NE(0, chdir(text("%0*dx", length, 0)));
		EXPECT_NE(0, chroot(text("%0*dx", length, 0)));
	}
	EXPECT_NE(0, syscall(SYS_chdir, NULL));
	trace = stop_trace(run);
	EXPECT_JSON(summary_of(trace, "chdir"),
		    "{'delivered':1,'filtered':1,'lost':{'unreadable':1}}");
	EXPECT_JSON(summary_of(trace, "chroot"), "{'delivered':2}");
}

TEST(json_keeps_its_numbers)
{
	struct trace trace;

	enter_own_network();
	trace = TRACE("syscall:openat if flags & O_TRUNC", "syscall:openat $params:raw if dfd > 0",
		      "syscall:readv", "syscall:writev", "syscall:recvmsg", "syscall:execve",
		      "syscall:accept4", "syscall:mount", "syscall:wait4", "syscall:ppoll",
		      "syscall:close", "syscall:kill sig:signal e=$retval:errno f=sig:flags(PROT_)",
		      EVERYCALL);
	EXPECT_JSON(item(lines_of(trace, "call", "openat"), 0),
		    "{'values':{'dfd':-100,'filename':'file','mode':416},'text':{'dfd':'AT_FDCWD',"
		    "'flags':'O_RDWR|O_CREAT|O_TRUNC|O_DSYNC','mode':'0640'}}");
	EXPECT_CONTAINS(string_at(item(lines_of(trace, "call", "openat"), 0), "/text/$retval"),
			"/file");
	EXPECT_EQ(2, length_of(lines_of(trace, "call", "openat")));
	EXPECT_FALSE(has_field(last_call(trace, "openat"), "/text"));
	EXPECT_JSON(last_call(trace, "writev"), "{'text':{'vec':'one two'}}");
	EXPECT_JSON(last_call(trace, "readv"), "{'text':{'vec':'oone twoone '}}");
	EXPECT_JSON(last_call(trace, "recvmsg"),
		    "{'text':{'msg':{'msg_name':null,'msg_iov':'message','msg_controllen':0}}}");
	EXPECT_JSON(last_call(trace, "execve"), "{'text':{'argv':['missing','two words','']}}");
	EXPECT_CONTAINS(string_at(last_call(trace, "accept4"), "/text/$retval"),
			text("127.0.0.1:8080->%s",
			     string_at(last_call(trace, "accept4"), "/text/upeer_sockaddr")));
	EXPECT_JSON(last_call(trace, "mount"), "{'text':{'dev_name':'none','type':'tmpfs',"
		    "'flags':'MS_NOSUID|MS_NODEV','data':'size=1m'}}");
	EXPECT_JSON(last_call(trace, "wait4"), "{'text':{'stat_addr':'exit 3'}}");
	EXPECT_JSON(field(last_call(trace, "ppoll"), "/text/ufds/1"),
		    "{'events':'POLLOUT|POLLRDHUP','revents':'POLLOUT'}");
	EXPECT_JSON(last_call(trace, "close"), "{'text':{'fd':" UNAVAILABLE "},'errno':'EBADF'}");
	EXPECT_JSON(last_call(trace, "kill"),
		    "{'values':{'sig':'SIGUSR1','e':'0','f':'PROT_WRITE|0x8'}}");
}

TEST(a_recording_reads_as_the_trace_did)
{
	enter_own_network();
	EXPECT_END(TOOL("record", "syscall:openat", "syscall:execve", "syscall:bind",
			"syscall:mmap", "syscall:read", EVERYCALL), 0, "0 lost");
	EXPECT_CONTAINS(TOOL("report")->out,
			"(dfd=AT_FDCWD, filename=\"file\", flags=O_RDWR|O_CREAT|O_TRUNC|O_DSYNC, "
			"mode=0640) = ", "</tmp/", "/file>, buf=\"Jell\", count=4) = 4 <",
			"flags=MAP_PRIVATE|MAP_ANONYMOUS|MAP_NORESERVE, fd=-1, off", "=0x0) = 0x",
			"argv=[\"missing\", \"two words\", \"\"], envp=0x0) = -2 ENOENT",
			"umyaddr=127.0.0.1:8080, addrlen=16");
	EXPECT_END(TOOL("report", "--if", "argv:strings ~ 'missing two*'"), 0, " 1 delivered");
	EXPECT_END(TOOL("report", "--if", "umyaddr:sockaddr ~ '*:8080'"), 0, " 1 delivered");
	EXPECT_END(TOOL("report", "--if", "dfd == AT_FDCWD && $retval:fd ~ '*/file'"), 0,
		   " 1 delivered");
	EXPECT_END(TOOL("report", "--if", "mode:fd == 'x'"), 2, "was not recorded");
}

/* Each must pass just one call, live and in a recording. */
TEST(a_condition_sees_what_is_shown)
{
	static const char *const cases[][2] = {
		{ "read", "buf == 'Jell'" }, { "readv", "vec ~ 'oone*'" },
		{ "sendto", "buff == 'ping'" }, { "recvfrom", "ubuf ~ 'p*g'" },
		{ "accept4", "upeer_sockaddr:sockaddr ~ '127.0.0.1:*'" },
		{ "mount", "type == 'tmpfs'" }, { "mmap", "fd < 0 && fd == -1 && !prot" },
		{ "faccessat2", "ENOENT == $retval:errno" },
		{ "execve", "-ENOENT == $retval:errno" },
	};
	const char *live[2 * ARRAY_SIZE(cases)] = { "trace", "--json" };
	const char *recorded[2 * ARRAY_SIZE(cases)] = { "record" };
	const char *const *command = WORDS(EVERYCALL);
	struct trace trace;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		live[2 + i] = text("syscall:%s if %s", cases[i][0], cases[i][1]);
		recorded[1 + i] = text("syscall:%s", cases[i][0]);
	}
	for (size_t i = 0; command[i]; i++)
		live[2 + ARRAY_SIZE(cases) + i] = recorded[1 + ARRAY_SIZE(cases) + i] = command[i];
	enter_own_network();
	trace = trace_of(finish_tool(start_tool(live, NULL)));
	enter_own_network();
	EXPECT_END(finish_tool(start_tool(recorded, NULL)), 0, "0 lost");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct trace later = trace_of(TOOL("report", "--json", "--if", cases[i][1]));

		EXPECT_EQ(1, length_of(lines_of(trace, "call", cases[i][0])))
			TH_LOG("%s", cases[i][1]);
		EXPECT_EQ(1, length_of(lines_of(later, "call", cases[i][0])))
			TH_LOG("report: %s", cases[i][1]);
	}
	/* With MSG_TRUNC, nobody knows what it has stored. */
	EXPECT_JSON(summary_of(trace, "recvfrom"), "{'lost':{'unreadable':1}}");
}

TEST(the_c_librarys_wrappers_read_as_their_system_calls)
{
	struct trace trace;

	enter_own_network();
	trace = TRACE(IN("everycall", "open"), IN("everycall", "read"), IN("everycall", "close"),
		      IN("everycall", "execve"), IN("everycall", "writev"), EVERYCALL);
	EXPECT_CONTAINS(json_object_to_json_string(field(last_call(trace, "execve"), "/text")),
			"[ \"missing\", \"two words\", \"\" ]");
	EXPECT_CONTAINS(json_object_to_json_string(field(last_call(trace, "writev"), "/text")),
			"\"one two\"");
	EXPECT_END(TOOL("stat", "--by=$retval:errno", IN("everycall", "open")), 2, "@exit(errno)");
	EXPECT_CONTAINS(json_object_to_json_string(field(last_call(trace, "open"), "/text")),
			"O_RDWR|O_CREAT|O_TRUNC|O_DSYNC", "/file");
	EXPECT_CONTAINS(json_object_to_json_string(field(last_call(trace, "read"), "/text")),
			"\"Jell\"", "/file");
	EXPECT_JSON(last_call(trace, "close"), "{'text':{'fd':" UNAVAILABLE "},'errno':'EBADF'}");
}

TEST(keys)
{
	const char *script = "cat /etc/hostname /etc/hostname /etc/missing; exec /bin/true a b";
	struct trace trace = STAT("--by=flags,$retval:errno",
				  "syscall:openat if filename ~ '/etc/*'",
				  "--", "sh", "-c",
				  text("exec >/dev/null 2>&1; %s", script));
	json_object *rows = lines_of(trace, "stat", NULL);

	ASSERT_EQ(2, length_of(rows));
	EXPECT_JSON(item(rows, 0), "{'text':{'flags':'O_RDONLY'},'count':2}");
	EXPECT_GE(atoi(string_at(item(rows, 0), "/key/1")), 3);
	EXPECT_JSON(item(rows, 1), "{'key':[0,'ENOENT'],'count':1}");
	EXPECT_CONTAINS(TOOL("stat", "--format=prometheus", "--by=argv:strings",
			     "syscall:execve if argv:strings == '/bin/true a b'", "--", "sh", "-c",
			     script)->out,
			"argv=\"[\\\"/bin/true\\\", \\\"a\\\", \\\"b\\\"]\"} 1\n");
}

static char *untouched_page(void)
{
	return mmap(NULL, getpagesize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

TEST(arguments_that_are_not_in_memory_are_marked)
{
	char *some[] = { text("first"), untouched_page(), text("%03000d", 0), text("cut"), NULL };
	struct run *run = START_TRACE("--comm=decoding", "syscall:execve");
	json_object *calls;

	execve("missing", some, NULL);
	syscall(SYS_execve, "missing", untouched_page(), NULL);
	calls = lines_of(stop_trace(run), "call", NULL);
	ASSERT_EQ(2, length_of(calls));
	ASSERT_EQ(3, length_of(field(item(calls, 0), "/text/argv")));
	EXPECT_STREQ("first", string_at(item(calls, 0), "/text/argv/0"));
	EXPECT_JSON(field(item(calls, 0), "/text/argv/1"), FAULT);
	EXPECT_JSON(item(calls, 0), "{'truncated':['argv']}");
	EXPECT_JSON(item(calls, 1), "{'text':{'argv':" FAULT "}}");
}

static void become_someone(void)
{
	write_text("groups/outer/in ner/cgroup.procs", "0");
	move_to_cpu(1);
	if (setresgid(1234, 0, 0) || setresuid(4321, 0, 0))
		give_up("cannot change ids: %m");
}

TEST(the_current_task)
{
	const char *facts = "$tid $ppid $uid $gid $cpu $cgroup $now";
	struct run *run;
	struct trace trace;
	uint64_t before;
	pid_t child;

	NEEDS_DISPOSABLE();
	shell("mkdir groups");
	hide_folder("groups");
	ASSERT_EQ(0, mount("none", "groups", "cgroup2", 0, NULL));
	shell("mkdir -p 'groups/outer/in ner'");
	run = START_TRACE("--if=$cgroup ~ '/outer/*' && $uid == 4321",
			  text("syscall:getppid %s", facts),
			  text("%s %s $task", IN("everyday", "scale"), facts));
	before = now_ns();
	child = fork();
	if (!child) {
		become_someone();
		getppid();
		freopen("/dev/null", "w", stdout);
		execl(test_file("everyday"), "everyday", NULL);
	}
	waitpid(child, NULL, 0);
	trace = stop_trace(run);
	for (int i = 0; i < 2; i++) {
		json_object *call = last_call(trace, i ? "scale" : "getppid");

		EXPECT_JSON(call, "{'values':{'$tid':%d,'$ppid':%d,'$uid':4321,'$gid':1234,"
			    "'$cpu':1,'$cgroup':'/outer/in ner'}}", child, getpid());
		EXPECT_GT(number_at(call, "/values/$now"), before);
		EXPECT_LT(number_at(call, "/values/$now"), now_ns());
	}
	if (exists(KERNEL_BTF))
		EXPECT_JSON(last_call(trace, "scale"), "{'text':{'$task':'everyday/%d'}}", child);
	shell("rmdir 'groups/outer/in ner' groups/outer");
}

TEST(the_kernels_enumerators)
{
	struct trace trace;

	NEEDS_KERNEL_TYPES();
	trace = TRACE("syscall:exit_group a=PIDTYPE_SID b=1<<NET_RX_SOFTIRQ if ZONE_NORMAL < 9",
		      "--", "true");
	EXPECT_JSON(only_line(trace, "hit", "exit_group"), "{'values':{'a':3,'b':8}}");
}

TEST(times_of_day)
{
	time_t before = time(NULL), then;
	char wanted[sizeof("23:59:59.")];
	struct trace trace;

	setenv("TZ", "XYZ-5:30", 1);
	tzset();
	EXPECT_END(TOOL("record", "syscall:exit_group", "--", "true"), 0, "1 delivered");
	trace = trace_of(TOOL("report", "--json"));
	then = atoll(string_at(only_line(trace, "header", NULL), "/start_realtime_ns"));
	then = (then + (time_t)number_at(only_line(trace, "hit", NULL), "/time_ns")) / 1000000000;
	EXPECT_GE(then, before);
	EXPECT_LE(then, time(NULL) + 1);
	strftime(wanted, sizeof(wanted), "%H:%M:%S.", localtime(&then));
	EXPECT_EQ(0, strncmp(wanted, TOOL("report", "--clock=wall")->out, strlen(wanted)));
	EXPECT_EQ(':', TOOL("trace", "--clock=wall", "syscall:exit_group", "--", "true")->out[2]);
}

TEST_HARNESS_MAIN
