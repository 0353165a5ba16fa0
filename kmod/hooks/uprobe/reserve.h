/* SPDX-License-Identifier: GPL-2.0 */
/* Memory set aside for tracepoints on PREEMPT_RT, where they may not call the allocator. */
#ifndef KW_RESERVE_H
#define KW_RESERVE_H

#include <linux/spinlock.h>

#include "core/charge.h"

/* Without PREEMPT_RT this stays empty. */
struct kw_reserve {
	raw_spinlock_t lock;		/* never taken in an interrupt */
	void *memory;
	unsigned long *taken;		/* a bit for each unit */
	struct kw_charge charge;
};

/* @reserve starts zeroed, and is unused until it has been filled. Both sleep. */
int kw_reserve_fill(struct kw_reserve *reserve, struct kw_refusal *why);
void kw_reserve_destroy(struct kw_reserve *reserve);

/* NULL if there is no room. */
void *kw_reserve_take(struct kw_reserve *reserve, size_t size);

/* False if @memory came from elsewhere. */
bool kw_reserve_give_back(struct kw_reserve *reserve, void *memory);

#endif
