// SPDX-License-Identifier: GPL-2.0
/* The files in debugfs, and what they do beyond tracefs. */
#include <float.h>
#include <math.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "fixture/request.h"
#include "lib/device.h"
#include "lib/files.h"
#include "lib/server.h"
#include "lib/stack.h"
#include "lib/test.h"

FIXTURE(files) {};

FIXTURE_SETUP(files)
{
	if (!exists(OURS))
		SKIP(return, "debugfs is not mounted");
	NEEDS_DISPOSABLE();
	reset_ours();
}

FIXTURE_TEARDOWN(files)
{
	if (exists(OURS) && is_disposable())
		shell("cd " OURS "; : >probes; : >pids; : >trace");
}

TEST_F(files, with_only_a_shell)
{
	const char *out = shell("cd " OURS "; echo $$ >pids; echo hello >$OLDPWD/greeting; "
		"echo 'r:rd vfs_read n=$arg3:u64 pos=@entry(+0($arg4)):s64 after=+0($arg4):s64 "
		"got=$retval:s64' >>probes; dd if=$OLDPWD/greeting of=/dev/null bs=4 2>/dev/null; "
		"echo -:rd >>probes; grep ^dd- trace");

	EXPECT_MATCH(out, "(.*\n)?dd-[0-9]+ \\[00[0-9]\\] [0-9]+\\.[0-9]{6}: "
		     "rd: n=4 pos=0 after=4 got=4\n"
		     "[^\n]* rd: n=4 pos=4 after=6 got=2\n[^\n]* rd: n=4 pos=6 after=6 got=0\n");
}

TEST_F(files, entry_values_durations_and_stacks)
{
	add_probe("r:level kwf_recurse depth=$arg1:s64 sum=$retval:s64 who=@entry($comm)");
	add_probe("r:leaf kwfixture:kwf_leaf took=$duration stack=$kstack");
	add_probe("t:many kwf_many a=$arg1:s32 b=+0($arg2):string c=+0($arg3):s32[2] j=$arg10");
	run_scenario("nesting", 0, 0);
	run_scenario("chain", CHAIN_ONCE, 0);
	run_scenario("events", 0, 0);

	EXPECT_CONTAINS(our_values("level"), "depth=0 sum=0 who=\"debugfs\"\ndepth=1 sum=1 ",
			"depth=4 sum=10 ");
	EXPECT_MATCH(our_values("leaf"), "took=[1-9][0-9]* "
		     "stack=\\{kwf_leaf\\+0x0/[^,]*,kwf_inner[^,]*,"
		     "kwf_middle[^,]*,kwf_outer[^,]*,run_chain[^(]*\\}\n");
	EXPECT_STREQ("a=-1 b=\"two\" c={11,-22} j=0x10000000000\n", our_values("many"));
}

static bool can_wrap(void)
{
	return has_wrappers() && exists(KERNEL_BTF);
}

static int count_wrapped(void)
{
	int count = 0;

	for (const char *at = slurp(OURS "stats"); (at = strstr(at, " wrapped=1")); at++)
		count++;
	return count;
}

TEST_F(files, a_line_is_wrapped_only_where_that_is_certain_to_be_safe)
{
	const struct { const char *line; bool is_wrapped; } lines[] = {
		{ "r vfs_read $arg1 +0($arg4) $retval $duration $kstack $comm", true },
		{ "p vfs_read%return", true },
		{ text("r %#jx", symbol_address("vfs_write", false)), true },
		{ "r fput", true },		/* it returns nothing */
		{ "r seq_printf", false },	/* variadic */
		{ "r ip_make_skb", false },	/* ten parameters */
		{ "r current_time", false },	/* it returns a struct */
		{ "r from_kuid", false },	/* it takes one */
		{ "r read_zero", false },	/* static */
		{ "r kwf_count", false },	/* in a module */
		{ "r9 vfs_read", false },
		{ "r vfs_read $stack", false },
		{ "r vfs_read $arg9", false },
		{ "p vfs_read", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		add_probe("%s", lines[i].line);
		EXPECT_EQ(lines[i].is_wrapped && can_wrap(), count_wrapped())
			TH_LOG("%s", lines[i].line);
		ASSERT_EQ(0, replace_in(OURS "probes", ""));
	}
}

TEST_F(files, both_hooks_give_the_same_values)
{
	const char *values = "n=$arg3:u64 pos=@entry(+0($arg4)):s64 after=+0($arg4):s64 "
			     "first=+u0($arg2):u8 got=$retval:s64 who=$comm stack=$kstack";
	const char *seen[2];
	char bytes[77];

	write_text("greeting", "hello");
	for (int has_limit = 0; has_limit < 2; has_limit++) {
		int file = open("greeting", O_RDONLY);

		reset_ours();
		add_probe("r%s:rd vfs_read %s", has_limit ? "9" : "", values);
		EXPECT_EQ(!has_limit && can_wrap(), count_wrapped());
		ASSERT_EQ(1, lseek(file, 1, SEEK_SET));
		ASSERT_EQ(0, replace_in(OURS "trace", "\n"));
		EXPECT_EQ(4, read(file, bytes, sizeof(bytes)));
		ASSERT_EQ(0, append_to(OURS "probes", "-:rd\n"));
		seen[has_limit] = our_values("rd");
		close(file);
	}
	EXPECT_MATCH(seen[0], "n=77 pos=1 after=5 first=101 got=4 who=\"debugfs\" "
		     "stack=\\{vfs_read\\+0x0/[^,]*,ksys_read[^(]*\\}\n");
	EXPECT_STREQ(seen[1], seen[0]);
}

TEST_F(files, sixteen_lines_are_wrapped_at_once)
{
	shell("for name in read write create mkdir rmdir unlink link symlink rename mknod truncate "
	      "fallocate fsync_range getattr llseek readlink statfs; do "
	      "echo r:$name vfs_$name; done >" OURS "probes");
	EXPECT_EQ(can_wrap() ? 16 : 0, count_wrapped());
	ASSERT_EQ(0, append_to(OURS "probes", "-:read\n-:write\nr:read vfs_read\n"));
	EXPECT_EQ(can_wrap() ? 15 : 0, count_wrapped());
}

TEST_F(files, a_wrapped_call_outlives_its_line)
{
	int ends[2], status = -1;
	char bytes[55];
	pid_t reader;

	ASSERT_EQ(0, pipe(ends));
	add_probe("r:old vfs_read n=$arg3:u64");
	if (can_wrap())
		ASSERT_EQ(EWOULDBLOCK, unload_module("kwitness"));
	reader = fork();
	if (!reader)
		_exit(read(ends[0], bytes, sizeof(bytes)) != 3 || memcmp(bytes, "abc", 3) != 0);
	while (!strstr(slurp(text("/proc/%d/stat", reader)), ") S "))
		usleep(10000);
	add_probe("-:old\nr:new vfs_read n=$arg3:u64");
	EXPECT_EQ(can_wrap(), count_wrapped());
	ASSERT_EQ(0, replace_in(OURS "probes", ""));
	EXPECT_EQ(can_wrap(), module_info().lingering_calls);
	if (can_wrap())
		EXPECT_EQ(EWOULDBLOCK, unload_module("kwitness"));

	EXPECT_EQ(3, write(ends[1], "abc", 3));
	waitpid(reader, &status, 0);
	EXPECT_EQ(0, status);
	EXPECT_EQ(NULL, strstr(slurp(OURS "trace"), "n=55\n"));
	await_unloading("kwitness");
	EXPECT_EQ(0, load_module("kwitness"));
}

TEST_F(files, floating_point_registers)
{
#ifdef __powerpc64__
	add_probe("r:fp sys_getppid d=%%f1:f64 s=%%f1:f32 at=@entry(%%dwarf33) v=%%vs1:f64[2]");
#define EXPECTED "d=-2\\.75 s=-2\\.75 at=0xc006000000000000 v=\\{[^,]*,-2\\.75\\}\n"
#elif defined(__aarch64__)
	add_probe("r:fp __arm64_sys_getppid d=%%d0:f64 s=%%v0:f32[2] at=@entry(%%dwarf64)");
#define EXPECTED "d=-2\\.75 s=\\{0,-2\\.09375\\} at=0xc006000000000000\n"
#else
	add_probe("r:fp __x64_sys_getppid d=%%xmm0:f64 s=%%xmm0:f32[2] at=@entry(%%dwarf17)");
#define EXPECTED "d=-2\\.75 s=\\{0,-2\\.09375\\} at=0xc006000000000000\n"
#endif
	syscall_with_double(SYS_getppid, 0, 0, 0, -2.75);
	EXPECT_MATCH(our_values("fp"), EXPECTED);
}

/* The C library is the judge: each must read back, and no shorter one may. */
TEST_F(files, floats_are_short_and_exact)
{
	union { double as_double; float as_float; uint64_t bits; } numbers[3000] = {
		{ 0.1 }, { 1e23 }, { DBL_MAX }, { DBL_MIN }, { DBL_TRUE_MIN }, { 100 }, { 1e-5 },
		{ -0.0 }, { INFINITY }, { NAN }, { 1e16 }, { 123456.789 }, { 0.001 },
	};
	const char *at;

	for (size_t i = 13; i < ARRAY_SIZE(numbers); i++)
		numbers[i].bits = i < 2060 ? (i - 13) << 52 : i * 0x9e3779b97f4a7c15;
	add_probe("p:n kwf_count d=%%dwarf%d:f64 f=%%dwarf%d:f32", ARGUMENT_REGISTER,
		  ARGUMENT_REGISTER);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		run_scenario("count", 1, numbers[i].bits);
	at = slurp(OURS "trace");
	EXPECT_CONTAINS(at, "d=0.1 ", "d=1e+23 ", "d=1.7976931348623157e+308 ", "d=5e-324 ",
			"d=100 ", "d=1e-05 ", "d=-0 ", "d=inf ", "d=nan ",
			"d=10000000000000000 ", "d=123456.789 ", "d=0.001 ");
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		double value = numbers[i].as_double;
		char *end, shorter[32];
		int digits = 0;

		at = strstr(at, " d=");
		ASSERT_NE(NULL, at);
		at += 3;
		EXPECT_TRUE(strtod(at, &end) == value || isnan(value))
			TH_LOG("%.30s is not %a", at, value);
		EXPECT_TRUE(strtof(end + 3, NULL) == numbers[i].as_float ||
			    isnan(numbers[i].as_float));
		for (const char *c = at; memchr(at, 'e', end - at) && *c != 'e'; c++)
			digits += *c >= '0';
		snprintf(shorter, sizeof(shorter), "%.*e", digits - 2, value);
		EXPECT_TRUE(digits < 2 || strtod(shorter, NULL) != value)
			TH_LOG("%s would do", shorter);
	}
}

TEST_F(files, user_calls_with_entry_values)
{
	struct server server = start_server(test_file("flow"), NULL);

	ASSERT_EQ(0, replace_in(OURS "pids", text("%d\n", server.pid)));
	add_probe("r:tail %s:%#jx n=$arg1:s64 got=$retval:s64", test_file("flow"),
		  entry_offset("flow", "tail"));
	add_probe("p %s:%#jx $arg1:s64", test_file("flow"), entry_offset("flow", "triple"));
	ask_server(&server, 4);
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(0, replace_in(OURS "pids", "1\n"));
		ask_server(&server, 100);
		ASSERT_EQ(0, replace_in(OURS "pids", text("%d\n", server.pid)));
	}
	ask_server(&server, 5);
	ASSERT_EQ(0, append_to(OURS "probes", "-:uprobes/tail\n"));
	ask_server(&server, 6);
	stop_server(&server);

	EXPECT_STREQ("n=4 got=15\nn=5 got=18\n", our_values("tail"));
	EXPECT_STREQ("arg1=5\narg1=6\narg1=7\n",
		     our_values(text("p_flow_%#jx", entry_offset("flow", "triple"))));
}

TEST_F(files, lines_come_as_people_write_them)
{
	const char *listed = "p:kprobes/a kwf_count n=$arg1:u8\nr7:g/b kwf_count arg1=$retval\n"
			     "r:g/r_kwf_count_0 kwf_count+0\nt:tracepoints/kwf_many kwf_many\n"
			     "p:kprobes/last kwf_leaf\n";
	const char *written = "\xef\xbb\xbf# probes\r\n\r\n \tp:a\tkwf_count  n=$arg1:u8 # why\r\n"
			      "r7:g.b kwf_count $retval\rp:g/ kwf_count+0%return\nt kwf_many\n"
			      "p:last kwf_leaf";
	int file = open(OURS "probes", O_WRONLY | O_TRUNC);

	for (const char *at = written; *at; at++)
		ASSERT_EQ(1, write(file, at, 1));
	ASSERT_EQ(0, close(file));
	EXPECT_STREQ(listed, slurp(OURS "probes"));
	EXPECT_EQ(0, replace_in(OURS "probes", written));
	EXPECT_STREQ(listed, slurp(OURS "probes"));
	shell("cat " OURS "probes >saved; cat saved >" OURS "probes");
	EXPECT_STREQ(listed, slurp(OURS "probes"));

	EXPECT_EQ(0, append_to(OURS "probes", "-:g/\n-:a kwf_count\n-:kprobes/last\n-:kwf_many\n"));
	EXPECT_STREQ("", slurp(OURS "probes"));
}

/* It is closed only by the exit, when the process has no memory left. */
TEST_F(files, a_last_line_with_no_newline_and_no_close)
{
	const char *line = text("p:uprobes/u %s:%#jx", test_file("flow"),
				entry_offset("flow", "tail"));

	for (int is_killed = 1; is_killed >= 0; is_killed--) {
		if (!fork()) {
			dprintf(open(OURS "probes", O_WRONLY), "%s", line);
			_exit(is_killed ? raise(SIGKILL) : 0);
		}
		wait(NULL);
		EXPECT_STREQ(is_killed ? "" : text("%s\n", line), slurp(OURS "probes"));
	}
}

/* A ^ in the line stands before the wrong character. */
static bool is_refused(const char *marked, const char *message)
{
	size_t column = strcspn(marked, "^");
	const char *line = text("%.*s%s", (int)column, marked, marked + column + 1);

	replace_in(OURS "error_log", "");
	return append_to(OURS "probes", text("%s\n", line)) &&
	       contains(slurp(OURS "error_log"),
			WORDS(message,
			      text("\n  Command: %s\n%*s^\n", line, 11 + (int)column, "")));
}

TEST_F(files, a_bad_line_changes_nothing)
{
	static const char *const cases[][2] = {
		{ "^x:a kwf_count", "starts with" }, { "p^5:a kwf_count", "only r" },
		{ "r^0:a kwf_count", "1 to 65536" }, { "p:^1a kwf_count", "no digit first" },
		{ "p:g/a^-b kwf_count", "letters" }, { "p:a^", "what to probe" },
		{ "p:a ^kwf_nothing", "no such symbol" }, { "p:a ^kwf_twin", "several symbols" },
		{ "p:a kwf_count^+x", "a number" }, { "p:a kwf_count^%entry", "%return" },
		{ "r:a ^kwf_middle+32", "entry" }, { "p:a ^kwitness_register", "notrace" },
		{ "p:a kwf_count %^nothing", "no such register" },
		{ "p:a kwf_count ^$retval", "r: line" },
		{ "r:a kwf_count @entry(^$retval)", "r: line" },
		{ "p:a kwf_count ^$duration", "r: line" }, { "p:a kwf_count $arg^0", "count from" },
		{ "p:a kwf_middle+32 ^$arg1", "entry" }, { "p:a kwf_count ^$what", "there are" },
		{ "p:a kwf_count a=$arg1 ^a=$arg2", "two values" },
		{ "p:a kwf_count ^=$arg1", "name" },
		{ "p:a kwf_count +8($arg1^:u8", "expected )" },
		{ "p:a kwf_count +8^$arg1", "expected (" },
		{ "p:a kwf_count $arg1:^u7", "the types" },
		{ "p:a kwf_count $arg1:^string", "+0(" },
		{ "p:a kwf_count $arg1:^b9@0/8", "bit-field" },
		{ "p:a kwf_count $arg1:^u8[2]", "array" },
		{ "p:a kwf_count +0($arg1):u8[^65]", "1 to 64" },
		{ "p:a kwf_count +0(^$comm)", "alone" },
		{ "p:a kwf_count $comm^:u8", "one string" }, { "p:a kwf_count \\\"open^", "quote" },
		{ "p:a kwf_count @^nothing", "no such symbol" }, { "p:a kwf_count @^+4", "file" },
		{ "p:a kwf_count ^count", "expected %" }, { "p:a ^/no/file:0x10", "no such file" },
		{ "p:a ^/dev/null:0", "regular" }, { "p:a /bin/sh:^main", "PATH:OFFSET" },
		{ "p:a ^/etc/passwd:0", "ELF" }, { "t:a ^nothing", "no such tracepoint" },
		{ "t:a kwf_many ^$stack", "registers" }, { "-:^nothing", "no such probe" },
		{ "r:a kwf_count $retval:^f64", "registers of their own" },
		{ "p:^kept kwf_count+0x0", "already" }, { "r:^kept kwf_leaf", "already" },
	};
	char *endless = memset(calloc(1, 20002), 'p', 20000);

	add_probe("p:kept kwf_count");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_TRUE(is_refused(cases[i][0], cases[i][1]))
			TH_LOG("%s", cases[i][0]);
	}
	EXPECT_EQ(E2BIG, append_to(OURS "probes", endless));
	EXPECT_EQ(ENOENT, append_to(OURS "probes", "p:a no\x1b[2Jthing"));
	EXPECT_EQ(EINVAL, append_to(OURS "probes", "p:a\u00a0kwf_count"));
	EXPECT_CONTAINS(slurp(OURS "error_log"), "16384 bytes", "p:a no?[2Jthing\n", "no-break");
	EXPECT_STREQ("p:kprobes/kept kwf_count\n", slurp(OURS "probes"));
	free(endless);
}

TEST_F(files, a_per_cpu_variable_is_refused)
{
	SKIP_UNLESS(symbol_address("runqueues", false), "this kernel lists no variables");
	EXPECT_TRUE(is_refused("p:a kwf_count @^runqueues+4", "per CPU"));
}

TEST_F(files, what_cannot_be_read_is_marked_and_text_stays_text)
{
	const char *odd = "caf\xc3\xa9 \"q\"\n\x1b[2J\xff\xe2\x80\xae";

	add_probe("p:s kwf_count s=+0($arg1):string n=+0($arg1):u8 a=+0($arg1):u8[2]");
	run_scenario("count", 1, (uintptr_t)odd);
	run_scenario("count", 1, 8);
	EXPECT_STREQ("s=\"caf\xc3\xa9 \\\"q\\\"\\n\\x1b[2J\\xff\\xe2\\x80\\xae\" n=99 a={99,97}\n"
		     "s=(fault) n=(fault) a=(fault)\n", our_values("s"));
}

TEST_F(files, the_pipe_consumes_and_waits)
{
	int pipe = open(OURS "trace_pipe", O_RDONLY | O_NONBLOCK);
	char line[200] = "";

	add_probe("p:n kwf_count n=$arg1:u64");
	EXPECT_EQ(-1, read(pipe, line, sizeof(line)));
	EXPECT_EQ(EAGAIN, errno);
	if (!fork())
		_exit(usleep(200000) || run_scenario("count", 2, 7));
	fcntl(pipe, F_SETFL, 0);
	ASSERT_EQ(1, read(pipe, line, 1));
	wait(NULL);
	EXPECT_STREQ("n=8\n", our_values("n"));
	EXPECT_STREQ("n=8\n", our_values("n"));
	EXPECT_EQ(1, poll(&(struct pollfd) { .fd = pipe, .events = POLLIN }, 1, 0));
	ASSERT_GT(read(pipe, line + 1, sizeof(line) - 2), 0);
	EXPECT_STREQ("n=7\nn=8\n", values_in(line, "n"));
	EXPECT_STREQ("", slurp(OURS "trace"));
	EXPECT_EQ(0, poll(&(struct pollfd) { .fd = pipe, .events = POLLIN }, 1, 0));
	EXPECT_EQ(EWOULDBLOCK, unload_module("kwitness"));
	close(pipe);
}

TEST_F(files, losses_are_counted)
{
	unsigned long delivered, lost;
	char plenty[4096];
	const char *stats;

	move_to_cpu(0);
	add_probe("p:n kwf_count +0($arg1):x64[64]");
	run_scenario("count", 2500, (uintptr_t)memset(plenty, 1, sizeof(plenty)));
	stats = slurp(OURS "stats");
	EXPECT_MATCH(stats, "kprobes/n hits=2500 delivered=[0-9]+ lost=[0-9]+ missed=0 "
		     "buffer_full=[0-9]+\n");
	delivered = strtoul(strstr(stats, "delivered=") + 10, NULL, 10);
	lost = strtoul(strstr(stats, "lost=") + 5, NULL, 10);
	EXPECT_EQ(2500, delivered + lost);
	EXPECT_STREQ(text("%lu\n# lost %lu records: the buffer was full\n", delivered, lost),
		     shell("grep -c ': n: ' " OURS "trace; tail -n 1 " OURS "trace"));
	replace_in(OURS "trace", "\n");
	EXPECT_STREQ("", slurp(OURS "trace"));
}

static void count_in_child(uint64_t number)
{
	if (!fork())
		_exit(run_scenario("count", 1, number) != 0);
	wait(NULL);
}

TEST_F(files, pids_choose_the_tasks)
{
	add_probe("p:n kwf_count n=$arg1:u64");
	EXPECT_STREQ(text("%d\n", getpid()), slurp(OURS "pids"));
	count_in_child(1);
	EXPECT_EQ(ESRCH, replace_in(OURS "pids", "1 4194303\n"));
	EXPECT_EQ(EINVAL, replace_in(OURS "pids", "init\n"));
	shell("printf '1\\0\\n' >" OURS "pids 2>&1 || true");
	EXPECT_STREQ(text("%d\n", getpid()), slurp(OURS "pids"));
	run_scenario("count", 1, 2);
	EXPECT_EQ(0, replace_in(OURS "pids", "1,2\r\n"));
	EXPECT_STREQ("1\n2\n", slurp(OURS "pids"));
	count_in_child(3);
	EXPECT_EQ(0, replace_in(OURS "pids", ""));
	EXPECT_STREQ("", slurp(OURS "pids"));
	count_in_child(4);
	EXPECT_STREQ("n=1\nn=2\nn=4\n", our_values("n"));
}

TEST_F(files, every_register_that_is_listed_can_be_read)
{
	char *names = slurp(OURS "registers");
	const char *line = "";
	size_t count = 0;

	for (char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n")) {
		line = text("%s %%%s", line, name);
		if (++count % 100 == 0) {
			add_probe("p:all%zu kwf_count%s", count, line);
			line = "";
		}
	}
	add_probe("p:rest kwf_count%s", line);
	run_scenario("count", 1, 0);
	EXPECT_GT(count, 60);
	EXPECT_CONTAINS(slurp(OURS "trace"), ": rest:");
	EXPECT_EQ(NULL, strstr(slurp(OURS "trace"), "(fault)"));
}

static pid_t keep_running(const char *command)
{
	pid_t pid = fork();

	if (!pid) {
		setpgid(0, 0);
		execlp("sh", "sh", "-c", text("while :; do %s; done >/dev/null 2>&1", command),
		       NULL);
		_exit(127);
	}
	setpgid(pid, pid);
	return pid;
}

/* The guest fails the run if the kernel warns. */
TEST_F(files, all_of_them_at_once)
{
	const pid_t others[] = {
		keep_running(text("%s count 300", test_file("workload"))),
		keep_running(text("seq 50 | %s serve", test_file("flow"))),
		keep_running("cat " OURS "trace_pipe"),
		keep_running("cd " OURS "; cat trace stats probes pids; : >trace"),
	};
	const char *place = text("%s:%#jx", test_file("flow"), entry_offset("flow", "tail"));

	for (int round = 0; round < 12; round++) {
		add_probe("r:n kwf_count n=$arg1 s=+0($arg1):string $kstack");
		add_probe("r:u %s $arg1 $retval\np:v %s\nt:t sched_switch $comm", place, place);
		usleep(100000);
		EXPECT_EQ(0, replace_in(OURS "pids", round % 2 ? "" : text("%d", others[1])));
		EXPECT_EQ(0, round % 3 ? append_to(OURS "probes", "-:u\n-:n\n-:t\n-:v\n") :
					 replace_in(OURS "probes", ""));
	}
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		kill(-others[i], SIGKILL);
	while (wait(NULL) > 0)
		;
	EXPECT_STREQ("", slurp(OURS "error_log"));
}

TEST_F(files, modules_go_with_probes_in_place)
{
	add_probe("r:n kwf_count $arg1");
	add_probe("r:u %s:%#jx", test_file("flow"), entry_offset("flow", "tail"));
	run_scenario("count", 3, 0);
	ASSERT_EQ(0, unload_module("kwfixture"));
	EXPECT_CONTAINS(slurp(OURS "stats"), "n hits=3 delivered=3 lost=0 missed=0 gone=1\n");
	ASSERT_EQ(0, unload_module("kwitness"));
	EXPECT_FALSE(exists(OURS));
	ASSERT_EQ(0, load_module("kwitness"));
	ASSERT_EQ(0, load_module("kwfixture"));
	EXPECT_STREQ("", slurp(OURS "probes"));
}

TEST_HARNESS_MAIN
