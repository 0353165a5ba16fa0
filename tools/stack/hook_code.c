// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "base/map.h"
#include "base/pool.h"
#include "stack/hook_code.h"

/* Reading the symbols again is slow, so it is done once for a page, and not for ever. */
#define PAGE_BITS 12
#define MAX_READINGS 16

enum hook_code hook_code_of(const struct symbol *symbol)
{
	static const char *const hooks[] = {
		"ftrace_caller*", "ftrace_regs_*", "ftrace_call", "ftrace_graph_*", "ftrace_stub*",
		"ftrace_trampoline", "*ftrace_ops_list_func", "ftrace_ops_assist_func",
		"ftrace_no_trace", "kprobe_ftrace_handler", "*kretprobe_trampoline*",
		"*rethook_trampoline*", "*return_to_handler", "optimized_callback", "__traceiter_*",
		"__SCT__tp_func_*", "__bpf_trace_*", "bpf_trampoline_[0-9]*", "perf_trace_*",
		"trace_event_raw_event_*", "uprobe_notify_resume",
	};

	if (!strcmp(symbol->name, "optinsn_slot") || !fnmatch("kprobe_*insn_page", symbol->name, 0))
		return HOOK_DETOUR;
	if (!fnmatch("*replay_soft_interrupts*", symbol->name, 0))
		return INTERRUPT_REPLAY;
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		if (!fnmatch(hooks[i], symbol->name, 0))
			return HOOK;
	return symbol->module && !strcmp(symbol->module, "kwitness") ? HOOK : NO_HOOK;
}

enum hook_code hook_code_at(u64 address)
{
	static struct symbols symbols;
	static struct map pages_sought;
	const struct symbol *symbol = symbols_find(&symbols, address);
	struct error ignored;

	if (!symbol && !map_find(&pages_sought, address >> PAGE_BITS) &&
	    map_count(&pages_sought) < MAX_READINGS) {
		u64 *page = pool_new(u64);

		*page = address >> PAGE_BITS;
		map_put(&pages_sought, page);
		symbols_free(&symbols);
		symbols = (struct symbols) {};
		symbols_read(&symbols, &ignored);
		symbol = symbols_find(&symbols, address);
	}
	return symbol ? hook_code_of(symbol) : NO_HOOK;
}
