// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include "arch/stack_trace.h"

void kw_stack_trace_take(struct kw_stack_trace *trace, const struct kw_hit *hit)
{
	bool is_whole;

	trace->count = 0;
	trace->is_cut = false;
	if (hit->may_sleep || (hit->is_sample && user_mode(hit->regs)))
		return;
	if (!hit->in_tracepoint)
		kw_stack_trace_add_exact(trace,
					 hit->at_entry || hit->at_return ? hit->function : hit->pc);
	/* At the entry, a wrapper has only the arguments. */
	is_whole = !(hit->in_wrapper && hit->at_entry) && kw_arch_unwind(trace, hit);
	if (trace->is_cut)
		trace->words[trace->count++] = KWITNESS_FRAME_CUT;
	else if (!is_whole)
		trace->words[trace->count++] = KWITNESS_FRAME_UNKNOWN;

	/* With several callbacks, or no static calls, a loop of the tracepoint's calls ours. */
	if (hit->in_tracepoint && trace->count &&
	    trace->words[0] - hit->function < hit->loop_size)
		memmove(trace->words, trace->words + 1, --trace->count * sizeof(*trace->words));
}
