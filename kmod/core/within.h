/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which tasks are inside an outer call. Each thread has a byte, by its id. So has each CPU's idle
 * task, and each level of its interrupts, whose calls are not those of the task that they stop.
 */
#ifndef KW_CORE_WITHIN_H
#define KW_CORE_WITHIN_H

#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/threads.h>

#include "core/call.h"

enum { KW_OUTSIDE, KW_INSIDE, KW_INSIDE_WITH_HITS };

#define KW_NR_CONTEXTS (KWITNESS_CONTEXT_HARDIRQ + 1)

static inline size_t kw_within_size(void)
{
	return PID_MAX_LIMIT + nr_cpu_ids * KW_NR_CONTEXTS;
}

/* Never 0. */
static __always_inline u32 kw_within_index(enum kwitness_context context)
{
	if (context == KWITNESS_CONTEXT_TASK && current->pid)
		return current->pid;
	return PID_MAX_LIMIT + raw_smp_processor_id() * KW_NR_CONTEXTS + context;
}

/* Whether an inner probe has a hit here. It calls nothing. */
static __always_inline bool kw_within_admits(const struct kw_probe *probe,
					     enum kwitness_context context)
{
	u8 *state = &probe->within[kw_within_index(context)];

	if (READ_ONCE(*state) == KW_OUTSIDE)
		return false;
	WRITE_ONCE(*state, KW_INSIDE_WITH_HITS);
	return true;
}

/* For an outer call, once its record has its task. */
void kw_within_enter(struct kw_probe *probe, struct kw_call *call);
/* Before any delivery, under the recursion guard. It need not be in the call's own task. */
void kw_within_leave(struct kw_probe *probe, struct kw_call *call, bool is_delivered);

#endif
