// SPDX-License-Identifier: GPL-2.0
/* The kernel's own unwinder crosses interrupt stacks, and sees through return hooks. */
#include <linux/kallsyms.h>
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "arch/stack_trace.h"
#include "frame.h"

#define BY_FRAME_POINTERS IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER)

/* To see through return hooks, the unwinder is told of a frame just below. 0 if it is none. */
static noinline unsigned long return_address_in(const unsigned long *slot)
{
	struct pt_regs regs = { .cs = __KERNEL_CS, .ip = _THIS_IP_ };
	struct unwind_state state;
	unsigned long address;

	regs.bp = (unsigned long)(slot - 1);
	regs.sp = regs.bp;
	unwind_start(&state, current, &regs, NULL);
	address = unwind_get_return_address(&state);
	return kw_follows_call(address) ? address : 0;
}

/* Adds the callers that the chain of frames skips, for code that is stopped at @pc. */
static void add_skipped_callers(struct kw_stack_trace *trace, unsigned long pc,
				const unsigned long *sp)
{
	char *scratch = (char *)trace->scratch;
	int slot = kw_return_slot(pc, scratch);

	BUILD_BUG_ON(sizeof(trace->scratch) < KSYM_SYMBOL_LEN);
	if (slot == KW_HAS_FRAME)
		return;
	pc = slot < 0 ? 0 : return_address_in(sp + slot);
	kw_stack_trace_add(trace, pc ?: KWITNESS_FRAME_UNKNOWN);
	if (pc && kw_follows_ftrace_site(pc, scratch))
		kw_stack_trace_add(trace,
				   return_address_in(sp + slot + 1) ?: KWITNESS_FRAME_UNKNOWN);
}

/*
 * A trampoline's frame returns to a function that has none yet. ftrace's trampolines make up
 * another for that function's caller, but BPF's do not. @inner is the address in the trampoline.
 */
static void add_caller_of_site(struct kw_stack_trace *trace, const struct unwind_state *state,
			       unsigned long inner)
{
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	const unsigned long *above = state->bp + 2;
	char *scratch = (char *)trace->scratch;

	/* The symbol is the last to be asked, as that is slow. */
	if (inner >= MODULES_VADDR && READ_ONCE_NOCHECK(*state->bp) != (unsigned long)above &&
	    !kw_return_slot(state->ip, scratch) && kw_follows_ftrace_site(state->ip, scratch))
		kw_stack_trace_add(trace, return_address_in(above) ?: KWITNESS_FRAME_UNKNOWN);
#endif
}

static void start_at_probe(struct unwind_state *state, struct pt_regs *copy,
			   struct kw_stack_trace *trace, const struct kw_hit *hit)
{
	/* After an INT3 the PC is one too far, which matters after a push. */
	*copy = *hit->regs;
	copy->ip = hit->in_wrapper ? hit->function : hit->pc;
	if (hit->at_return)
		kw_stack_trace_add(trace, hit->pc);
	else if (BY_FRAME_POINTERS && hit->at_entry)
		kw_stack_trace_add(trace,
				   return_address_in((void *)copy->sp) ?: KWITNESS_FRAME_UNKNOWN);
	else if (BY_FRAME_POINTERS)
		add_skipped_callers(trace, hit->pc, (void *)copy->sp);
	unwind_start(state, current, copy, NULL);
}

bool kw_arch_unwind(struct kw_stack_trace *trace, const struct kw_hit *hit)
{
	unsigned long address = hit->pc;
	struct unwind_state state;
	struct pt_regs copy;

	if (IS_ENABLED(CONFIG_UNWINDER_GUESS))
		return false;
	if (hit->in_tracepoint)
		unwind_start(&state, current, NULL,
			     (unsigned long *)hit->regs->sp - BY_FRAME_POINTERS);
	else
		start_at_probe(&state, &copy, trace, hit);

	for (; !unwind_done(&state) && !trace->is_cut; unwind_next_frame(&state)) {
		struct pt_regs *regs = unwind_get_entry_regs(&state, NULL);
		unsigned long inner = address;

		/* With no table for some code, it has gone on by a guess. */
		if (unwind_error(&state))
			return false;
		if (regs && user_mode(regs))
			return true;
		address = unwind_get_return_address(&state);
		if (!address)
			return false;
		if (!regs) {
			kw_stack_trace_add(trace, address);
			add_caller_of_site(trace, &state, inner);
			continue;
		}
		kw_stack_trace_add_exact(trace, address);
		if (BY_FRAME_POINTERS)
			add_skipped_callers(trace, address, (void *)regs->sp);
	}
	return !unwind_error(&state);
}
