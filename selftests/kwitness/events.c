// SPDX-License-Identifier: GPL-2.0
/* tracepoint: and syscall: */
#include <sys/mman.h>
#include <sys/syscall.h>

#include "lib/stack.h"
#include "lib/test.h"

#define START_OWN(...) START_TRACE(text("-p%d", getpid()), __VA_ARGS__)
#define BRIEFLY(...) TOOL("trace", "--time=1ms", __VA_ARGS__)

static json_object *many_with(const char *types, const char *probe)
{
	struct run *run = START_OWN(types, probe);

	run_scenario("events", 0, 0);
	return only_line(stop_trace(run), "hit", "kwf_many");
}

TEST(ten_typed_arguments_in_a_module)
{
	EXPECT_JSON(many_with(FIXTURE_TYPES, "tracepoint:kwf_many"),
		    "{'values':{'a':-1,'b':'two','d':4,'e':5,'f':6,'g':7,'h':-8,'i':9,"
		    "'j':1099511627776}}");
	EXPECT_JSON(many_with(FIXTURE_DWARF, "tracepoint:kwf_group:kwf_m* *c $arg1 last=$arg10"),
		    "{'values':{'*c':{'first':11,'second':-22},'$arg1':-1,'last':1099511627776}}");
}

TEST(arguments_by_position)
{
	EXPECT_JSON(many_with("--regs", "tracepoint:kwfixture:kwf_many a=$arg1:s32 b=$arg2:string "
			      "h=$arg8:s16 j=$arg10:u64"),
		    "{'values':{'a':-1,'b':'two','h':-8,'j':1099511627776}}");
}

TEST(a_switch_of_tasks)
{
	const char *vmlinux = getenv("KWITNESS_VMLINUX");
	json_object *hits;
	struct run *run;

	SKIP_UNLESS(exists(KERNEL_BTF) || vmlinux, "this kernel has no BTF, and no vmlinux");
	run = START_OWN(exists(KERNEL_BTF) ? "--debug-dir=." : text("--vmlinux=%s", vmlinux),
			"tracepoint:sched:sched_switch prev->comm prev->pid next->pid");
	usleep(10000);
	hits = lines_of(stop_trace(run), "hit", "sched_switch");
	ASSERT_GT(length_of(hits), 0);
	EXPECT_JSON(item(hits, 0), "{'values':{'prev->comm':'events','prev->pid':%d}}", getpid());
	EXPECT_NE(getpid(), number_at(item(hits, 0), "/values/next->pid"));
}

TEST(every_tracepoint_at_once)
{
	struct trace trace = TRACE("--kstack", "--ustack", "--count=300", "tracepoint:*",
				   WORKLOAD("read", "/proc/version"));

	EXPECT_GT(length_of(lines_of(trace, "probe", NULL)), 300);
	EXPECT_EQ(300, length_of(lines_of(trace, "hit", NULL)));
}

TEST(a_module_leaves_with_its_tracepoint)
{
	struct run *run;
	struct trace trace;

	use_live_symbols();
	run = START_OWN("tracepoint:kwf_many $pid");
	run_scenario("events", 0, 0);
	ASSERT_EQ(0, unload_module("kwfixture"));
	EXPECT_END(BRIEFLY("tracepoint:kwf_many"), 2, "no tracepoint is called kwf_many");
	ASSERT_EQ(0, load_module("kwfixture"));
	run_scenario("events", 0, 0);
	trace = stop_trace(run);
	EXPECT_JSON(summary_of(trace, "kwf_many"), "{'hits':1,'gone':true}");
}

TEST(system_calls_have_their_own_arguments)
{
	struct run *run = START_OWN("syscall:openat", "syscall:mmap", "syscall:getppid%entry",
				    "syscall:nanosleep rqtp=$arg1:x64 ns=((long*)$arg1)[1]");
	const struct timespec pause = { 0, 1234 };
	struct trace trace;
	json_object *opens, *maps;
	long page;

	syscall(SYS_openat, -100L | 0x1234L << 40, "/no/such/file", O_CREAT | O_RDWR, 0640);
	page = syscall(SYS_mmap, 1UL << 33, 65536, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1L,
		       1UL << 20);
	syscall(SYS_nanosleep, &pause, NULL);
	getppid();
	kill(run->pid, SIGINT);
	waitid(P_PID, run->pid, &(siginfo_t) {}, WEXITED | WNOWAIT);
	trace = trace_of(finish_tool(run));

	opens = lines_of(trace, "call", "openat");
	maps = lines_of(trace, "call", "mmap");
	EXPECT_JSON(item(opens, length_of(opens) - 1),
		    "{'values':{'dfd':-100,'filename':'/no/such/file','flags':%d,'mode':416},"
		    "'retval':-2,'errno':'ENOENT'}", O_CREAT | O_RDWR);
	EXPECT_JSON(item(maps, length_of(maps) - 1),
		    "{'values':{'addr':8589934592,'len':65536,'prot':1,'flags':34},'retval':%ld}",
		    page);
	EXPECT_CONTAINS(string_at(item(maps, length_of(maps) - 1), "/values"), ": 1048576 }");
	EXPECT_JSON(only_line(trace, "hit", "getppid"), "{'values':{}}");
	EXPECT_JSON(only_call(trace, "nanosleep"), "{'values':{'ns':1234},'retval':0}");
}

/* The kernel refuses such an address, so what is there is not what the call got. */
TEST(a_kernel_address_is_not_a_programs_string)
{
	struct run *run = START_OWN("syscall:chdir filename first=*filename");

	syscall(SYS_chdir, symbol_address("vfs_read", false));
	EXPECT_JSON(only_call(stop_trace(run), "chdir"),
		    "{'values':{'filename':" FAULT ",'first':" FAULT "},'errno':'EFAULT'}");
}

static void hide_tracefs(void)
{
	hide_folder("/sys/kernel/tracing");
}

TEST(names_are_those_that_programs_use)
{
	struct run *run = finish_tool(start_tool(WORDS("list", "syscall:uname", "syscall:pread",
						       "syscall:umount*", "syscall:personality",
						       "tracepoint:kwf_pass*", FIXTURE_TYPES),
						 hide_tracefs));

	EXPECT_END(run, 0, "");
	EXPECT_CONTAINS(run->out, "syscall:uname(struct new_utsname *name)\n",
			"syscall:pread64(unsigned int fd, char *buf, size_t count, loff_t pos)\n",
			"syscall:umount2(char *name, int flags)\n", "syscall:personality(",
			"tracepoint:kwf_group:kwf_passing(long");
	EXPECT_MATCH(TOOL("list", "syscall:uname")->out, "[^\n]*\n");
}

TEST(refusals_name_the_cause)
{
	EXPECT_END(BRIEFLY("tracepoint:sched_swich"), 2, "did you mean sched_switch");
	EXPECT_END(BRIEFLY("tracepoint:irq:sched_switch"), 2, "in the group sched");
	EXPECT_END(BRIEFLY("sched:sched_switch"), 2, "write tracepoint:sched_switch");
	EXPECT_END(BRIEFLY("tracepoint:sched_switch+4"), 2, "no file, line or offset");
	EXPECT_END(BRIEFLY("tracepoint:sched_switch $retval"), 2, "one point");
	EXPECT_END(BRIEFLY("tracepoint:sched_switch %dwarf3"), 2, "no general registers");
	EXPECT_END(BRIEFLY("tracepoint:syscalls:sys_enter_openat"), 2, "write syscall:openat");
	EXPECT_END(BRIEFLY("syscall:opnat"), 2, "did you mean openat");
	EXPECT_END(BRIEFLY("syscall:sys_read"), 2, "did you mean read");
	EXPECT_END(BRIEFLY("syscall:close $arg2"), 2, "takes 1 argument");
}

TEST_HARNESS_MAIN
