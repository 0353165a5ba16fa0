// SPDX-License-Identifier: GPL-2.0
/*
 * A wrapped call's entry and return. Its hit has been counted, and its context is one in
 * which the recursion guard is free. Each has a fast path for the usual case, which calls nothing.
 */
#include <linux/sched/task_stack.h>

#include "compat.h"
#include "core/clock.h"
#include "core/recursion_guard.h"
#include "core/tasks.h"
#include "hooks/wrapper/call_slots.h"
#include "hooks/wrapper/fallback.h"
#include "hooks/wrapper/wrapper.h"
#include "sinks/aggregation.h"
#include "sinks/ring.h"

/* Nested wrappers must not be what makes a stack overflow. */
#define STACK_RESERVE (THREAD_SIZE / 4)

/* Copying this many is quicker than counting them. */
#define ALWAYS_COPIED 4
#define COPYING_ROOM KWITNESS_DATA_OFFSET(KW_MAX_COPIED_SLOTS)

static unsigned int offset_in(struct pt_regs *regs, unsigned long *reg)
{
	return (void *)reg - (void *)regs;
}

/* The number of the argument, or of the word of the result, that it reads; or -1. */
static int position_of(const struct kwitness_op *op, bool at_entry)
{
	struct pt_regs regs;
	int i;

	if (op->code != KWITNESS_OP_REG || op->a != KW_REG_PLAIN)
		return -1;
	for (i = 0; i < (at_entry ? KW_ARCH_ARGUMENT_REGISTERS : 2); i++)
		if (op->imm == offset_in(&regs, at_entry ? kw_arch_argument(&regs, i) :
							   kw_arch_result(&regs, i)))
			return i;
	return -1;
}

bool kw_wrapper_can_run(const struct kw_program *program)
{
	u32 i;

	for (i = 0; i < program->nr_ops; i++) {
		const struct kwitness_op *op = &program->ops[i];

		if (op->code == KWITNESS_OP_REG && op->a != KW_REG_FP && op->a != KW_REG_NONE &&
		    position_of(op, i < program->nr_entry_ops) < 0)
			return false;
	}
	return true;
}

static bool can_be_deferred(const struct kw_program *program)
{
	const struct kwitness_op *op;

	for (op = program->ops; op < program->ops + program->nr_entry_ops; op++)
		if (position_of(op, true) < 0 && op->code != KWITNESS_OP_KERNEL_STACK)
			return false;
	return true;
}

static bool only_copies(const struct kw_program *program)
{
	u32 i;

	for (i = 0; i < program->nr_ops; i++) {
		bool at_entry = i < program->nr_entry_ops;
		int position = position_of(&program->ops[i], at_entry);

		if (program->ops[i].dst != i || (at_entry ? position < 0 : position != 0))
			return false;
	}
	return program->nr_ops <= min(program->nr_entry_ops + 1, (u32)KW_MAX_COPIED_SLOTS);
}

void kw_wrapper_choose_route(struct kw_probe *probe)
{
	const struct kw_program *program = probe->program;
	struct kw_wrapping *wrapping = kw_wrapping(probe);
	const struct kwitness_record first = {
		.size = KWITNESS_DATA_OFFSET(program->nr_slots),
		.type = KWITNESS_RECORD_CALL,
		.nr_slots = program->nr_slots,
	};
	u32 i;

	BUILD_BUG_ON(COPYING_ROOM > KW_EASY_SIZE);
	memcpy(&wrapping->head, &first, sizeof(wrapping->head));
	wrapping->is_deferred = can_be_deferred(program) && probe->tasks->ns == &init_pid_ns &&
				!probe->consumer;
	if (!wrapping->is_deferred || !only_copies(program))
		return;
	if (program->aggregate.is_wanted) {
		if (!program->nr_slots)
			wrapping->route = KW_ROUTE_AGGREGATE;
		return;
	}
	wrapping->route = KW_ROUTE_COPY_TO_RING;
	wrapping->ring = kw_rings_per_cpu(probe->rings);
	wrapping->nr_arguments = program->nr_entry_ops;
	wrapping->nr_slots = program->nr_slots;
	wrapping->record_size = first.size;
	for (i = 0; i < program->nr_entry_ops; i++)
		wrapping->arguments[i] = position_of(&program->ops[i], true);
}

/* Only a task's own stack can be measured; an interrupt's has fewer frames. */
static __always_inline bool stack_is_short(const void *stack_pointer)
{
	return (unsigned long)(stack_pointer - task_stack_page(current)) < STACK_RESERVE;
}

/* Begins a record whose program runs at the return. wrapper.S then saves the arguments. */
static __always_inline void begin_deferred(struct kw_probe *probe, struct kw_call_slot *slot,
					   u64 now)
{
	struct kwitness_record *record = kw_record_of(&slot->call);

	record->time_ns = now;
	*(u64 *)record = kw_wrapping(probe)->head;
	record->pid = current->tgid;
	record->tid = current->pid;
	kw_current_comm(record->comm);
	if (unlikely(!in_task()))
		record->context = kw_context_of(hardirq_count());
}

static struct pt_regs *regs_with(const unsigned long *arguments)
{
	struct pt_regs *regs = kw_call_scratch_regs();
	unsigned int i;

#pragma GCC unroll 8
	for (i = 0; i < KW_ARCH_ARGUMENT_REGISTERS; i++)
		*kw_arch_argument(regs, i) = arguments[i];
	return regs;
}

static bool begin(struct kw_probe *probe, struct kw_call_slot *slot, const unsigned long *arguments)
{
	if (kw_wrapping(probe)->is_deferred) {
		begin_deferred(probe, slot, kw_now());
		return true;
	}
	return kw_call_begin(probe, &slot->call, &(struct kw_hit) {
		.regs = regs_with(arguments),
		.context = kw_context_of(hardirq_count()),
		.at_entry = true,
	});
}

static __always_inline struct kw_wrapper_plan plan_for(struct kw_probe *probe,
						       struct kw_call_slot *slot)
{
	if (slot) {
		slot->probe = probe;
		slot->task = current;
	}
	return (struct kw_wrapper_plan) { slot, kw_wrapping(probe)->body };
}

/* Returns NULL if the call is not traced; it has then been counted. */
static struct kw_call_slot *begin_in_slot(struct kw_probe *probe, const unsigned long *arguments)
{
	struct kw_call_slot *slot;

	if (!READ_ONCE(probe->live)) {
		kw_wrapper_ended_late(probe);
		return NULL;
	}
	slot = stack_is_short(arguments) ? NULL :
					   kw_call_slot_take(&kw_wrapping(probe)->call_slots);
	if (!slot) {
		kw_call_lost(probe, KWITNESS_LOSS_TOO_DEEP);
		return NULL;
	}
	if (begin(probe, slot, arguments))
		return slot;
	kw_call_slot_give(&kw_wrapping(probe)->call_slots, slot);
	return NULL;
}

static noinline struct kw_wrapper_plan enter(const unsigned long *arguments, struct kw_probe *probe)
{
	unsigned long irq_flags = kw_recursion_guard_get();
	struct kw_wrapper_plan plan = plan_for(probe, begin_in_slot(probe, arguments));

	/* If the call has been counted, its probe may be freed from here on. */
	kw_recursion_guard_put(irq_flags);
	return plan;
}

struct kw_wrapper_plan kw_wrapper_enter(const unsigned long *arguments, unsigned long stub)
{
	struct kw_probe *probe = kw_probe_of_stub[stub];
	struct kw_call_slot *slot;
	u64 now;

	if (unlikely(!kw_wrapping(probe)->is_deferred || stack_is_short(arguments) ||
		     !kw_now_quickly(&now)))
		return enter(arguments, probe);
	slot = kw_call_slot_take_spare(&kw_wrapping(probe)->call_slots);
	if (unlikely(!slot))
		return enter(arguments, probe);
	begin_deferred(probe, slot, now);
	return plan_for(probe, slot);
}

/* @to has COPYING_ROOM bytes. */
static __always_inline void copy_call(struct kwitness_record *to, const struct kw_probe *probe,
				      struct kw_call_slot *slot, const unsigned long *result,
				      u64 now)
{
	const struct kwitness_record *begun = kw_record_of(&slot->call);
	const struct kw_wrapping *wrapping = kw_wrapping(probe);
	unsigned long i;

	to->time_ns = begun->time_ns;
	kw_end_record(to, now);
	*(u64 *)to = *(u64 *)begun;
	to->probe = probe->id;
	to->cpu = raw_smp_processor_id();
	*(u64 *)&to->pid = *(u64 *)&begun->pid;
	memcpy(to->comm, begun->comm, sizeof(to->comm));
#pragma GCC unroll 4
	for (i = 0; i < ALWAYS_COPIED; i++)
		to->slots[i] = slot->arguments[wrapping->arguments[i]];
	for (; unlikely(i < wrapping->nr_arguments); i++)
		to->slots[i] = slot->arguments[wrapping->arguments[i]];
	to->slots[wrapping->nr_arguments] = *result;
	to->slots[wrapping->nr_slots] = KWITNESS_STATUS_OK;
}

static bool copy_to_ring(struct kw_probe *probe, struct kw_call_slot *slot,
			 const unsigned long *result)
{
	size_t room;
	void *to = kw_rings_claim(probe->rings, &room);

	if (room < COPYING_ROOM)
		return false;
	copy_call(to, probe, slot, result, kw_now());
	kw_rings_commit(probe->rings, kw_wrapping(probe)->record_size);
	return true;
}

/* @at_return is NULL in a wrapper, which has only the result and @base. */
static noinline void finish(const unsigned long *result, struct kw_call_slot *slot,
			    unsigned long base, struct pt_regs *at_return)
{
	struct kw_probe *probe = slot->probe;
	struct kw_hit hit = {
		.pc = at_return ? instruction_pointer(at_return) : (unsigned long)kw_wrapper_return,
		.at_return = true,
		.in_wrapper = !at_return,
		.function = probe->function,
	};

	if (kw_wrapping(probe)->route == KW_ROUTE_COPY_TO_RING &&
	    copy_to_ring(probe, slot, result)) {
		raw_cpu_inc(probe->counters->delivered);
		return;
	}
	hit.regs = regs_with(slot->arguments);
	if (kw_wrapping(probe)->is_deferred) {
		if (kw_call_is_shed(probe))
			return;
		kw_record_of(&slot->call)->probe = probe->id;
		slot->call.verdict = kw_fetch_entry(probe->program, &hit, &init_pid_ns,
						    kw_record_of(&slot->call));
	}
	if (at_return) {
		hit.regs = at_return;
	} else {
		*kw_arch_result(hit.regs, 0) = result[0];
		*kw_arch_result(hit.regs, 1) = result[1];
		kw_arch_set_wrappers_frame(hit.regs, result, base);
	}
	kw_call_finish(probe, &slot->call, &hit);
}

static __always_inline void end_call(const unsigned long *result, struct kw_call_slot *slot,
				     unsigned long base, struct pt_regs *at_return)
{
	struct kw_probe *probe = slot->probe;
	unsigned long irq_flags = kw_recursion_guard_get();

	if (unlikely(!READ_ONCE(probe->live)))
		kw_wrapper_ended_late(probe);
	else
		finish(result, slot, base, at_return);
	kw_call_slot_give(&kw_wrapping(probe)->call_slots, slot);
	kw_recursion_guard_put(irq_flags);
}

static noinline void leave(const unsigned long *result, struct kw_call_slot *slot,
			   unsigned long base)
{
	end_call(result, slot, base, NULL);
}

void kw_wrapper_leave_at(struct pt_regs *regs, struct kw_call_slot *slot)
{
	end_call(kw_arch_result(regs, 0), slot, 0, regs);
}

static noinline void put_away(struct kw_call_slot *slot, unsigned long irq_flags)
{
	kw_call_slot_put_away(&kw_wrapping(slot->probe)->call_slots, slot);
	kw_recursion_guard_put(irq_flags);
}

static __always_inline void end_quickly(struct kw_probe *probe, struct kw_call_slot *slot,
					unsigned long irq_flags)
{
	raw_cpu_inc(probe->counters->delivered);
	if (kw_call_slot_become_spare(&kw_wrapping(probe)->call_slots, slot))
		kw_recursion_guard_put(irq_flags);
	else
		put_away(slot, irq_flags);
}

static noinline void leave_to_aggregation(const unsigned long *result, struct kw_call_slot *slot)
{
	unsigned long irq_flags = kw_recursion_guard_get();
	struct kw_probe *probe = slot->probe;
	u64 now, begun = kw_record_of(&slot->call)->time_ns;

	if (likely(READ_ONCE(probe->live) && kw_now_quickly(&now) && now >= begun &&
		   kw_aggregation_add_again(probe->aggregation, probe->id, now - begun)))
		return end_quickly(probe, slot, irq_flags);
	kw_recursion_guard_put(irq_flags);
	leave(result, slot, 0);
}

void kw_wrapper_leave(const unsigned long *result, struct kw_call_slot *slot, unsigned long base)
{
	struct kw_probe *probe = slot->probe;
	unsigned long irq_flags;
	struct kw_ring *ring;
	u64 now;

	if (kw_wrapping(probe)->route != KW_ROUTE_COPY_TO_RING)
		return kw_wrapping(probe)->route == KW_ROUTE_AGGREGATE ?
		       leave_to_aggregation(result, slot) : leave(result, slot, base);
	irq_flags = kw_recursion_guard_get();
	if (unlikely(!READ_ONCE(probe->live) || !kw_now_quickly(&now)))
		goto slowly;
	ring = raw_cpu_ptr(kw_wrapping(probe)->ring);
	if (unlikely(!kw_ring_is_easy(ring)))
		goto slowly;
	copy_call(kw_ring_next(ring), probe, slot, result, now);
	kw_ring_advance(ring, kw_wrapping(probe)->record_size);
	return end_quickly(probe, slot, irq_flags);
slowly:
	kw_recursion_guard_put(irq_flags);
	leave(result, slot, 0);
}

/* Under RCU. A slot that is not the current task's was only left on its stack by an old call. */
static void abandon(struct kw_call_slot *slot)
{
	unsigned long irq_flags;

	if (!slot || READ_ONCE(slot->task) != current)
		return;
	irq_flags = kw_recursion_guard_get();
	if (READ_ONCE(slot->probe->live))
		kw_call_lost(slot->probe, KWITNESS_LOSS_ABANDONED);
	else
		kw_wrapper_ended_late(slot->probe);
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
