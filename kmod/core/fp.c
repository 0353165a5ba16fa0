// SPDX-License-Identifier: GPL-2.0
#include <linux/irqflags.h>
#include <linux/sched.h>

#include "arch/fp.h"
#include "core/fp.h"
#include "core/program.h"
#include "core/tasks.h"

/* KVM is the only user of these notifiers, and has one for as long as a vCPU is loaded. */
static bool may_hold_guest_state(void)
{
#ifdef CONFIG_PREEMPT_NOTIFIERS
	return !hlist_empty(&current->preempt_notifiers);
#else
	return false;
#endif
}

static enum kw_fp_moment moment_of(const struct kw_hit *hit)
{
	if (hit->may_sleep)
		return KW_FP_IN_USER;
	if (hit->at_return ? in_task() : hit->context == KWITNESS_CONTEXT_TASK)
		return KW_FP_IN_KERNEL;
	return KW_FP_IN_INTERRUPT;
}

bool kw_read_fp(const struct kw_hit *hit, u32 number, u64 *value)
{
	enum kw_fp_moment moment = moment_of(hit);
	unsigned long irq_flags;
	bool known;

	/* An NMI can land in the middle of a task switch. */
	if (!kw_has_user_state() || may_hold_guest_state() ||
	    (moment == KW_FP_IN_INTERRUPT && in_nmi()))
		return false;
	/* An interrupt that uses the registers would move the task's values to memory. */
	local_irq_save(irq_flags);
	known = kw_arch_read_fp(number, moment, value);
	local_irq_restore(irq_flags);
	return known;
}
