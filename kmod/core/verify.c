// SPDX-License-Identifier: GPL-2.0
/*
 * Proves what fetch.c relies on: every slot is in range and written before it
 * is read or delivered, and the largest possible record fits its storage.
 */
#include <linux/sched.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "arch/fp.h"
#include "arch/memory.h"
#include "core/limits.h"
#include "core/program.h"

enum slot_holds { NOTHING, NUMBER, DATA, STACK };

/* The fields and flags that an operation uses. */
struct op_rule {
	bool known, a, b, imm, makes_data, is_stack, has_no_dst;
	u16 flags;
	u32 max_size;
};

#define BINARY(extra) { .known = true, .a = true, .b = true, .flags = KWITNESS_OP_F_IMM | (extra) }
#define READS_MEMORY .known = true, .a = true, .imm = true

static const struct op_rule rules[] = {
	[KWITNESS_OP_CONST]	= { .known = true, .imm = true },
	[KWITNESS_OP_REG]	= { .known = true, .imm = true },
	[KWITNESS_OP_PID]	= { .known = true },
	[KWITNESS_OP_LOAD]	= { READS_MEMORY, .flags = KWITNESS_OP_F_USER, .max_size = 8 },
	[KWITNESS_OP_BITS]	= { .known = true, .a = true, .imm = true,
				    .flags = KWITNESS_OP_F_SIGNED, .max_size = 64 },
	[KWITNESS_OP_DURATION]	= { .known = true },
	[KWITNESS_OP_WORD]	= { .known = true, .a = true, .imm = true },
	[KWITNESS_OP_BOTH]	= { .known = true, .a = true, .b = true },
	[KWITNESS_OP_EITHER]	= { .known = true, .a = true, .b = true },
	[KWITNESS_OP_ADD]	= BINARY(0),
	[KWITNESS_OP_SUB]	= BINARY(0),
	[KWITNESS_OP_MUL]	= BINARY(0),
	[KWITNESS_OP_DIV]	= BINARY(KWITNESS_OP_F_SIGNED),
	[KWITNESS_OP_MOD]	= BINARY(KWITNESS_OP_F_SIGNED),
	[KWITNESS_OP_AND]	= BINARY(0),
	[KWITNESS_OP_OR]	= BINARY(0),
	[KWITNESS_OP_XOR]	= BINARY(0),
	[KWITNESS_OP_SHL]	= BINARY(0),
	[KWITNESS_OP_SHR]	= BINARY(KWITNESS_OP_F_SIGNED),
	[KWITNESS_OP_EQ]	= BINARY(0),
	[KWITNESS_OP_NE]	= BINARY(0),
	[KWITNESS_OP_LT]	= BINARY(KWITNESS_OP_F_SIGNED),
	[KWITNESS_OP_LE]	= BINARY(KWITNESS_OP_F_SIGNED),
	[KWITNESS_OP_GT]	= BINARY(KWITNESS_OP_F_SIGNED),
	[KWITNESS_OP_GE]	= BINARY(KWITNESS_OP_F_SIGNED),
	[KWITNESS_OP_BYTES]	= { READS_MEMORY, .makes_data = true, .max_size = U32_MAX,
				    .flags = KWITNESS_OP_F_USER },
	[KWITNESS_OP_BUFFER]	= { READS_MEMORY, .makes_data = true, .max_size = U32_MAX,
				    .flags = KWITNESS_OP_F_USER | KWITNESS_OP_F_RETRY |
					     KWITNESS_OP_F_NULLABLE, .b = true },
	[KWITNESS_OP_STRING]	= { READS_MEMORY, .makes_data = true, .max_size = U32_MAX,
				    .flags = KWITNESS_OP_F_USER | KWITNESS_OP_F_RETRY },
	[KWITNESS_OP_COMM]	= { .known = true, .makes_data = true },
	[KWITNESS_OP_KERNEL_STACK] = { .known = true, .is_stack = true },
	[KWITNESS_OP_USER_STACK] = { .known = true, .is_stack = true,
				     .max_size = KW_MAX_USER_STACK },
	[KWITNESS_OP_REQUIRE]	= { .known = true, .has_no_dst = true, .a = true,
				    .flags = KWITNESS_OP_F_RETRY },
	[KWITNESS_OP_KEY]	= { .known = true, .has_no_dst = true, .a = true },
	[KWITNESS_OP_TALLY]	= { .known = true, .has_no_dst = true, .a = true,
				    .flags = KWITNESS_OP_F_SIGNED },
	[KWITNESS_OP_TALLY_DURATION] = { .known = true, .has_no_dst = true },
};

struct verifier {
	struct kw_program *program;
	u8 holds[KW_MAX_SLOTS];
	/* Read at the end, so not written again: keys, the value, and a retry's length. */
	bool is_settled[KW_MAX_SLOTS];
	u32 nr_slots;
	u64 record_size;
	bool at_entry, may_retry;
};

static bool fields_valid(const struct verifier *v, const struct kwitness_op *op,
			 const struct op_rule *rule)
{
	if (op->reserved || (op->flags & ~rule->flags) || (op->dst && rule->has_no_dst))
		return false;
	if ((op->a && !rule->a) || (op->b && !rule->b) || (op->imm && !rule->imm))
		return false;
	if (op->size > rule->max_size || (rule->max_size && !op->size))
		return false;
	if (op->code == KWITNESS_OP_BITS && op->imm > 64 - op->size)
		return false;
	return v->may_retry || !(op->flags & KWITNESS_OP_F_RETRY);
}

static bool holds(const struct verifier *v, u16 slot, enum slot_holds what)
{
	return slot < v->nr_slots && v->holds[slot] == what;
}

static bool inputs_valid(const struct verifier *v, const struct kwitness_op *op,
			 const struct op_rule *rule)
{
	if (op->code == KWITNESS_OP_WORD)
		return holds(v, op->a, DATA);
	if (op->code == KWITNESS_OP_KEY && holds(v, op->a, DATA))
		return true;
	return (!rule->a || holds(v, op->a, NUMBER)) && (!rule->b || holds(v, op->b, NUMBER));
}

bool kw_resolve_register(struct kwitness_op *op)
{
	unsigned int offset = 0;

	if (kw_arch_has_fp_reg(op->imm)) {
		op->a = KW_REG_FP;
		op->size = op->imm;
	} else {
		op->a = kw_arch_find_reg(op->imm, &offset);
	}
	op->imm = offset;
	return op->a != KW_REG_NONE;
}

static enum kwitness_reason note_stack(struct verifier *v, const struct kwitness_op *op)
{
	bool is_user = op->code == KWITNESS_OP_USER_STACK;
	u32 *slot = is_user ? &v->program->user_stack_slot : &v->program->kernel_stack_slot;

	if (*slot != KW_NO_SLOT || !v->at_entry || v->program->aggregate.is_wanted)
		return KWITNESS_REASON_OP_CODE;
	if (op->size % sizeof(u64))
		return KWITNESS_REASON_OP_FIELD;
	*slot = op->dst;
	if (is_user)
		v->program->user_stack_size = op->size;
	return KWITNESS_REASON_NONE;
}

static enum kwitness_reason note_spec(struct verifier *v, const struct kwitness_op *op)
{
	struct kw_program *program = v->program;
	struct kw_aggregation_spec *spec = &program->aggregate;

	if (op->code != KWITNESS_OP_TALLY_DURATION)
		v->is_settled[op->a] = true;
	if (op->code == KWITNESS_OP_KEY) {
		if (spec->nr_keys == KW_MAX_KEYS)
			return KWITNESS_REASON_OP_KEYS;
		spec->keys[spec->nr_keys].slot = op->a;
		spec->keys[spec->nr_keys++].is_data = holds(v, op->a, DATA);
		return KWITNESS_REASON_NONE;
	}
	if (spec->is_wanted || program->kernel_stack_slot != KW_NO_SLOT ||
	    program->user_stack_slot != KW_NO_SLOT)
		return KWITNESS_REASON_OP_CODE;
	spec->is_wanted = true;
	spec->is_signed = op->flags & KWITNESS_OP_F_SIGNED;
	spec->slot = op->code == KWITNESS_OP_TALLY ? op->a : KW_NO_SLOT;
	return KWITNESS_REASON_NONE;
}

static enum kwitness_reason verify_op(struct verifier *v, struct kwitness_op *op)
{
	struct op_rule rule;

	if (op->code >= ARRAY_SIZE(rules) || !rules[op->code].known ||
	    (op->code == KWITNESS_OP_DURATION && v->at_entry))
		return KWITNESS_REASON_OP_CODE;
	rule = rules[op->code];
	if (op->flags & KWITNESS_OP_F_IMM) {
		rule.b = false;
		rule.imm = true;
	}
	if (!fields_valid(v, op, &rule))
		return KWITNESS_REASON_OP_FIELD;

	if (!inputs_valid(v, op, &rule))
		return KWITNESS_REASON_OP_SLOT;
	if (rule.has_no_dst)
		return op->code == KWITNESS_OP_REQUIRE ? KWITNESS_REASON_NONE : note_spec(v, op);
	if (op->code == KWITNESS_OP_BUFFER && op->flags & KWITNESS_OP_F_RETRY)
		v->is_settled[op->b] = true;
	if (op->dst >= v->nr_slots || v->holds[op->dst] > NUMBER || v->is_settled[op->dst])
		return KWITNESS_REASON_OP_SLOT;
	v->holds[op->dst] = rule.is_stack ? STACK : rule.makes_data ? DATA : NUMBER;
	if (rule.is_stack)
		return note_stack(v, op);

	if (rule.makes_data)
		v->record_size += op->code == KWITNESS_OP_COMM ? TASK_COMM_LEN : op->size;
	if (v->record_size > KW_MAX_RECORD_SIZE)
		return KWITNESS_REASON_OP_RECORD_SIZE;

	if (op->code == KWITNESS_OP_REG && !kw_resolve_register(op))
		return KWITNESS_REASON_OP_REGISTER;
	return KWITNESS_REASON_NONE;
}

static void drop_aggregation_ops(struct kw_program *program)
{
	u32 i, kept = 0, kept_at_entry = 0;

	for (i = 0; i < program->nr_ops; i++) {
		if (program->ops[i].code >= KWITNESS_OP_KEY)
			continue;
		program->ops[kept++] = program->ops[i];
		kept_at_entry += i < program->nr_entry_ops;
	}
	program->nr_ops = kept;
	program->nr_entry_ops = kept_at_entry;
}

static int verify(struct kw_program *program, bool has_return, struct kw_refusal *why)
{
	struct verifier v = {
		.program = program,
		.nr_slots = program->nr_slots,
		.record_size = KWITNESS_DATA_OFFSET(program->nr_slots),
	};
	u32 i;

	BUILD_BUG_ON(KWITNESS_DATA_OFFSET(KW_MAX_SLOTS) > KW_MAX_RECORD_SIZE);
	BUILD_BUG_ON(KW_MAX_RECORD_SIZE % 8);
	BUILD_BUG_ON(KW_MAX_SLOTS - 1 > U8_MAX);

	for (i = 0; i < program->nr_ops; i++) {
		enum kwitness_reason reason;

		v.at_entry = i < program->nr_entry_ops;
		v.may_retry = has_return && v.at_entry;
		reason = verify_op(&v, &program->ops[i]);
		if (reason == KWITNESS_REASON_OP_RECORD_SIZE || reason == KWITNESS_REASON_OP_KEYS)
			return kw_refuse_at(why, -E2BIG, reason, i);
		if (reason)
			return kw_refuse_at(why, -EINVAL, reason, i);
	}
	for (i = 0; i < v.nr_slots; i++)
		if (v.holds[i] == NOTHING)
			return kw_refuse_at(why, -EINVAL, KWITNESS_REASON_SLOT_UNWRITTEN, i);

	program->max_record_size = ALIGN(v.record_size, 8);
	drop_aggregation_ops(program);
	return 0;
}

struct kw_program *kw_program_verify(const struct kw_source *source, struct kw_refusal *why)
{
	u32 nr_ops = source->nr_entry_ops + source->nr_return_ops;
	struct kw_program *program;
	int err;

	program = kzalloc(struct_size(program, ops, nr_ops), GFP_KERNEL_ACCOUNT);
	if (!program)
		return ERR_PTR(kw_no_memory(why));
	program->nr_entry_ops = source->nr_entry_ops;
	program->nr_ops = nr_ops;
	program->nr_slots = source->nr_slots;
	program->kernel_stack_slot = KW_NO_SLOT;
	program->user_stack_slot = KW_NO_SLOT;
	memcpy(program->ops, source->ops, flex_array_size(program, ops, nr_ops));

	err = verify(program, source->has_return, why);
	if (err) {
		kfree(program);
		return ERR_PTR(err);
	}
	return program;
}

void kw_program_drop_fp(struct kw_program *program)
{
	struct kwitness_op *op;

	program->lacks_fp = true;
	for (op = program->ops; op < program->ops + program->nr_ops; op++)
		if (op->code == KWITNESS_OP_REG && op->a == KW_REG_FP)
			op->a = KW_REG_NONE;
}

static bool holds_argument(unsigned int offset)
{
	struct pt_regs regs;
	unsigned int i;

	for (i = 1; i < KW_ARCH_ARGUMENT_REGISTERS; i++)
		if ((void *)kw_arch_argument(&regs, i) == (void *)&regs + offset)
			return true;
	return offset == KW_ARCH_SP_OFFSET && !KW_ARCH_LACKS_CALLERS_SP;
}

void kw_program_keep_arguments(struct kw_program *program)
{
	struct kwitness_op *op;

	for (op = program->ops; op < program->ops + program->nr_ops; op++)
		if (op->code == KWITNESS_OP_REG && op->a != KW_REG_FP &&
		    (op->a != KW_REG_PLAIN || !holds_argument(op->imm)))
			op->a = KW_REG_NONE;
}

void kw_program_confine_to_user(struct kw_program *program)
{
	struct kwitness_op *op;

	for (op = program->ops; op < program->ops + program->nr_ops; op++)
		if (rules[op->code].flags & KWITNESS_OP_F_USER)
			op->flags |= KWITNESS_OP_F_USER | KW_OP_F_PAGE_IN;
}
