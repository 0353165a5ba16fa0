/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory of buffers and probes, by the cgroup that asked for it. The kernel charges no
 * cgroup for a kretprobe's instances, and has no way to ask it to, so the limits are kept here.
 */
#ifndef KW_CHARGE_H
#define KW_CHARGE_H

#include <linux/gfp.h>

#include "core/refusal.h"

/* It starts zeroed, and belongs to the cgroup of the task that first sets it. */
struct kw_charge {
	struct kw_ledger *ledger;
	u64 bytes;
};

/* Before the memory is taken. Lowering it cannot fail. Both sleep. */
int kw_charge_set(struct kw_charge *charge, u64 bytes, struct kw_refusal *why);
void kw_charge_end(struct kw_charge *charge);

/* kmalloc() for a handler: the cgroup of @charge pays, and not that of the traced task. */
void *kw_charge_alloc(const struct kw_charge *charge, size_t size, gfp_t gfp);

#endif
