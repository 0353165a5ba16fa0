/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory of buffers and probes, by the cgroup that asked for it. The kernel charges no
 * cgroup for a kretprobe's instances, and has no way to ask it to, so the limits are kept here.
 */
#ifndef KW_CHARGE_H
#define KW_CHARGE_H

#include <linux/gfp.h>

#include "core/refusal.h"

struct mem_cgroup;

/* It starts zeroed, and belongs to the cgroup of the task that first sets it. */
struct kw_charge {
	struct kw_ledger *ledger;
	u64 bytes;
};

/* Sets the charge, before the memory is taken. Lowering it cannot fail. These four sleep. */
int kw_charge_set(struct kw_charge *charge, u64 bytes, struct kw_refusal *why);
void kw_charge_end(struct kw_charge *charge);

/* Adds @bytes to the charge and calls @allocate, if there is room. A failure takes them off. */
int kw_charge_for(struct kw_charge *charge, u64 bytes,
		  int (*allocate)(void *data, struct kw_refusal *why), void *data,
		  struct kw_refusal *why);
/* kw_charge_for() with vzalloc(). Returns NULL on failure, which is always -ENOMEM. */
void *kw_charge_vzalloc(struct kw_charge *charge, size_t size, struct kw_refusal *why);

/* Until the second is called with the result, the cgroup of @charge stands in for the task's. */
struct mem_cgroup *kw_charge_act_for(const struct kw_charge *charge);
void kw_charge_stop_acting(struct mem_cgroup *before);

/* kmalloc() for a handler: the cgroup of @charge pays, and not that of the traced task. */
void *kw_charge_alloc(const struct kw_charge *charge, size_t size, gfp_t gfp);

#endif
