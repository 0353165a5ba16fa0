// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "core/limits.h"
#include "core/refusal.h"

#define RECORD_SIZE __stringify(KW_MAX_RECORD_SIZE)

const char *kw_refusal_text(const struct kw_refusal *why)
{
	static const char *const texts[] = {
		[KWITNESS_REASON_LOCKDOWN] = "the kernel is in lockdown, which forbids probes",
		[KWITNESS_REASON_MEMORY] = "the kernel cannot spare that much memory",
		[KWITNESS_REASON_MEMORY_LIMIT] =
			"buffers and probes may take half of the machine's memory at most",
		[KWITNESS_REASON_CGROUP_LIMIT] =
			"buffers and probes may take the cgroup's memory.max at most",
		[KWITNESS_REASON_NO_TASK] = "there is no such process",
		[KWITNESS_REASON_NO_UPROBES] = "this kernel lacks CONFIG_UPROBE_EVENTS",
		[KWITNESS_REASON_NO_FTRACE] = "this kernel lacks CONFIG_DYNAMIC_FTRACE",
		[KWITNESS_REASON_NO_FUNCTION] = "there is no such function",
		[KWITNESS_REASON_BLACKLISTED] = "the function is blacklisted for kprobes",
		[KWITNESS_REASON_NOTRACE] = "the function is notrace, so tracers must keep out",
		[KWITNESS_REASON_UNSAFE] = "a probe there would crash the kernel",
		[KWITNESS_REASON_FRAGMENT] = "that is a cold part, which is never called",
		[KWITNESS_REASON_PAST_END] = "the offset is past the end",
		[KWITNESS_REASON_MID_INSTRUCTION] = "the offset is in the middle of an instruction",
		[KWITNESS_REASON_INSTRUCTION] = "that kind of instruction cannot be probed",
		[KWITNESS_REASON_BUSY] = "a live patch or another tracer redirects that code",
		[KWITNESS_REASON_FILE_FORMAT] = "that is no 64-bit ELF file for this machine",
		[KWITNESS_REASON_FILE_SYSTEM] = "files on that file system cannot be probed",
		[KWITNESS_REASON_FILE_REWRITTEN] = "the file's old contents are still probed",
		[KWITNESS_REASON_NO_TRACEPOINT] = "there is no such tracepoint",
		[KWITNESS_REASON_CHECKED_CALLS] = "this kernel's CFI forbids tracepoint probes",
		[KWITNESS_REASON_GRAPH_TRACER] =
			"function_graph is running, which would make a kretprobe crash the kernel",
		[KWITNESS_REASON_SHADOW_STACK] =
			"a probe on a call would kill programs that have a shadow stack",
		[KWITNESS_REASON_NO_SEMAPHORE] = "the file's data has no reference counter there",
		[KWITNESS_REASON_OTHER_SEMAPHORE] =
			"another tracer probes that place with another reference counter",
		[KWITNESS_REASON_OP_REGISTER] = "this CPU lacks one of the registers",
		[KWITNESS_REASON_OP_RECORD_SIZE] =
			"the values do not fit in a record of " RECORD_SIZE " bytes",
	};

	return (why->reason < ARRAY_SIZE(texts) ? texts[why->reason] : NULL) ?:
	       "the kernel's probe machinery refused it";
}
