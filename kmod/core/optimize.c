// SPDX-License-Identifier: GPL-2.0
/* Decides all that can be decided of a verified program before it runs. */
#include <linux/bits.h>
#include <linux/limits.h>

#include "arch/arch.h"
#include "core/program.h"

static bool copies_register(const struct kwitness_op *op)
{
	return op->code == KWITNESS_OP_REG && op->a == KW_REG_PLAIN;
}

static void remove_step(struct kw_program *program, struct kw_step *step)
{
	program->nr_steps--;
	memmove(step, step + 1, (program->steps + program->nr_steps - step) * sizeof(*step));
	program->return_steps -= step < program->return_steps;
}

static struct kw_step *first_use_at_entry(struct kw_program *program, u32 slot)
{
	struct kw_step *step = program->steps;

	while (step->shortcut != KW_SHORTCUT_END && !kw_op_uses_slot(&step->op, slot))
		step++;
	return step;
}

/* A slot that starts as something else gets the first argument, which its own step overwrites. */
static void hoist_registers(struct kw_program *program)
{
	u32 slot;

	for (slot = 0; slot < KW_MAX_COPIED; slot++) {
		struct kw_step *step = first_use_at_entry(program, slot);

		program->copied[slot] = kw_argument_offset(0);
		if (!copies_register(&step->op))
			continue;
		program->copied[slot] = step->op.imm;
		program->nr_copied = slot + 1;
		remove_step(program, step);
	}
	program->is_wide |= program->nr_copied > KW_ALWAYS_COPIED;
}

/* Gives a comparison with a constant its range. False if it is none, or no value passes it. */
static bool find_range(struct kw_step *step)
{
	const struct kwitness_op *op = &step->op;
	u64 lowest = op->flags & KWITNESS_OP_F_SIGNED ? BIT_ULL(63) : 0, highest = lowest - 1;
	u64 low = op->imm, high = op->imm;

	if (op->code < KWITNESS_OP_EQ || op->code > KWITNESS_OP_GE ||
	    !(op->flags & KWITNESS_OP_F_IMM) || (op->code == KWITNESS_OP_LT && op->imm == lowest) ||
	    (op->code == KWITNESS_OP_GT && op->imm == highest))
		return false;
	if (op->code == KWITNESS_OP_NE) {
		low++;
		high--;
	} else if (op->code == KWITNESS_OP_LT || op->code == KWITNESS_OP_LE) {
		low = lowest;
		high -= op->code == KWITNESS_OP_LT;
	} else if (op->code != KWITNESS_OP_EQ) {
		low += op->code == KWITNESS_OP_GT;
		high = highest;
	}
	step->low = low;
	step->span = high - low;
	return true;
}

static enum kw_shortcut shortcut_for_read(const struct kw_program *program, struct kw_step *step)
{
	const struct kwitness_op *op = &step->op;

	/* A user probe has interrupts on, and each of its reads has one of these. */
	if (op->flags & (KWITNESS_OP_F_USER | KWITNESS_OP_F_KERNEL))
		return KW_SHORTCUT_NONE;
	if (op->code == KWITNESS_OP_FD)
		return KW_SHORTCUT_FD;
	if (op->code == KWITNESS_OP_PATH)
		return op->flags & KWITNESS_OP_F_IMM ? KW_SHORTCUT_PATH : KW_SHORTCUT_NONE;
	if (op->code == KWITNESS_OP_LOAD) {
		step->mask = GENMASK_ULL(op->size * BITS_PER_BYTE - 1, 0);
		return KW_SHORTCUT_LOAD;
	}
	/* The largest records have no room for a word that reaches past their end. */
	if (program->max_record_size == KW_MAX_RECORD_SIZE)
		return KW_SHORTCUT_NONE;
	return op->code == KWITNESS_OP_STRING ? KW_SHORTCUT_STRING : KW_SHORTCUT_BUFFER;
}

static enum kw_shortcut shortcut_for(const struct kw_program *program, struct kw_step *step)
{
	const struct kwitness_op *op = &step->op;

	switch (op->code) {
	case KWITNESS_OP_REG:
		return copies_register(op) ? KW_SHORTCUT_REGISTER : KW_SHORTCUT_NONE;
	case KWITNESS_OP_LOAD:
	case KWITNESS_OP_STRING:
	case KWITNESS_OP_BUFFER:
	case KWITNESS_OP_PATH:
	case KWITNESS_OP_FD:
		return shortcut_for_read(program, step);
	case KWITNESS_OP_PID:
		return KW_SHORTCUT_PID;
	case KWITNESS_OP_COMM:
		return step < program->return_steps ? KW_SHORTCUT_COMM : KW_SHORTCUT_NONE;
	case KWITNESS_OP_WORD:
		return KW_SHORTCUT_WORD;
	case KWITNESS_OP_BOTH:
	case KWITNESS_OP_EITHER:
		step->low = op->code == KWITNESS_OP_BOTH ? 2 : 1;
		return KW_SHORTCUT_LOGIC;
	case KWITNESS_OP_BITS:
		step->shift = op->imm;
		step->mask = GENMASK_ULL(op->size - 1, 0);
		step->sign = op->flags & KWITNESS_OP_F_SIGNED ? BIT_ULL(op->size - 1) : 0;
		return KW_SHORTCUT_BITS;
	case KWITNESS_OP_AND:
		step->mask = op->imm;
		return op->flags & KWITNESS_OP_F_IMM ? KW_SHORTCUT_BITS : KW_SHORTCUT_NONE;
	default:
		if (!find_range(step))
			return KW_SHORTCUT_NONE;
		return step[1].shortcut == KW_SHORTCUT_REQUIRE && step[1].op.a == op->dst ?
		       KW_SHORTCUT_FILTER : KW_SHORTCUT_RANGE;
	}
}

/* Nearly all calls fail a test for slow ones, so it is made before anything else. */
static void hoist_duration(struct kw_program *program)
{
	struct kw_step *step = program->return_steps;
	u16 slot = step->op.dst;

	if (step->op.code != KWITNESS_OP_DURATION || step[1].shortcut != KW_SHORTCUT_FILTER ||
	    step[1].op.a != slot || step[1].op.dst != slot || step[1].span != U64_MAX - step[1].low)
		return;
	program->min_duration = step[1].low;
	remove_step(program, step);
	remove_step(program, step);
	*step = (struct kw_step) { .op = { .code = KWITNESS_OP_CONST, .dst = slot, .imm = 1 } };
	if (step[1].op.code == KWITNESS_OP_REG && step[1].op.dst == slot)
		remove_step(program, step);
}

static void hoist_result(struct kw_program *program)
{
	struct kw_step *step = program->return_steps;

	if (!copies_register(&step->op) || step->op.imm != kw_result_offset(0) ||
	    step[1].shortcut != KW_SHORTCUT_END)
		return;
	program->result_offset = offsetof(struct kwitness_record, slots[step->op.dst]);
	program->result_status_offset = KWITNESS_STATUS_OFFSET(program->nr_slots) + step->op.dst;
	remove_step(program, step);
}

static void put_off_comm(struct kw_program *program)
{
	struct kw_step *step, *comm = NULL;

	kw_for_each_step(step, program) {
		if (comm && step->op.a == comm->op.dst &&
		    (step->op.code == KWITNESS_OP_WORD || step->op.code == KWITNESS_OP_GLOB))
			return;
		if (!comm && step->shortcut == KW_SHORTCUT_COMM)
			comm = step;
	}
	if (!comm)
		return;
	program->aggregate.comm_slot = comm->op.dst;
	remove_step(program, comm);
}

void kw_program_optimize(struct kw_program *program, struct pid_namespace *ns)
{
	struct kw_step *step;

	hoist_registers(program);
	kw_for_each_step(step, program) {
		if (step->op.code == KWITNESS_OP_PID || step->op.code == KWITNESS_OP_CURRENT)
			step->ns = ns;
		if (!step->shortcut)
			step->shortcut = shortcut_for(program, step);
	}
	hoist_duration(program);
	hoist_result(program);
	/* The head of an end's record gets the start's name. */
	if (program->aggregate.is_wanted && !program->is_end)
		put_off_comm(program);
}
