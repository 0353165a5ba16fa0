// SPDX-License-Identifier: GPL-2.0
/* What a kernel's options leave out is refused in words, and the rest works. It needs no BTF. */
#include "lib/files.h"
#include "lib/test.h"

#define TRUST "/sys/module/kwitness/parameters/trust_blacklist"

static bool has_ftrace(void)
{
	return symbol_address("ftrace_set_filter_ip", false);
}

static bool has_uprobes(void)
{
	return symbol_address("uprobe_register", false);
}

TEST(a_tracepoint_with_stacks)
{
	json_object *hit = only_line(TRACE("--kstack", "--ustack",
					   "tracepoint:kwf_many a=$arg1:s32", WORKLOAD("events")),
				     "hit", "kwf_many");

	EXPECT_JSON(hit, "{'values':{'a':-1}}");
	EXPECT_CONTAINS(json_object_to_json_string(field(hit, "/kstack")), "run_events");
	EXPECT_CONTAINS(json_object_to_json_string(field(hit, "/ustack")), "run_scenario");
}

TEST(functions_need_ftrace_or_trust)
{
	EXPECT_EQ(!has_ftrace(), exists(TRUST));
	if (!has_ftrace()) {
		NEEDS_DISPOSABLE();
		write_text(TRUST, "0");
		EXPECT_END(TOOL("trace", "kwf_count", WORKLOAD("count", "1")), 125, "has no ftrace",
			   "CONFIG_DYNAMIC_FTRACE", TRUST);
		write_text(TRUST, "1");
		EXPECT_END(TOOL("trace", "--time=1ms", "module:kwitness:kw_probe_new"), 2,
			   "notrace");
	}
	EXPECT_JSON(only_line(TRACE("vfs_write n=$arg3:u64 r=$retval:s64", "--", "sh", "-c",
				    "echo hello >/dev/null"), "call", "vfs_write"),
		    "{'values':{'n':6,'r':6}}");
}

TEST(a_static_function_is_doubted_only_under_clang)
{
	struct trace trace;
	json_object *call;

	if (!has_ftrace()) {
		NEEDS_DISPOSABLE();
		write_text(TRUST, "1");
	}
	trace = TRACE("kwf_count n=$arg1:u64 r=$retval:s64", WORKLOAD("count", "1"));
	call = only_line(trace, "call", "kwf_count");
	if (strstr(slurp("/proc/version"), "clang")) {
		EXPECT_JSON(field(call, "/values/n"), "{'$error':'unavailable'}");
		EXPECT_JSON(field(call, "/values/r"), "{'$error':'unavailable'}");
		EXPECT_CONTAINS(trace.run->err, "the compiler may have changed its parameters");
	} else {
		EXPECT_JSON(call, "{'values':{'n':0,'r':-1}}");
	}
}

TEST(programs_need_uprobes)
{
	struct run *run = TOOL("trace", IN("workload", "run_scenario"), WORKLOAD("count", "1"));
	struct kwitness_probe probe = {
		.request.flags = KWITNESS_PROBE_DRY_RUN,
		.kind = KWITNESS_PROBE_USER_POINT,
		.file = open(test_file("workload"), O_RDONLY),
		.offset = entry_offset("workload", "run_scenario"),
	};

	if (has_uprobes()) {
		EXPECT_CONTAINS(run->out, "run_scenario(");
		EXPECT_EQ(0, SEND(open_device(), ADD, &probe));
	} else {
		EXPECT_END(run, 125, "has no uprobes", "CONFIG_UPROBE_EVENTS");
		EXPECT_REFUSAL(open_device(), ADD, &probe, EOPNOTSUPP, NO_UPROBES, 0);
		EXPECT_CONTAINS(TOOL("check")->out, "limited  programs");
	}
}

TEST_HARNESS_MAIN
