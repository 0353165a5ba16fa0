// SPDX-License-Identifier: GPL-2.0
/* The kernel's own functions, with its own debug information. */
#include "lib/test.h"

static void expect_reads(struct __test_metadata *_metadata, const char *types)
{
	struct trace trace;
	json_object *calls;
	size_t count;

	write_text("ten-bytes", "0123456789");
	trace = TRACE(
		types, "do_sys_openat2 filename dfd",
		"vfs_read count *pos after=@exit(*pos) name=file->f_path.dentry->d_name.name "
		"size=file->f_inode->i_size file->f_op->llseek data=@exit(buf):bytes[$retval]",
		WORKLOAD("read", "ten-bytes"));

	/* A dynamic loader's calls come first. */
	calls = lines_of(trace, "call", "do_sys_openat2");
	EXPECT_JSON(item(calls, length_of(calls) - 1),
		    "{'values':{'filename':'ten-bytes','dfd':%d}}", AT_FDCWD);
	calls = lines_of(trace, "call", "vfs_read");
	count = length_of(calls);
	ASSERT_GE(count, 2);
	EXPECT_JSON(item(calls, count - 2), "{'retval':7,'values':{'count':7,'*pos':0,'after':7,"
		    "'name':'ten-bytes','size':10,'data':'30313233343536'}}");
	EXPECT_JSON(item(calls, count - 1),
		    "{'retval':3,'values':{'count':7,'*pos':7,'after':10,'data':'373839'}}");
	EXPECT_CONTAINS(string_at(item(calls, count - 1), "/values/file->f_op->llseek"), "llseek");
}

TEST(reads_with_btf)
{
	NEEDS_KERNEL_TYPES();
	use_live_symbols();
	expect_reads(_metadata, "--debug-dir=.");
}

#define NEEDS_VMLINUX() \
	SKIP_UNLESS(getenv("KWITNESS_VMLINUX"), "KWITNESS_VMLINUX names no vmlinux with DWARF")
#define VMLINUX text("--vmlinux=%s", getenv("KWITNESS_VMLINUX"))

TEST(reads_with_vmlinux)
{
	NEEDS_VMLINUX();
	expect_reads(_metadata, VMLINUX);
}

TEST(globals_with_vmlinux)
{
	struct trace trace;

	NEEDS_VMLINUX();
	trace = TRACE(VMLINUX, "kwf_count init_uts_ns.name.sysname", WORKLOAD("count", "1"));
	EXPECT_JSON(only_call(trace, "kwf_count"),
		    "{'values':{'init_uts_ns.name.sysname':'Linux'}}");
}

TEST(globals_by_their_symbols)
{
	json_object *values;
	struct trace trace;

	SKIP_UNLESS(symbol_address("init_uts_ns", false), "this kernel lists no variables");
	trace = TRACE("kwf_count banner=&linux_banner:string &init_uts_ns", WORKLOAD("count", "1"));
	values = field(only_call(trace, "kwf_count"), "/values");
	EXPECT_CONTAINS(string_at(values, "/banner"), "Linux version");
	EXPECT_EQ(symbol_address("init_uts_ns", false), number_at(values, "/&init_uts_ns"));
}

TEST(reads_by_position)
{
	struct run *run = TOOL("trace", "vfs_read count=$arg3:u64 got=$retval:s64",
			       "do_sys_openat2 name=$arg2:string", WORKLOAD("read", "/"));

	EXPECT_CONTAINS(run->out, "do_sys_openat2(name=\"/\") = ",
			"vfs_read(count=7, got=-21) = -21 EISDIR <");
}

TEST(list_has_the_signature)
{
	NEEDS_KERNEL_TYPES();
	EXPECT_STREQ("ssize_t vfs_read(struct file *file, char *buf, size_t count, loff_t *pos)\n",
		     TOOL("list", "vfs_read")->out);
}

static bool is_right_or_unknown(const char *listed, const char *name, const char *parameters)
{
	return strstr(listed, text("%s(?)", name)) ||
	       contains(listed, WORDS(text("%s(%s", name, parameters)));
}

/* Each of these has a namesake that was inlined away, on some of the kernels. */
TEST(a_namesake_with_no_symbol_lends_no_prototype)
{
	const char *listed;

	NEEDS_KERNEL_TYPES();
	SKIP_UNLESS(symbol_address("kmem_cache_release", false),
		    "this kernel has no such function");
	listed = TOOL("list", "kmem_cache_release", "kernel:read_zero")->out;
	EXPECT_TRUE(is_right_or_unknown(listed, "kmem_cache_release", "struct kobject *"));
	EXPECT_TRUE(is_right_or_unknown(listed, "read_zero", "struct file *"));
	/* The BTF of Debian's 6.1 has the real one too, and it must be chosen. */
	EXPECT_TRUE(!strstr(slurp("/proc/version"), "Debian 6.1.") ||
		    contains(listed, WORDS("read_zero(struct file *")));
}

TEST(a_pattern_skips_and_says_how_many)
{
	struct trace trace = TRACE(FIXTURE_TYPES, "kwf_* value", WORKLOAD("clones"));

	EXPECT_JSON(only_call(trace, "kwf_split"), "{'values':{'value':1}}");
	EXPECT_END(trace.run, 0, "kwf_*: skipped", "1 notrace", "1 blacklisted",
		   "without those values");
}

/* Locks, the scheduler, interrupts, the clock, and what the handlers themselves call. */
TEST(delicate_functions_leave_the_machine_running)
{
	struct trace trace = TRACE("-a", "--max-calls=256", "--buffer=64K", "--count=2000",
				   "*spin_*lock $pid", "try_to_wake_up $comm", "*irq_exit* $pid",
				   "ktime_get* $pid", "copy_from_* $pid", "schedule $comm",
				   "*_switch* $pid", "vmalloc_to_* $pid",
				   "kwf_count *(u64 *)$arg1", WORKLOAD("count", "100"));

	EXPECT_GT(length_of(lines_of(trace, "call", NULL)), 0);
}

TEST(hidden_addresses_still_trace)
{
	static const char setting[] = "/proc/sys/kernel/kptr_restrict";
	const char *before = slurp(setting);
	struct run *run;

	NEEDS_DISPOSABLE();
	use_live_symbols();
	write_text(setting, "2");
	run = TOOL("trace", "--json", "kwf_count n=$arg1:u64", "vfs_write $arg1",
		   WORKLOAD("count", "1"));
	write_text(setting, before);
	EXPECT_JSON(only_call(trace_of(run), "kwf_count"), "{'values':{'n':0}}");
}

TEST_HARNESS_MAIN
