// SPDX-License-Identifier: GPL-2.0
/* The kernel's own unwinder crosses interrupt stacks, and sees through return hooks. */
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "core/program.h"
#include "core/trail.h"
#include "hooks/instances.h"

/* A frame pointer is not yet, or no longer, the function's own at some of its instructions. */
#define MISSES_DIRECT_CALLER IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER)

static void start_at_probe(struct unwind_state *state, struct pt_regs *copy,
			   struct kw_trail *trail, const struct kw_hit *hit)
{
	/* After an INT3 the PC is one too far, which matters after a push. */
	*copy = *hit->regs;
	copy->ip = hit->in_wrapper ? hit->function : hit->pc;
	if (hit->at_return)
		kw_trail_add(trail, hit->pc);
	else if (MISSES_DIRECT_CALLER)
		kw_trail_add(trail,
			     (hit->at_entry ? kw_real_return_address(*(u64 *)copy->sp, true) : 0) ?:
			     KWITNESS_FRAME_UNKNOWN);
	unwind_start(state, current, copy, NULL);
}

bool kw_arch_unwind(struct kw_trail *trail, const struct kw_hit *hit)
{
	struct unwind_state state;
	struct pt_regs copy;

	if (IS_ENABLED(CONFIG_UNWINDER_GUESS))
		return false;
	if (hit->in_tracepoint)
		unwind_start(&state, current, NULL,
			     (unsigned long *)hit->regs->sp - MISSES_DIRECT_CALLER);
	else
		start_at_probe(&state, &copy, trail, hit);

	for (; !unwind_done(&state) && !trail->is_cut; unwind_next_frame(&state)) {
		struct pt_regs *regs = unwind_get_entry_regs(&state, NULL);
		unsigned long address;

		/* With no table for some code, it has gone on by a guess. */
		if (unwind_error(&state))
			return false;
		if (regs && user_mode(regs))
			return true;
		address = unwind_get_return_address(&state);
		if (!address)
			return false;
		if (!regs) {
			kw_trail_add(trail, address);
			continue;
		}
		kw_trail_add_exact(trail, address);
		if (MISSES_DIRECT_CALLER)
			kw_trail_add(trail, KWITNESS_FRAME_UNKNOWN);
	}
	return !unwind_error(&state);
}
