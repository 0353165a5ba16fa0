// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "session/refusal.h"

struct wording {
	u32 reason;
	const char *label;	/* only for the reasons of a place */
	const char *cause, *hint;
};

#define NEIGHBOUR "trace a function that calls it, or one that it calls"
#define TAKE_LESS "lower --buffer or --max-calls, or name fewer functions"
#define DISASSEMBLE "take the offset from a disassembly (objdump -d, or gdb's disassemble)"

static const struct wording wordings[] = {
	{
		KWITNESS_REASON_UNKNOWN, NULL,
		"the module is an older version than the tool",
		"install both from one build, then unload the old module: rmmod kwitness"
	},
	{
		KWITNESS_REASON_LOCKDOWN, NULL,
		"the kernel is in lockdown (confidentiality), which forbids probes",
		"boot with lockdown=integrity or without lockdown"
	},
	{
		KWITNESS_REASON_MEMORY, NULL,
		"the kernel cannot spare that much memory, or this cgroup is full", TAKE_LESS
	},
	{
		KWITNESS_REASON_MEMORY_LIMIT, NULL,
		"all traces together may take half of the machine's memory at most", TAKE_LESS
	},
	{
		KWITNESS_REASON_CGROUP_LIMIT, NULL,
		"the traces of a cgroup may take its memory.max at most", TAKE_LESS
	},
	{ KWITNESS_REASON_PRIVILEGE, NULL, "tracing needs CAP_SYS_ADMIN on the host", NULL },
	{ KWITNESS_REASON_NO_TASK, NULL, "there is no such process", NULL },
	{
		KWITNESS_REASON_TOO_MANY_PROBES, NULL,
		"the session has as many probes as it can hold", "name fewer functions"
	},
	{
		KWITNESS_REASON_NO_UPROBES, NULL,
		"this kernel has no uprobes", "boot one with CONFIG_UPROBE_EVENTS"
	},
	{
		KWITNESS_REASON_NO_FTRACE, NULL,
		"this kernel has no ftrace, which tells the functions that are safe to probe",
		"boot one with CONFIG_DYNAMIC_FTRACE; or, at the risk of a crash: "
		"echo 1 > /sys/module/kwitness/parameters/trust_blacklist"
	},
	{
		KWITNESS_REASON_NO_FUNCTION, "not functions",
		"no function starts there; it is a label, or its module was unloaded",
		"'kwitness list' shows what can be probed"
	},
	{
		KWITNESS_REASON_BLACKLISTED, "blacklisted",
		"it is blacklisted for kprobes, because a probe there could crash the kernel",
		NEIGHBOUR
	},
	{
		KWITNESS_REASON_NOTRACE, "notrace",
		"it is notrace: the kernel builds it so that tracers keep out", NEIGHBOUR
	},
	{
		KWITNESS_REASON_UNSAFE, "unsafe",
		"it is blacklisted by kwitness, because a probe there crashes the kernel",
		NEIGHBOUR
	},
	{
		KWITNESS_REASON_FRAGMENT, "cold parts",
		"it is the cold part of a function: it is jumped to, and never called",
		"trace the function itself, without .cold"
	},
	{
		KWITNESS_REASON_PAST_END, "too short",
		"the offset is past the end of the function", DISASSEMBLE
	},
	{
		KWITNESS_REASON_MID_INSTRUCTION, "misaligned",
		"the offset is in the middle of an instruction", DISASSEMBLE
	},
	{
		KWITNESS_REASON_INSTRUCTION, "unsuitable",
		"the kernel cannot probe that kind of instruction",
		"take the instruction before or after it, as FUNC+OFFSET"
	},
	{
		KWITNESS_REASON_BUSY, "busy",
		"a live patch or another tracer already redirects that code",
		"stop the other tracer, or " NEIGHBOUR
	},
	{
		KWITNESS_REASON_OP_REGISTER, "in need of another CPU",
		"it reads a register that this CPU does not have",
		"ymm needs AVX; zmm, and xmm and ymm from 16 up, need AVX-512"
	},
	{
		KWITNESS_REASON_FILE_FORMAT, "not programs",
		"its file is not a 64-bit program or library for this machine", NULL
	},
	{
		KWITNESS_REASON_FILE_SYSTEM, "on unfit file systems",
		"the kernel cannot put probes into files on that file system",
		"copy the file to a local one, and run the copy"
	},
	{
		KWITNESS_REASON_FILE_REWRITTEN, "rewritten",
		"its file was overwritten, and another trace still probes the old contents",
		"stop that trace, or run a copy of the file"
	},
	{
		KWITNESS_REASON_NO_TRACEPOINT, "not registered",
		"the kernel has not registered that tracepoint: its module was unloaded or forced",
		NULL
	},
	{
		KWITNESS_REASON_CHECKED_CALLS, "forbidden by CFI",
		"this kernel checks indirect calls (CONFIG_CFI), which forbids a common callback",
		"trace the function that holds the tracepoint"
	},
	{
		KWITNESS_REASON_GRAPH_TRACER, "in conflict with function_graph",
		"function_graph is running, which would make its kretprobe crash this kernel",
		"start kwitness first, or: echo nop >/sys/kernel/tracing/current_tracer"
	},
	{
		KWITNESS_REASON_SHADOW_STACK, "at a call",
		"that instruction is a call, and a probe there kills programs with a shadow stack",
		"probe the instruction before it, or the function that it calls"
	},
	{ KWITNESS_REASON_NOT_LOADED, NULL, "it was not loaded while the probe waited", NULL },
	{
		KWITNESS_REASON_OTHER_BUILD, NULL,
		"another build of it was loaded, whose types and code may differ", NULL
	},
	{
		REASON_NO_ANCHOR, "ambiguous",
		"it cannot be told from its namesakes until its module is loaded",
		"load the module first, and name it without its file"
	},
	{
		KWITNESS_REASON_NO_SEMAPHORE, "with a misplaced semaphore",
		"its semaphore is not a counter in the file's writable data", NULL
	},
	{
		KWITNESS_REASON_OTHER_SEMAPHORE, "busy",
		"another tracer probes that instruction without its semaphore", "stop that tracer"
	},
	{
		KWITNESS_REASON_SAMPLE_RATE, "too frequent",
		"all traces together may take 20000 samples a second on each CPU", "lower the rate"
	},
	{
		REASON_INIT_CODE, "boot code",
		"it is __init code, which the kernel frees after boot", NULL
	},
	{
		REASON_HIDDEN_NAMESAKE, "ambiguous",
		"several functions have that name, and the kernel hides their addresses",
		"sysctl kernel.kptr_restrict=1"
	},
};

static struct wording wording_of(struct refusal refusal)
{
	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++)
		if (wordings[i].reason == refusal.reason)
			return wordings[i];
	return (struct wording) {};
}

const char *refusal_label(struct refusal refusal)
{
	return wording_of(refusal).label;
}

const char *refusal_cause(u32 reason)
{
	return wording_of((struct refusal) { .reason = reason }).cause ?:
	       "the kernel's probe machinery refused it";
}

bool fail_refused(struct error *error, struct refusal refusal, const char *action)
{
	struct wording wording = wording_of(refusal);

	if (wording.cause)
		return fail(error, "%s: %s", action, wording.cause) ||
		       (wording.hint && hint(error, "%s", wording.hint));
	if (refusal.reason == KWITNESS_REASON_KERNEL)
		return fail(error, "%s: the kernel's probe machinery answered '%s'", action,
			    strerror(refusal.err)) || hint(error, "dmesg may say more");
	return fail(error, "%s: the module refused the request, with reason %u at index %u (%s)",
		    action, refusal.reason, refusal.index, strerror(refusal.err)) ||
	       hint(error, "this is a bug in kwitness; please report it with the command line");
}
