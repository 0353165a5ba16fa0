// SPDX-License-Identifier: GPL-2.0
/*
 * A wrapped call's return, in a context where the recursion guard is free. The stages that every
 * call needs call nothing, and so save no registers. For other work they jump, with the guard held.
 */
#include <linux/sched/task_stack.h>

#include "compat.h"
#include "core/call_stages.h"
#include "core/clock.h"
#include "core/recursion_guard.h"
#include "core/shortcuts.h"
#include "hooks/wrapper/call_slots.h"
#include "hooks/wrapper/fallback.h"
#include "hooks/wrapper/wrapper.h"
#include "sinks/aggregation.h"
#include "sinks/ring.h"

static __always_inline struct pt_regs *regs_around(unsigned long *result)
{
	return (void *)result - kw_result_offset(0);
}

/* For a call that has its duration, and has run the steps before @step. */
static __always_inline void finish(struct kw_call_slot *slot, const struct kw_step *step,
				   struct kw_hit *hit)
{
	struct kw_probe *probe = slot->probe;
	u16 work = slot->call.work;

	hit->at_return = true;
	hit->function = probe->function;
	/* A costly return can be shed, unless its entry could be, or has sent a stack. */
	if (work & (KW_WORK_STEPS | KW_WORK_KERNEL_STACK | KW_WORK_LATE_USER_STACK) &&
	    !kw_is_costly_at_entry(probe) && !(work & KW_WORK_USER_STACK) &&
	    kw_call_is_shed(probe))
		return;
	kw_call_finish(probe, &slot->call, step, hit);
}

static __always_inline void finish_in_wrapper(unsigned long *result, struct kw_call_slot *slot,
					      const struct kw_step *step)
{
	struct kw_hit hit = {
		.regs = regs_around(result),
		.pc = (unsigned long)kw_wrapper_return,
		.in_wrapper = true,
	};

	/* An unwinder wants more registers than the wrapper's frame has room for. */
	if (slot->call.work & (KW_WORK_KERNEL_STACK | KW_WORK_CONSUMER)) {
		struct pt_regs *regs = kw_call_scratch_regs();

		*kw_arch_result(regs, 0) = *kw_arch_result(hit.regs, 0);
		*kw_arch_result(regs, 1) = *kw_arch_result(hit.regs, 1);
		kw_arch_set_wrappers_frame(regs, result);
		hit.regs = regs;
	}
	finish(slot, step, &hit);
}

/* Gives the call its duration. Returns false, with the call counted, if its probe has stopped. */
static bool end_now(struct kw_call_slot *slot)
{
	struct kwitness_record *record = kw_record_of(&slot->call);

	if (unlikely(!READ_ONCE(slot->probe->live))) {
		kw_wrapper_ended_late(slot->probe);
		return false;
	}
	record->duration_ns = kw_duration_until(record, kw_now());
	return true;
}

static noinline void put_away(const struct kw_call_slots *slots, struct kw_call_slot *slot,
			      unsigned long irq_flags)
{
	kw_call_slot_put_away(slots, slot);
	kw_recursion_guard_put(irq_flags);
}

/* Ends a return. The call has been counted, so its probe may be freed once the guard is put. */
static __always_inline void go_back(struct kw_probe *probe, struct kw_call_slot *slot,
				    unsigned long irq_flags)
{
	if (kw_call_slot_become_spare(&kw_wrapping(probe)->call_slots, slot))
		kw_recursion_guard_put(irq_flags);
	else
		put_away(&kw_wrapping(probe)->call_slots, slot, irq_flags);
}

void kw_wrapper_leave_at(struct pt_regs *regs, struct kw_call_slot *slot)
{
	unsigned long irq_flags = kw_recursion_guard_get();

	if (end_now(slot))
		finish(slot, slot->probe->program->return_steps,
		       &(struct kw_hit) { .regs = regs, .pc = instruction_pointer(regs) });
	go_back(slot->probe, slot, irq_flags);
}

static noinline void leave_untimed(unsigned long *result, struct kw_call_slot *slot,
				   unsigned long irq_flags)
{
	if (end_now(slot))
		finish_in_wrapper(result, slot, slot->probe->program->return_steps);
	go_back(slot->probe, slot, irq_flags);
}

static noinline void leave_from(unsigned long *result, struct kw_call_slot *slot,
				unsigned long irq_flags, const struct kw_step *step)
{
	finish_in_wrapper(result, slot, step);
	go_back(slot->probe, slot, irq_flags);
}

/* Most calls that have steps at the return end here, turned down. */
static noinline void leave_with_work(unsigned long *result, struct kw_call_slot *slot,
				     unsigned long irq_flags)
{
	struct kwitness_record *record = kw_record_of(&slot->call);
	const struct kw_step *step = slot->probe->program->return_steps;

	if (slot->call.work & (KW_WORK_RETRY | KW_WORK_OWED) || !kw_cpu_is_calm() ||
	    kw_take_shortcuts(&step, regs_around(result), record,
			      kw_status_bytes(record)) != KW_STOP_FILTERED)
		return leave_from(result, slot, irq_flags, step);
	raw_cpu_inc(slot->probe->counters->filtered);
	go_back(slot->probe, slot, irq_flags);
}

/* From here to tally(), functions are for a record that is whole, and wanted. */
static noinline void deliver(struct kw_probe *probe, struct kw_call_slot *slot,
			     unsigned long irq_flags)
{
	struct kwitness_record *record = kw_record_of(&slot->call);
	u64 began = kw_work_begin(record->context);

	kw_call_deliver(probe, record, NULL);
	kw_work_end(record->context, began);
	go_back(probe, slot, irq_flags);
}

static __always_inline void tally_as(struct kw_probe *probe, struct kw_call_slot *slot,
				     unsigned long irq_flags, enum kw_key_kind kind)
{
	struct kwitness_record *record = kw_record_of(&slot->call);

	record->probe = probe->id;
	if (!kw_aggregation_add_again(probe->aggregation, &probe->program->aggregate, kind, record))
		return deliver(probe, slot, irq_flags);
	raw_cpu_inc(probe->counters->delivered);
	go_back(probe, slot, irq_flags);
}

static noinline void tally_by_words(struct kw_probe *probe, struct kw_call_slot *slot,
				    unsigned long irq_flags)
{
	tally_as(probe, slot, irq_flags, KW_KEY_WORDS);
}

static noinline void tally(struct kw_probe *probe, struct kw_call_slot *slot,
			   unsigned long irq_flags)
{
	enum kw_key_kind kind = probe->program->aggregate.key_kind;

	if (kind == KW_KEY_NONE)
		tally_as(probe, slot, irq_flags, KW_KEY_NONE);
	else if (kind == KW_KEY_WORDS)
		tally_by_words(probe, slot, irq_flags);
	else
		deliver(probe, slot, irq_flags);
}

void kw_wrapper_leave(unsigned long *result, struct kw_call_slot *slot)
{
	struct kwitness_record *record = kw_record_of(&slot->call), *to;
	unsigned long irq_flags = kw_recursion_guard_get();
	struct kw_probe *probe = slot->probe;
	struct kw_ring *ring;
	size_t size;
	u64 now;

	if (unlikely(!READ_ONCE(probe->live) || !kw_now_quickly(&now) ||
		     check_sub_overflow(now, record->time_ns, &record->duration_ns)))
		return leave_untimed(result, slot, irq_flags);
	if (record->duration_ns < probe->program->min_duration &&
	    !(slot->call.work & KW_WORK_OWED)) {
		raw_cpu_inc(probe->counters->filtered);
		return go_back(probe, slot, irq_flags);
	}
	kw_fetch_result(probe->program, regs_around(result), record);
	if (slot->call.work)
		return slot->call.work == KW_WORK_AGGREGATION ?
		       tally(probe, slot, irq_flags) : leave_with_work(result, slot, irq_flags);

	ring = raw_cpu_ptr(probe->ring);
	size = record->size;
	if (unlikely(!kw_ring_is_easy(ring, size)))
		return deliver(probe, slot, irq_flags);
	to = kw_ring_next(ring);
	to->probe = probe->id;
	to->cpu = raw_smp_processor_id();
	kw_ring_copy(to, record, size);
	kw_ring_advance(ring, size);
	raw_cpu_inc(probe->counters->delivered);
	go_back(probe, slot, irq_flags);
}

/* Under RCU. A slot that is not the current task's was only left on its stack by an old call. */
static void abandon(struct kw_call_slot *slot)
{
	unsigned long irq_flags;

	if (!slot || READ_ONCE(slot->task) != current)
		return;
	irq_flags = kw_recursion_guard_get();
	if (READ_ONCE(slot->probe->live)) {
		kw_call_lost(slot->probe, KWITNESS_LOSS_ABANDONED);
		kw_call_release(slot->probe, &slot->call, false);
	} else {
		kw_wrapper_ended_late(slot->probe);
	}
	kw_call_slot_give(&kw_wrapping(slot->probe)->call_slots, slot);
	kw_recursion_guard_put(irq_flags);
}

/* Nothing but a wrapper's frame or a fallback's hooked return points to a slot. */
void kw_wrapper_abandon_calls(void)
{
	const unsigned long *word = __builtin_frame_address(0);
	const unsigned long *end = task_stack_page(current) + THREAD_SIZE;
	struct llist_node *node;

	rcu_read_lock();
	for (node = kw_first_return(); node; node = node->next)
		abandon(kw_fallback_slot(node));
	for (; word < end; word++)
		abandon(kw_call_slot_at(READ_ONCE_NOCHECK(*word)));
	rcu_read_unlock();
}
