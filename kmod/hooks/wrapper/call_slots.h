/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The storage of wrapped calls. It is not on the stack, where a record with a string in each
 * of a hundred nested calls would not fit. A CPU keeps a few free slots, and shares the rest.
 */
#ifndef KW_HOOKS_CALL_SLOTS_H
#define KW_HOOKS_CALL_SLOTS_H

#include <linux/llist.h>

#include "arch/arch.h"
#include "core/call.h"
#include "hooks/wrapper/wrapper.h"

struct kw_call_slot {
	unsigned long body;		/* first, for a wrapper that has no stub */
	struct task_struct *task;	/* NULL while it is free */
	union {
		struct kw_probe *probe;
		struct llist_node node;
	};
	struct kw_call call;
};

struct kw_call_slot_cache {
	struct kw_call_slot *spare;
	unsigned int count;
	struct kw_call_slot *more[14];
};

/* Joins @owner's pool for calls of that size, and grows it by @nr_calls. False if out of memory. */
bool kw_call_slots_get(struct kw_call_slots *slots, u64 owner, size_t call_size, u32 nr_calls);
void kw_call_slots_put(struct kw_call_slots *slots);

/* How many of its pool's slots hold a call of that wrapped probe. It sleeps, and is slow. */
u64 kw_call_slots_count(const struct kw_probe *probe);

/* Under RCU: the slot that a word points to, or NULL. */
struct kw_call_slot *kw_call_slot_at(unsigned long word);

/* Takes the CPU's spare slot, or returns NULL. The recursion guard must be free. */
static __always_inline struct kw_call_slot *
kw_call_slot_snatch_spare(const struct kw_call_slots *slots)
{
	return this_cpu_xchg(slots->caches->spare, NULL);
}

/* The rest are for the holder of the recursion guard. */

/* The CPU's spare slot, or NULL. Whoever takes it must then call kw_call_slot_use_spare(). */
static __always_inline struct kw_call_slot *kw_call_slot_spare(const struct kw_call_slots *slots)
{
	return raw_cpu_read(slots->caches->spare);
}

static __always_inline void kw_call_slot_use_spare(const struct kw_call_slots *slots)
{
	raw_cpu_write(slots->caches->spare, NULL);
}

void kw_call_slot_put_away(const struct kw_call_slots *slots, struct kw_call_slot *slot);

static __always_inline bool kw_call_slot_become_spare(const struct kw_call_slots *slots,
						      struct kw_call_slot *slot)
{
	struct kw_call_slot_cache __percpu *caches = slots->caches;

	slot->task = NULL;
	if (unlikely(raw_cpu_read(caches->spare)))
		return false;
	raw_cpu_write(caches->spare, slot);
	return true;
}

static __always_inline void kw_call_slot_give(const struct kw_call_slots *slots,
					      struct kw_call_slot *slot)
{
	if (!kw_call_slot_become_spare(slots, slot))
		kw_call_slot_put_away(slots, slot);
}

/* For a CPU that has no spare. */
struct kw_call_slot *kw_call_slot_take_other(const struct kw_call_slots *slots);

/* NULL if there is none left. */
static __always_inline struct kw_call_slot *kw_call_slot_take(const struct kw_call_slots *slots)
{
	struct kw_call_slot *slot = kw_call_slot_spare(slots);

	kw_call_slot_use_spare(slots);
	return likely(slot) ? slot : kw_call_slot_take_other(slots);
}

#endif
