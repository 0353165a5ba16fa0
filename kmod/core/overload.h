/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With enough probes an interrupt is not served before the next one comes, and no task runs
 * again, not even one that would end the tracing. So hits in interrupts get half of a CPU's time.
 * When they have overdrawn that, the CPU pauses: it counts the kernel's hits, and fetches nothing.
 *
 * Probes also stretch a loop that cannot be preempted a hundredfold, until the watchdog barks. So
 * once a task has been asked to yield, its hits get a second more, and then none until it has.
 *
 * All of this is for the holder of the recursion guard.
 */
#ifndef KW_CORE_OVERLOAD_H
#define KW_CORE_OVERLOAD_H

#include <linux/percpu.h>
#include <linux/sched.h>

#include "core/clock.h"
#include "uapi/kwitness.h"

/* When the CPU's pause ends; 0 if there is none. */
DECLARE_PER_CPU(u64, kw_paused_until);

bool kw_pause_goes_on(void);
bool kw_task_is_overdue(void);
void kw_bill(enum kwitness_context context, u64 began);

static __always_inline bool kw_is_overloaded(void)
{
	return (unlikely(raw_cpu_read(kw_paused_until)) && kw_pause_goes_on()) ||
	       (need_resched() && kw_task_is_overdue());
}

/* Whether a hit in this context is neither shed nor billed, and can do without the rest. */
static __always_inline bool kw_cpu_is_calm(void)
{
	return likely(in_task() && !need_resched() && !raw_cpu_read(kw_paused_until));
}

/* Returns the start time for kw_work_end(), or 0 if this hit's time need not be billed. */
static __always_inline u64 kw_work_begin(enum kwitness_context context)
{
	return likely(context == KWITNESS_CONTEXT_TASK && !need_resched()) ? 0 : kw_now();
}

static __always_inline void kw_work_end(enum kwitness_context context, u64 began)
{
	if (unlikely(began))
		kw_bill(context, began);
}

#endif
