// SPDX-License-Identifier: GPL-2.0
/*
 * Finds out whether the kernel skips an instruction, by a trial that ends well either way. The
 * handler works out the registers after the instruction, but only moves the PC. Before the task
 * runs again or takes a signal, a follow-up looks at what the kernel made of that. Unless a single
 * step is under way, which ignores the PC, it puts the worked-out registers in place.
 */
#include <linux/sched/task_stack.h>

#include "core/followup.h"
#include "hooks/uprobe/bypass.h"

enum kw_skipping kw_skipping __read_mostly;

static atomic_t nr_closed;

/* There is one at a time. */
static struct {
	unsigned long is_running;
	struct pt_regs after;
	unsigned long moved_pc;
	int nr_closed;
} trial;

/*
 * Another tool's consumer that has just been called, and then removed, still has the word on top of
 * the stack replaced for its return probe. After a return, that word would be the caller's data.
 */
void kw_bypass_plan(struct kw_bypass *bypass, const struct kw_code *code, bool may_be_entry)
{
	bypass->is_open = kw_arch_plan_emulation(code, &bypass->plan) &&
			  !(may_be_entry && kw_arch_plan_pops(&bypass->plan));
}

void kw_bypass_close(struct kw_bypass *bypass)
{
	WRITE_ONCE(bypass->is_open, false);
	/* Fully ordered: a trial finds the bypass closed at its start, or the count changed. */
	atomic_inc_return(&nr_closed);
}

static void judge(const struct kw_followup *followup)
{
	struct pt_regs *regs = task_pt_regs(current);

	/* The kernel's look at the uprobe comes before ours at the count. */
	smp_rmb();
	if (current->utask->active_uprobe || instruction_pointer(regs) != trial.moved_pc)
		WRITE_ONCE(kw_skipping, KW_NEVER_SKIPS);
	else if (atomic_read(&nr_closed) == trial.nr_closed)
		WRITE_ONCE(kw_skipping, KW_SKIPS);
	if (!current->utask->active_uprobe)
		*regs = trial.after;
	clear_bit_unlock(0, &trial.is_running);
}

/*
 * A failure to start the step would look like skipping. It fails only if there is no page to step
 * in and none can be made, or if the uprobe has gone meanwhile.
 */
void kw_bypass_try(const struct kw_bypass *bypass, struct pt_regs *regs)
{
	static const struct kw_followup verdict = { .run = judge };

	if (!READ_ONCE(current->mm->uprobes_state.xol_area) ||
	    test_and_set_bit_lock(0, &trial.is_running))
		return;
	trial.nr_closed = atomic_read_acquire(&nr_closed);
	trial.after = *regs;
	trial.moved_pc = instruction_pointer(regs) - UPROBE_SWBP_INSN_SIZE;
	if (READ_ONCE(bypass->is_open) && kw_arch_emulate(&bypass->plan, &trial.after) &&
	    kw_followup_add(&verdict))
		instruction_pointer_set(regs, trial.moved_pc);
	else
		clear_bit_unlock(0, &trial.is_running);
}
