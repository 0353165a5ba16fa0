/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The semaphore of a USDT probe: 16 bits of the program's data, which tell it to prepare the
 * probe's arguments. As a rule the kernel counts it up and down with each breakpoint, which lets
 * other tracers share the place. But the kernel goes by offsets in the file. Where a page of
 * the file is mapped twice, as in what lld links, it counts in the wrong one, or down too often.
 * There the module sets one high bit instead, which needs no record of where it was set.
 */
#ifndef KW_SEMAPHORE_H
#define KW_SEMAPHORE_H

#include <linux/mm_types.h>

#include "core/refusal.h"

struct kw_breakpoint;

struct kw_semaphore {
	loff_t offset;		/* in the file; 0 if there is none */
	long distance;		/* in memory, from the instruction */
	bool is_set_by_module;
	struct list_head node;
};

/* For a breakpoint that has been aimed. All of these sleep. */
int kw_semaphore_aim(struct kw_breakpoint *breakpoint, u64 offset, struct kw_refusal *why);
bool kw_semaphore_is_in_current(const struct kw_breakpoint *breakpoint);

/* For those that the module sets. Processes that map the file in between get the bit. */
void kw_semaphore_add(struct kw_breakpoint *breakpoint);
void kw_semaphore_remove(struct kw_breakpoint *breakpoint);
/*
 * Under the mm's lock: sets the bit if any breakpoint wants it there, and clears it otherwise.
 * Returns false if this one has been removed.
 */
bool kw_semaphore_update(const struct kw_breakpoint *breakpoint, struct mm_struct *mm);

/* Tells of a new mapping of the current task. It does not sleep. */
void kw_semaphores_on_mapping(const struct vm_area_struct *vma);

#endif
