// SPDX-License-Identifier: GPL-2.0
/* --ustack, against backtrace() in a run that is not traced and has the same addresses. */
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/personality.h>
#include <sys/syscall.h>

#include "lib/server.h"
#include "lib/stack.h"
#include "lib/test.h"

#define TRACEFS "/sys/kernel/tracing/"
/* POWER's _start jumps to the C library, and leaves no frame. */
#ifdef __powerpc64__
#define START " [^ ]+ __libc_start_main"
#else
#define START " [^ ]+ __libc_start_main _start"
#endif

/* Every call passes it. But since one might not, its stack is taken at the return. */
#define LATE "--slower=1ns"

static const char *callers_in(const char *program, const char *way)
{
	char *printed;

	personality(ADDR_NO_RANDOMIZE);
	printed = shell("%s %s 2>&1", test_file(program), way);
	*strchrnul(printed, '\n') = '\0';
	if (strncmp(printed, "callers: 0x", 11) != 0)
		give_up("%s %s printed %s", program, way, printed);
#ifdef __powerpc64__
	/* backtrace() leaves out clone(), which has no tables there. */
	if (!strcmp(way, "thread"))
		printed = text("%s" FRAME, printed);
#endif
	return printed + strlen("callers:");
}

static json_object *last_of(struct trace trace, const char *type, const char *probe)
{
	json_object *lines = lines_of(trace, type, probe);

	if (!length_of(lines))
		give_up("there is no %s of %s", type, probe);
	return item(lines, length_of(lines) - 1);
}

static void expect_callers(struct __test_metadata *_metadata, const char *program, const char *way,
			   const char *callers)
{
	struct trace trace = TRACE("--ustack", IN(program, "witness"), "syscall:getppid",
				   "syscall:clock_gettime", "tracepoint:sys_exit $pid",
				   SUBJECT(program, way));
	const char *in_getppid = stack_addresses(only_call(trace, "getppid"), "/ustack");
	json_object *exits = lines_of(trace, "hit", "sys_exit");
	size_t nr_same = 0;

	EXPECT_MATCH(stack_addresses(only_call(trace, "witness"), "/ustack"), FRAME "%s", callers);
	EXPECT_MATCH(in_getppid, FRAME FRAME "%s", callers);
	EXPECT_MATCH(stack_addresses(last_of(trace, "call", "clock_gettime"), "/ustack"),
		     "(" FRAME "){2,5}%s", callers);
	for (size_t i = 0; i < length_of(exits); i++)
		nr_same += !strcmp(in_getppid, stack_addresses(item(exits, i), "/ustack"));
	EXPECT_EQ(1, nr_same);

	trace = TRACE("--ustack", LATE, IN(program, "witness"), "syscall:getppid",
		      SUBJECT(program, way));
	EXPECT_MATCH(stack_addresses(only_call(trace, "witness"), "/ustack"), FRAME "%s", callers);
	EXPECT_MATCH(stack_names(only_call(trace, "witness"), "/ustack"), " witness" FRAMES);
	EXPECT_STREQ(in_getppid, stack_addresses(only_call(trace, "getppid"), "/ustack"));
}

#define TEST_WAY(name, program, way) \
	TEST(name) { expect_callers(_metadata, program, way, callers_in(program, way)); }

TEST_WAY(through_libc_without_frame_pointers, "stacks", "sort")
TEST_WAY(in_a_static_program, "stacks-static", "sort")
TEST_WAY(in_a_thread, "stacks", "thread")
TEST_WAY(through_a_signal_frame, "stacks", "signal")
TEST_WAY(from_a_signal_stack, "stacks", "altstack")
TEST_WAY(into_a_leaf_that_faulted, "stacks", "fault")

/* backtrace() cannot read that, but the same code with .eh_frame is checked above. */
TEST(by_debug_frame_alone)
{
	json_object *stacks[2];

	for (int i = 0; i < 2; i++)
		stacks[i] = field(only_call(TRACE("--ustack", "syscall:getppid",
						  SUBJECT(i ? "stacks-debug-frame" : "stacks",
							  "sort")), NULL), "/ustack");
	ASSERT_EQ(length_of(stacks[0]), length_of(stacks[1]));
	for (size_t i = 0; i < length_of(stacks[0]); i++)
		EXPECT_JSON(item(stacks[1], i), "{'offset':%s}",
			    string_at(item(stacks[0], i), "/offset"));
}

TEST(isprime_without_optimization)
{
	json_object *call = only_call(TRACE("--ustack", "--kstack", IN("primes", "isprime"),
					    SUBJECT("primes")), NULL);

	EXPECT_MATCH(stack_names(call, "/ustack"), " isprime main" START);
	EXPECT_JSON(field(call, "/ustack/0"), "{'offset':0,'line':5,'module':'%s'}",
		    test_file("primes"));
	EXPECT_JSON(field(call, "/ustack/1"), "{'file':'selftests/subjects/primes.c','line':14}");
	EXPECT_JSON(call, "{'kstack':[]}");
	EXPECT_CONTAINS(TOOL("trace", "--ustack", IN("primes", "isprime"), SUBJECT("primes"))->out,
			"    u isprime [primes] at selftests/subjects/primes.c:5\n    u main+0x");
}

TEST(inlined_calls_are_frames)
{
	json_object *call = only_call(TRACE("--ustack", IN("stacks", "witness"),
					    SUBJECT("stacks", "sort")), NULL);

	EXPECT_JSON(field(call, "/ustack/1"), "{'func':'inlined_twice','inlined':true,'line':39}");
	EXPECT_JSON(field(call, "/ustack/2"), "{'func':'inlined_once','inlined':true,'line':45}");
	EXPECT_JSON(field(call, "/ustack/3"), "{'func':'compare','line':51,'addr':'%s'}",
		    string_at(call, "/ustack/1/addr"));
}

TEST(through_the_return_probes_of_another_tool)
{
	const char *callers, *names[] = { "main", "ask_for_parent" };
	struct trace trace;

	NEEDS_DISPOSABLE();
	personality(ADDR_NO_RANDOMIZE);
	callers = stack_addresses(only_call(TRACE("--ustack", "syscall:getppid",
						  SUBJECT("stacks", "exec", "/none")), NULL),
				  "/ustack");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct run *list = TOOL("list", "--json", IN("stacks", names[i]));
		uint64_t offset = strtoull(strstr(list->out, "\"0x") + 1, NULL, 16);

#ifdef __powerpc64__
		offset += 8;
#endif
		shell("echo r:kw/%s %s:%#jx >>" TRACEFS "uprobe_events", names[i],
		      test_file("stacks"), offset);
	}
	shell("cd " TRACEFS "; : >trace; echo 1 >events/kw/enable");
	trace = TRACE("--ustack", "syscall:getppid", IN("stacks", "ask_for_parent"),
		      SUBJECT("stacks", "exec", "/none"));
	EXPECT_STREQ("2\n", shell("grep -cE ': (main|ask_for_parent):' " TRACEFS "trace"));
	shell("cd " TRACEFS "; echo 0 >events/kw/enable; : >uprobe_events; : >trace");

	EXPECT_MATCH(callers, FRAME FRAME FRAME FRAMES);
	EXPECT_STREQ(callers, stack_addresses(only_call(trace, "getppid"), "/ustack"));
	EXPECT_MATCH(stack_names(only_call(trace, "ask_for_parent"), "/ustack"),
		     " ask_for_parent main" START);
}

/* The tool reads the records only when the processes, and their files, are gone. */
static json_object *stacks_seen_late(const char *command)
{
	struct run *run = START_TRACE("--ustack", text("-p%d", getpid()), "syscall:getppid");
	json_object *calls, *own = json_object_new_array();

	shell("cd %s; cp stacks primes libfirst.so libsecond.so $OLDPWD", test_folder());
	kill(run->pid, SIGSTOP);
	shell("%s; rm stacks primes lib*.so", command);
	kill(run->pid, SIGCONT);
	calls = lines_of(stop_trace(run), "call", NULL);
	for (size_t i = 0; i < length_of(calls); i++)
		if (!strcmp(string_at(item(calls, i), "/comm"), "stacks"))
			json_object_array_add(own, item(calls, i));
	return own;
}

TEST(after_exec_exit_and_removal)
{
	json_object *calls = stacks_seen_late("./stacks exec ./primes");

	ASSERT_EQ(1, length_of(calls));
	EXPECT_MATCH(stack_names(item(calls, 0), "/ustack"), " getppid ask_for_parent main" START);
	EXPECT_MATCH(string_at(item(calls, 0), "/ustack/1/module"), "/tmp/[^/]*/stacks");
}

TEST(after_a_library_took_the_place_of_another)
{
	json_object *calls = stacks_seen_late("./stacks libraries ./libfirst.so ./libsecond.so");

	ASSERT_EQ(2, length_of(calls));
	EXPECT_STREQ(stack_addresses(item(calls, 0), "/ustack"),
		     stack_addresses(item(calls, 1), "/ustack"));
	EXPECT_MATCH(stack_names(item(calls, 0), "/ustack"),
		     " getppid ask_for_parent first_relay call_back main" START);
	EXPECT_MATCH(stack_names(item(calls, 1), "/ustack"),
		     " getppid ask_for_parent second_relay call_back main" START);
}

TEST(a_file_that_was_overwritten_lends_no_names)
{
	json_object *calls = stacks_seen_late("./stacks libraries ./libfirst.so; sleep 0.1; "
					      "cat libsecond.so >libfirst.so");

	ASSERT_EQ(1, length_of(calls));
	EXPECT_STREQ(" getppid ask_for_parent ? <unknown_code>",
		     stack_names(item(calls, 0), "/ustack"));
}

static void expect_fork_and_exec(struct __test_metadata *_metadata, const char *option)
{
	struct trace trace = TRACE("--ustack", option, IN("stacks", "split"), "syscall:getppid",
				   SUBJECT("stacks", "fork"));
	json_object *splits = lines_of(trace, "call", "split");

	ASSERT_EQ(2, length_of(splits));
	ASSERT_EQ(2, length_of(lines_of(trace, "call", "getppid")));
	for (int i = 0; i < 2; i++) {
		EXPECT_MATCH(stack_names(item(splits, i), "/ustack"), " split main" START);
		EXPECT_MATCH(stack_names(item(lines_of(trace, "call", "getppid"), i), "/ustack"),
			     " getppid ask_for_parent main" START);
	}
	trace = TRACE("--ustack", option, "syscall:execve",
		      SUBJECT("stacks", "exec", test_file("primes")));
	EXPECT_MATCH(stack_names(only_call(trace, NULL), "/ustack"), " execve( execv)? main" START);
}

TEST(a_forked_child_and_a_call_across_exec)
{
	expect_fork_and_exec(_metadata, "--if=1");
	expect_fork_and_exec(_metadata, LATE);
}

/* These calls move the program, so their stacks cannot wait for the return. */
TEST(the_delivery_of_a_signal_and_the_return_from_it)
{
	const char *const functions[] = { "get_signal", "rt_sigreturn" };
	struct trace traces[2];

	personality(ADDR_NO_RANDOMIZE);
	for (int i = 0; i < 2; i++)
		traces[i] = TRACE("--ustack", i ? LATE : "--if=1", "get_signal",
				  "syscall:rt_sigreturn", SUBJECT("stacks", "signal"));
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		const char *early = stack_addresses(last_of(traces[0], "call", functions[i]),
						    "/ustack");

		EXPECT_MATCH(early, FRAME ".+");
		EXPECT_STREQ(early, stack_addresses(last_of(traces[1], "call", functions[i]),
						    "/ustack"));
	}
}

TEST(the_making_of_a_thread)
{
	struct trace trace = TRACE("--ustack", "kernel_clone%entry", SUBJECT("stacks", "thread"));

	EXPECT_MATCH(stack_names(only_line(trace, "hit", NULL), "/ustack"),
		     FRAMES " pthread_create main" START);
}

static void enter_container(void)
{
	if (unshare(CLONE_NEWNS) || mount("root", "root", "none", MS_BIND, NULL) || chdir("root") ||
	    mount(".", "/", "none", MS_MOVE, NULL) || chroot("."))
		give_up("cannot enter the container: %m");
}

TEST(a_running_process_in_a_container)
{
	struct server server;
	json_object *call;
	struct run *run;

	shell("mkdir -p root/app; cp %s root/app/server; "
	      "for file in $(LD_TRACE_LOADED_OBJECTS=1 root/app/server | grep -o '/[^ ]*'); do "
	      "mkdir -p root${file%%/*}; cp $file root$file; done", test_file("stacks"));
	server = start_server("/app/server", enter_container);
	run = START_TRACE("--ustack", text("-p%d", server.pid), "syscall:getppid");
	ask_server(&server, 1);
	kill(server.pid, SIGKILL);
	waitpid(server.pid, NULL, 0);
	call = only_call(stop_trace(run), NULL);
	EXPECT_MATCH(stack_names(call, "/ustack"), " getppid ask_for_parent main" START);
	EXPECT_STREQ("/app/server", string_at(call, "/ustack/1/module"));
}

static const char *names_in_getppid(struct trace trace)
{
	return stack_names(only_call(trace, "getppid"), "/ustack");
}

TEST(what_cannot_be_recovered_is_marked)
{
	struct trace trace = TRACE("--ustack", "syscall:getppid", SUBJECT("stacks", "deep"));

	EXPECT_MATCH(names_in_getppid(trace), " getppid witness( descend){15,18} <truncated>");
	EXPECT_CONTAINS(trace.run->err, "--stack-size");
	trace = TRACE("--ustack", "--stack-size=256K", "syscall:getppid",
		      SUBJECT("stacks", "deep"));
	EXPECT_MATCH(names_in_getppid(trace), " getppid witness( descend){41} main" START);

	trace = TRACE("--ustack", "syscall:getppid", SUBJECT("stacks", "copied"));
	EXPECT_STREQ(" getppid ask_for_parent ? <unknown_code>", names_in_getppid(trace));
	trace = TRACE("--ustack", "syscall:getppid", SUBJECT("stacks-no-tables", "exec", "/none"));
#ifdef __powerpc64__
	EXPECT_MATCH(names_in_getppid(trace), " getppid ask_for_parent main" START);
#else
	EXPECT_STREQ(" getppid ask_for_parent <no_unwind_info>", names_in_getppid(trace));
#endif
	trace = TRACE("--ustack", "-a", "tracepoint:sched_switch $pid", "--", "sleep", "0.2");
	for (size_t i = 0; i < length_of(trace.lines); i++)
		if (json_object_object_get(item(trace.lines, i), "pid") &&
		    !number_at(item(trace.lines, i), "/pid"))
			EXPECT_STREQ(" <unavailable>",
				     stack_names(item(trace.lines, i), "/ustack"));
}

TEST(timers_interrupt_anywhere)
{
	struct trace trace = TRACE("--ustack", "tracepoint:hrtimer_expire_entry $pid",
				   "syscall:getppid", SUBJECT("stacks", "busy"));
	json_object *hits = lines_of(trace, "hit", NULL), *marks = lines_of(trace, "call", NULL);
	size_t nr_inside = 0;

	ASSERT_EQ(2, length_of(marks));
	for (size_t i = 0; i < length_of(hits); i++) {
		json_object *line = item(hits, i);

		if (number_at(line, "/time_ns") < number_at(item(marks, 0), "/time_ns") ||
		    number_at(line, "/time_ns") > number_at(item(marks, 1), "/time_ns"))
			continue;
		nr_inside++;
		EXPECT_MATCH(stack_names(line, "/ustack"), FRAMES " keep_busy main" START)
			TH_LOG("%s", string_at(line, "/ustack"));
	}
	EXPECT_GT(nr_inside, 10);
}

static volatile int token;

/* Forked processes have the same addresses, so each other's memory would pass for their own. */
TEST(in_the_middle_of_a_switch_of_tasks)
{
#if defined(__aarch64__)
	const char *function = "fpsimd_thread_switch";
#elif defined(__powerpc64__)
	const char *function = "__switch_to";
#else
	const char *function = "finish_task_switch";
#endif
	const char *probe = text("%s%%entry token=*(int*)%p", function, (void *)&token);
	json_object *hits;
	struct run *run;
	pid_t child;

	move_to_cpu(0);
	child = fork();
	token = getpid();
	while (!child && token)
		sched_yield();
	run = START_TRACE(text("-p%d", child), probe);
	for (int i = 0; i < 20; i++)
		usleep(1000);
	hits = lines_of(stop_trace(run), "hit", NULL);
	kill(child, SIGKILL);

	EXPECT_GT(length_of(hits), 0);
	for (size_t i = 0; i < length_of(hits); i++)
		EXPECT_MATCH(string_at(item(hits, i), "/values/token"), "%d|.*fault.*", child);
}

TEST(a_lock_ends_with_its_file)
{
	int file = open("locked", O_RDWR | O_CREAT | O_CLOEXEC, 0700);
	struct run *run;

	SKIP_UNLESS(!strstr(slurp("/proc/version"), "PREEMPT_RT") && !exists("/proc/lockdep"),
		    "under real-time locking, the file is held until the tool has heard of it");
	run = START_TRACE("--ustack", text("-p%d", getpid()), "syscall:getppid");
	kill(run->pid, SIGSTOP);
	ASSERT_EQ(0, flock(file, LOCK_EX));
	ASSERT_EQ(0, munmap(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE, file, 0), 1));
	close(file);
	EXPECT_EQ(0, flock(open("locked", O_RDWR), LOCK_EX | LOCK_NB));
	kill(run->pid, SIGCONT);
	stop_trace(run);
}

/* The queue of changes overflows; then what is mapped is told again. */
TEST(after_a_flood_of_mappings)
{
	struct run *run = START_TRACE("--ustack", text("-p%d", getpid()), "syscall:getppid");
	struct trace trace;

	kill(run->pid, SIGSTOP);
	for (int i = 0; i < 17000; i++)
		munmap(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
	getppid();
	kill(run->pid, SIGCONT);
	await_output(run, "\"call\"");
	getppid();
	trace = stop_trace(run);

	EXPECT_CONTAINS(trace.run->err, "faster than it was read");
	EXPECT_STREQ(" ? <unknown_code>",
		     stack_names(item(lines_of(trace, "call", NULL), 0), "/ustack"));
	EXPECT_MATCH(stack_names(last_of(trace, "call", "getppid"), "/ustack"),
		     " [_a-z]*getppid" FRAMES " main" START);
}

static void expect_goroutines(struct __test_metadata *_metadata, const char *option)
{
	json_object *calls = lines_of(TRACE("--ustack", option, IN("routines", "main.*"),
					    SUBJECT("routines")), "call", NULL);

	ASSERT_GT(length_of(calls), 2);
	for (size_t i = 0; i < length_of(calls); i++)
		EXPECT_MATCH(stack_names(item(calls, i), "/ustack"),
			     " main\\.[^ ]*" FRAMES " runtime\\.goexit[.a-z0]*");
}

TEST(a_goroutine)
{
	expect_goroutines(_metadata, "--if=1");
	expect_goroutines(_metadata, LATE);
}

/* A second tracer counts the first one's look-ups. */
TEST(ten_thousand_records_share_their_frames)
{
	struct run *run = START_TRACE("--kstack", "--ustack", "--buffer=64M",
				      text("-p%d", getpid()), "syscall:getppid");
	struct run *watcher = START_TRACE(text("-p%d", run->pid),
					  "user:debug_file_sources%entry $pid",
					  "user:rules_from_cfi%entry $pid",
					  "user:symbols_find%entry $pid");
	json_object *calls, *last;
	size_t nr_lookups;

	shell("%s often", test_file("stacks"));
	calls = lines_of(stop_trace(run), "call", NULL);
	nr_lookups = length_of(lines_of(stop_trace(watcher), "hit", NULL));
	ASSERT_GE(length_of(calls), 10000);
	last = item(calls, length_of(calls) - 1);
	EXPECT_MATCH(stack_names(last, "/ustack"), " getppid ask_for_parent main" START);
	EXPECT_MATCH(stack_names(last, "/kstack"), " [a-z0-9_]*sys_getppid" FRAME FRAMES);
	EXPECT_GT(nr_lookups, 10);
	EXPECT_LT(nr_lookups, 200);
}

/* The tool's own memory in KiB, once it has read so many calls that its filter turns down. */
static long memory_after(struct run *run, int nr_calls)
{
	for (int i = 0; i < nr_calls; i++)
		syscall(SYS_getpgid, 0);
	syscall(SYS_getpgid, -nr_calls);
	await_output(run, text("\"marker\":%d}", -nr_calls));
	return strtol(strstr(slurp(text("/proc/%d/status", run->pid)), "RssAnon:") +
		      strlen("RssAnon:"), NULL, 10);
}

TEST(stacks_of_calls_that_are_turned_down_late_are_not_kept)
{
	struct run *run = START_TRACE("--ustack", "--stack-size=1K", "--if=(int)$retval < 0",
				      text("-p%d", getpid()), "syscall:getpgid marker=$arg1:s32");
	long before = memory_after(run, 10);

	/* Their stacks would take a megabyte. */
	EXPECT_LT(memory_after(run, 3000), before + 300);
	EXPECT_CONTAINS(stack_names(last_of(stop_trace(run), "call", "getpgid"), "/ustack"),
			" syscall ");
}

/* The tool is stopped, and its buffer would hold a few dozen stacks. */
TEST(a_call_that_is_turned_down_sends_no_stack)
{
	struct run *run = START_TRACE("--ustack", "--buffer=256K", "--if=(int)$retval < 0",
				      text("-p%d", getpid()), "syscall:getpgid", "user:getsid");
	struct trace trace;

	kill(run->pid, SIGSTOP);
	for (int i = 0; i < 1000; i++)
		EXPECT_GE(getpgid(0) | getsid(0), 0);
	EXPECT_EQ(-1, getpgid(-1) & getsid(-1));
	kill(run->pid, SIGCONT);
	trace = stop_trace(run);
	EXPECT_CONTAINS(stack_names(only_call(trace, "getpgid"), "/ustack"), " main");
	EXPECT_CONTAINS(stack_names(only_call(trace, "getsid"), "/ustack"), " main");
}

TEST(code_that_was_moved_keeps_its_names)
{
	struct trace trace = TRACE("--ustack", IN("remapper", "stays"),
				   SUBJECT("remapper", "elsewhere"));

	EXPECT_MATCH(stack_names(only_call(trace, "stays"), "/ustack"),
		     " stays relay elsewhere" START);
}

/* What the tool holds, once so many more programs have run. */
static void run_copies(struct run *run, int first, int count, long *memory, long *nr_files)
{
	for (int i = first; i < first + count; i++)
		shell("cp %s copy-%d; ./copy-%d", test_file("brief"), i, i);
	await_output(run, text("/copy-%d\"", first + count - 1));
	*memory =
		strtol(shell("grep VmHWM /proc/%d/status", run->pid) + strlen("VmHWM:"), NULL, 10);
	shell("rm copy-*");
	/* They are closed a second or two after their processes have ended. */
	for (int tries = 0; tries < 100; tries++) {
		*nr_files =
			strtol(shell("ls -l /proc/%d/fd | grep copy- | wc -l", run->pid), NULL, 10);
		if (!*nr_files)
			break;
		usleep(200000);
	}
}

TEST(programs_that_have_ended_are_let_go)
{
	struct run *run = START_TRACE("--ustack", "--buffer=256K", "--stack-size=16K",
				      text("-p%d", getpid()), "syscall:exit_group");
	long few, many, nr_files;

	run_copies(run, 0, 40, &few, &nr_files);
	EXPECT_EQ(0, nr_files);
	run_copies(run, 40, 120, &many, &nr_files);
	EXPECT_EQ(0, nr_files);
	EXPECT_LT(many, few + few / 4);
	stop_trace(run);
}

TEST(wrong_options_are_refused)
{
	EXPECT_END(TOOL("trace", "--stack-size=8K", "vfs_read"), 2, "add --ustack");
	EXPECT_END(TOOL("trace", "--ustack", "--stack-size=1G", "vfs_read"), 2, "at most");
	EXPECT_END(TOOL("trace", "--ustack", "--buffer=64K", "vfs_read"), 2, "lower --stack-size");
}

TEST_HARNESS_MAIN
