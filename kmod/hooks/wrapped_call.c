// SPDX-License-Identifier: GPL-2.0
/*
 * A wrapped call's entry and return. Its hit has been counted, and its context is one in
 * which the writer is free. Each has a quick way for plain probes, which calls nothing.
 */
#include <linux/sched/task_stack.h>

#include "core/clock.h"
#include "core/tasks.h"
#include "core/writer.h"
#include "hooks/cells.h"
#include "hooks/wrapped_call.h"
#include "hooks/wrapper.h"
#include "sinks/ring.h"

/* Nested wrappers must not be what makes a stack overflow. */
#define STACK_RESERVE (THREAD_SIZE / 4)

/* All the argument registers are copied, which is quicker than counting them. */
#define PLAIN_ROOM KWITNESS_DATA_OFFSET(KW_ARCH_ARGUMENT_REGISTERS + 1)
/* Their statuses are one word. */
#define MAX_PLAIN_SLOTS 8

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

static bool is_plain(const struct kw_program *program)
{
	u32 i;

	for (i = 0; i < program->nr_ops; i++) {
		bool at_entry = i < program->nr_entry_ops;

		if (program->ops[i].dst != i ||
		    position_of(&program->ops[i], at_entry) != (at_entry ? i : 0))
			return false;
	}
	return program->nr_ops <= min(program->nr_entry_ops + 1, (u32)MAX_PLAIN_SLOTS);
}

void kw_wrapper_choose_route(struct kw_probe *probe)
{
	const struct kw_program *program = probe->program;
	struct kw_wrapping *wrapping = &probe->wrapping;
	const struct kwitness_record first = {
		.size = KWITNESS_DATA_OFFSET(program->nr_slots),
		.type = KWITNESS_RECORD_CALL,
		.nr_slots = program->nr_slots,
	};

	if (!is_plain(program) || probe->tasks->ns != &init_pid_ns || probe->listener)
		return;
	wrapping->route = program->tally.is_wanted ? KW_PLAIN_TO_TALLY : KW_PLAIN_TO_RING;
	wrapping->ring = kw_rings_per_cpu(probe->rings);
	wrapping->nr_arguments = program->nr_entry_ops;
	wrapping->nr_slots = program->nr_slots;
	wrapping->record_size = first.size;
	memcpy(&wrapping->head, &first, sizeof(wrapping->head));
}

/* Only a task's own stack can be measured; an interrupt's has fewer frames. */
static __always_inline bool stack_is_short(const void *stack_pointer)
{
	return (unsigned long)(stack_pointer - task_stack_page(current)) < STACK_RESERVE;
}

static __always_inline void occupy(struct kw_cell *cell, struct kw_probe *probe)
{
	cell->task = current;
	cell->probe = probe;
}

static void vacate(struct kw_cell *cell, struct kw_probe *probe)
{
	cell->task = NULL;
	kw_cell_give(&probe->wrapping.cells, cell);
}

/* All but the time. */
static __always_inline void begin_plain(struct kw_probe *probe, struct kwitness_record *record)
{
	*(u64 *)record = probe->wrapping.head;
	record->pid = current->tgid;
	record->tid = current->pid;
	kw_current_comm(record->comm);
}

static bool begin(struct kw_probe *probe, struct kw_cell *cell, const unsigned long *arguments)
{
	struct kwitness_record *record = kw_record_of(&cell->call);
	struct pt_regs regs;
	const struct kw_hit hit = {
		.regs = &regs,
		.context = kw_context_of(hardirq_count()),
		.at_entry = true,
	};
	unsigned int i;

	if (probe->wrapping.route != KW_NOT_PLAIN) {
		begin_plain(probe, record);
		record->context = hit.context;
		record->time_ns = kw_now();
		return true;
	}
	for (i = 0; i < KW_ARCH_ARGUMENT_REGISTERS; i++)
		*kw_arch_argument(&regs, i) = arguments[i];
	return kw_call_begin(probe, &cell->call, &hit);
}

/* It has the writer, and puts it. */
static noinline struct kw_wrapper_plan enter_fully(const unsigned long *arguments,
						   struct kw_probe *probe, unsigned long irq_flags)
{
	struct kw_wrapper_plan plan = { .body = probe->wrapping.body };

	if (!READ_ONCE(probe->live)) {
		kw_wrapper_ended_late(probe);
		goto out;
	}
	plan.cell = stack_is_short(arguments) ? NULL : kw_cell_take(&probe->wrapping.cells);
	if (!plan.cell) {
		kw_call_lost(probe, KWITNESS_LOSS_TOO_DEEP);
	} else if (begin(probe, plan.cell, arguments)) {
		occupy(plan.cell, probe);
	} else {
		vacate(plan.cell, probe);
		plan.cell = NULL;
	}
out:
	kw_writer_put(irq_flags);
	return plan;
}

struct kw_wrapper_plan kw_wrapper_enter(const unsigned long *arguments, unsigned long stub)
{
	struct kw_probe *probe = kw_probe_of_stub[stub];
	unsigned long irq_flags = kw_writer_get();
	struct kw_cell *cell;
	u64 now;

	if (unlikely(probe->wrapping.route == KW_NOT_PLAIN || !in_task() ||
		     stack_is_short(arguments) || !kw_now_quickly(&now)))
		return enter_fully(arguments, probe, irq_flags);
	cell = kw_cell_take_spare(&probe->wrapping.cells);
	if (unlikely(!cell))
		return enter_fully(arguments, probe, irq_flags);
	occupy(cell, probe);
	kw_record_of(&cell->call)->time_ns = now;
	begin_plain(probe, kw_record_of(&cell->call));
	kw_writer_put(irq_flags);
	return (struct kw_wrapper_plan) { cell, probe->wrapping.body };
}

/* @to has PLAIN_ROOM bytes. */
static __always_inline void write_plain(struct kwitness_record *to, const struct kw_probe *probe,
					struct kw_cell *cell, unsigned long result, u64 now)
{
	const struct kwitness_record *begun = kw_record_of(&cell->call);
	unsigned int i;

	to->time_ns = begun->time_ns;
	kw_end_record(to, now);
	*(u64 *)to = *(u64 *)begun;
	to->probe = probe->id;
	to->cpu = raw_smp_processor_id();
	*(u64 *)&to->pid = *(u64 *)&begun->pid;
	memcpy(to->comm, begun->comm, sizeof(to->comm));
#pragma GCC unroll 8
	for (i = 0; i < KW_ARCH_ARGUMENT_REGISTERS; i++)
		to->slots[i] = READ_ONCE(cell->arguments[i]);
	to->slots[probe->wrapping.nr_arguments] = result;
	to->slots[probe->wrapping.nr_slots] = KWITNESS_STATUS_OK;
}

static void finish_plain(struct kw_probe *probe, struct kw_cell *cell, unsigned long result)
{
	u64 record[PLAIN_ROOM / sizeof(u64)];

	write_plain((struct kwitness_record *)record, probe, cell, result, kw_now());
	kw_call_deliver(probe, (struct kwitness_record *)record, NULL);
}

static void finish(struct kw_probe *probe, struct kw_cell *cell, struct kw_wrapper_result result,
		   unsigned long frame, unsigned long base)
{
	struct pt_regs regs;
	const struct kw_hit hit = {
		.regs = &regs,
		.pc = (unsigned long)kw_wrapper_return,
		.at_return = true,
		.function = probe->function,
	};

	if (probe->program->kernel_stack_slot != KW_NO_SLOT) {
		memset(&regs, 0, sizeof(regs));
		kw_arch_set_frame(&regs, frame, base);
	}
	*kw_arch_result(&regs, 0) = result.first;
	*kw_arch_result(&regs, 1) = result.second;
	kw_call_finish(probe, &cell->call, &hit);
}

/* It has the writer, and puts it. */
static noinline struct kw_wrapper_result leave_fully(unsigned long first, unsigned long second,
						     struct kw_cell *cell, unsigned long frame,
						     unsigned long base, unsigned long irq_flags)
{
	const struct kw_wrapper_result result = { first, second };
	struct kw_probe *probe = cell->probe;

	if (!READ_ONCE(probe->live))
		kw_wrapper_ended_late(probe);
	else if (probe->wrapping.route == KW_NOT_PLAIN)
		finish(probe, cell, result, frame, base);
	else
		finish_plain(probe, cell, first);
	vacate(cell, probe);
	kw_writer_put(irq_flags);
	return result;
}

struct kw_wrapper_result kw_wrapper_leave(unsigned long first, unsigned long second,
					  struct kw_cell *cell, unsigned long frame,
					  unsigned long base)
{
	struct kw_probe *probe = cell->probe;
	unsigned long irq_flags = kw_writer_get();
	struct kw_ring *ring;
	u64 now;

	if (unlikely(!READ_ONCE(probe->live) || probe->wrapping.route != KW_PLAIN_TO_RING))
		return leave_fully(first, second, cell, frame, base, irq_flags);
	ring = raw_cpu_ptr(probe->wrapping.ring);
	if (unlikely(!kw_ring_is_easy(ring) || !kw_now_quickly(&now)))
		return leave_fully(first, second, cell, frame, base, irq_flags);
	write_plain(kw_ring_next(ring), probe, cell, first, now);
	kw_ring_advance(ring, probe->wrapping.record_size);
	raw_cpu_inc(probe->counters->delivered);
	cell->task = NULL;
	if (!kw_cell_give_spare(&probe->wrapping.cells, cell))
		kw_cell_give(&probe->wrapping.cells, cell);
	kw_writer_put(irq_flags);
	return (struct kw_wrapper_result) { first, second };
}

/* Nothing but a wrapper's frame, or what is left of one, points to a cell. */
void kw_wrapper_abandon_calls(void)
{
	const unsigned long *word = __builtin_frame_address(0);
	const unsigned long *end = task_stack_page(current) + THREAD_SIZE;

	rcu_read_lock();
	for (; word < end; word++) {
		struct kw_cell *cell = kw_cell_at(READ_ONCE_NOCHECK(*word));
		unsigned long irq_flags;

		if (!cell || READ_ONCE(cell->task) != current)
			continue;
		irq_flags = kw_writer_get();
		if (READ_ONCE(cell->probe->live))
			kw_call_lost(cell->probe, KWITNESS_LOSS_ABANDONED);
		else
			kw_wrapper_ended_late(cell->probe);
		vacate(cell, cell->probe);
		kw_writer_put(irq_flags);
	}
	rcu_read_unlock();
}
