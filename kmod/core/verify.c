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
#define MAKES_DATA .makes_data = true, .max_size = U32_MAX
#define SPACES (KWITNESS_OP_F_USER | KWITNESS_OP_F_KERNEL)

static const struct op_rule rules[] = {
	[KWITNESS_OP_CONST]	= { .known = true, .imm = true },
	[KWITNESS_OP_REG]	= { .known = true, .imm = true },
	[KWITNESS_OP_PID]	= { .known = true },
	[KWITNESS_OP_LOAD]	= { READS_MEMORY, .flags = SPACES, .max_size = 8 },
	[KWITNESS_OP_BITS]	= { .known = true, .a = true, .imm = true,
				    .flags = KWITNESS_OP_F_SIGNED, .max_size = 64 },
	[KWITNESS_OP_DURATION]	= { .known = true },
	[KWITNESS_OP_WORD]	= { .known = true, .a = true, .imm = true },
	[KWITNESS_OP_BOTH]	= { .known = true, .a = true, .b = true },
	[KWITNESS_OP_EITHER]	= { .known = true, .a = true, .b = true },
	[KWITNESS_OP_CURRENT]	= { .known = true, .imm = true },
	[KWITNESS_OP_SWAP]	= { .known = true, .a = true, .max_size = 8 },
	[KWITNESS_OP_GLOB]	= { .known = true, .a = true },
	[KWITNESS_OP_START]	= { .known = true, .imm = true },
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
	[KWITNESS_OP_BYTES]	= { READS_MEMORY, MAKES_DATA, .flags = SPACES },
	[KWITNESS_OP_BUFFER]	= { READS_MEMORY, MAKES_DATA, .b = true,
				    .flags = SPACES | KWITNESS_OP_F_RETRY |
					     KWITNESS_OP_F_NULLABLE },
	[KWITNESS_OP_STRING]	= { READS_MEMORY, MAKES_DATA,
				    .flags = SPACES | KWITNESS_OP_F_RETRY },
	[KWITNESS_OP_COMM]	= { .known = true, .makes_data = true },
	[KWITNESS_OP_PATH]	= { .known = true, MAKES_DATA, .a = true, .b = true,
				    .flags = SPACES | KWITNESS_OP_F_IMM },
	[KWITNESS_OP_FD]	= { .known = true, MAKES_DATA, .a = true,
				    .flags = KWITNESS_OP_F_CWD },
	[KWITNESS_OP_SOCKET]	= { READS_MEMORY, MAKES_DATA, .flags = SPACES },
	[KWITNESS_OP_SOCKADDR]	= { READS_MEMORY, MAKES_DATA, .b = true,
				    .flags = SPACES | KWITNESS_OP_F_RETRY },
	[KWITNESS_OP_IPV4]	= { .known = true, MAKES_DATA, .a = true },
	[KWITNESS_OP_IPV6]	= { .known = true, MAKES_DATA, .a = true, .b = true },
	[KWITNESS_OP_STRINGS]	= { READS_MEMORY, MAKES_DATA,
				    .flags = SPACES | KWITNESS_OP_F_JOINED },
	[KWITNESS_OP_GATHER]	= { READS_MEMORY, MAKES_DATA, .b = true,
				    .flags = SPACES | KWITNESS_OP_F_RETRY | KWITNESS_OP_F_BYTES },
	[KWITNESS_OP_CGROUP]	= { .known = true, MAKES_DATA },
	[KWITNESS_OP_START_DATA] = { .known = true, MAKES_DATA, .imm = true },
	[KWITNESS_OP_KERNEL_STACK] = { .known = true, .is_stack = true },
	[KWITNESS_OP_USER_STACK] = { .known = true, .is_stack = true,
				     .max_size = KW_MAX_USER_STACK },
	[KWITNESS_OP_REQUIRE]	= { .known = true, .has_no_dst = true, .a = true,
				    .flags = KWITNESS_OP_F_RETRY },
	[KWITNESS_OP_KEY]	= { .known = true, .has_no_dst = true, .a = true },
	[KWITNESS_OP_TALLY]	= { .known = true, .has_no_dst = true, .a = true,
				    .flags = KWITNESS_OP_F_SIGNED },
	[KWITNESS_OP_TALLY_DURATION] = { .known = true, .has_no_dst = true },
	[KWITNESS_OP_PATTERN]	= { .known = true, .has_no_dst = true, .imm = true, .max_size = 8 },
	[KWITNESS_OP_SPAN_KEY]	= { .known = true, .has_no_dst = true, .a = true,
				    .flags = KWITNESS_OP_F_PROCESS },
	[KWITNESS_OP_SPAN_TASK]	= { .known = true, .has_no_dst = true, .a = true },
};

struct verifier {
	const struct kw_source *source;
	struct kw_program *program;
	u8 holds[KW_MAX_SLOTS];
	/* Read at the end, so not written again: keys, the value, and a retry's length. */
	bool is_settled[KW_MAX_SLOTS];
	/* It has the name at the entry, which the head of a record has too, at a fixed place. */
	bool is_comm[KW_MAX_SLOTS];
	u32 nr_slots, nr_keys;
	u64 record_size;
	bool at_entry, may_retry;
	/* That of the next GLOB. A PATTERN is no step, so the room for its own takes its bytes. */
	char pattern[KWITNESS_MAX_PATTERN];
	u32 pattern_length;
	char *patterns;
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
	if (op->code == KWITNESS_OP_CURRENT && op->imm > KWITNESS_CURRENT_TIME)
		return false;
	if ((op->flags & SPACES) == SPACES)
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
	if (op->code == KWITNESS_OP_WORD || op->code == KWITNESS_OP_GLOB)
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

/* Gives the address of a module's symbol as a constant. False if @op reads no such register. */
static bool resolve_symbol(const struct kw_source *source, struct kwitness_op *op)
{
	u64 index = op->imm - KWITNESS_REG_MODULE_SYMBOL(0);

	if (index >= source->nr_addresses)
		return false;
	op->imm = source->addresses ? source->addresses[index] : 0;
	if (op->imm)
		op->code = KWITNESS_OP_CONST;
	else
		op->a = KW_REG_NONE;
	return true;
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

static void add_key_word(struct verifier *v, size_t offset, size_t status_offset)
{
	struct kw_aggregation_spec *spec = &v->program->aggregate;

	spec->words[spec->nr_words].offset = offset;
	spec->words[spec->nr_words++].status_offset = status_offset;
}

static enum kwitness_reason note_key(struct verifier *v, u32 slot)
{
	struct kw_aggregation_spec *spec = &v->program->aggregate;
	const size_t comm = offsetof(struct kwitness_record, comm);

	if (v->nr_keys++ == KW_MAX_KEYS)
		return KWITNESS_REASON_OP_KEYS;
	if (v->is_comm[slot]) {
		/* A name cannot fail, so any byte that all records share will do as its status. */
		add_key_word(v, comm, offsetof(struct kwitness_record, nr_slots));
		add_key_word(v, comm + sizeof(u64), offsetof(struct kwitness_record, nr_slots));
	} else if (holds(v, slot, DATA)) {
		spec->texts[spec->nr_texts++] = slot;
	} else {
		add_key_word(v, offsetof(struct kwitness_record, slots[slot]),
			     KWITNESS_STATUS_OFFSET(v->nr_slots) + slot);
	}
	spec->key_kind = spec->nr_texts ? KW_KEY_WITH_TEXTS : KW_KEY_WORDS;
	return KWITNESS_REASON_NONE;
}

static enum kwitness_reason note_spec(struct verifier *v, const struct kwitness_op *op)
{
	struct kw_program *program = v->program;
	struct kw_aggregation_spec *spec = &program->aggregate;

	if (op->code != KWITNESS_OP_TALLY_DURATION)
		v->is_settled[op->a] = true;
	if (op->code == KWITNESS_OP_KEY)
		return note_key(v, op->a);
	if (spec->is_wanted || program->kernel_stack_slot != KW_NO_SLOT ||
	    program->user_stack_slot != KW_NO_SLOT)
		return KWITNESS_REASON_OP_CODE;
	spec->is_wanted = true;
	spec->is_signed = op->flags & KWITNESS_OP_F_SIGNED;
	spec->slot = op->code == KWITNESS_OP_TALLY ? op->a : KW_NO_SLOT;
	return KWITNESS_REASON_NONE;
}

static enum kwitness_reason note_pattern(struct verifier *v, const struct kwitness_op *op)
{
	if (op->size > sizeof(v->pattern) - v->pattern_length)
		return KWITNESS_REASON_OP_FIELD;
	memcpy(v->pattern + v->pattern_length, &op->imm, op->size);
	v->pattern_length += op->size;
	return KWITNESS_REASON_NONE;
}

static enum kwitness_reason note_span(struct verifier *v, const struct kwitness_op *op)
{
	struct kw_program *program = v->program;
	bool is_key = op->code == KWITNESS_OP_SPAN_KEY;
	u32 *slot = is_key ? &program->span_key_slot : &program->span_task_slot;

	if (*slot != KW_NO_SLOT)
		return KWITNESS_REASON_OP_CODE;
	*slot = op->a;
	v->is_settled[op->a] = true;
	program->has_key_in_process |= op->flags & KWITNESS_OP_F_PROCESS;
	return KWITNESS_REASON_NONE;
}

static bool suits_role(const struct verifier *v, u16 code)
{
	const struct kw_program *program = v->program;
	enum kwitness_role role = v->source->role;

	switch (code) {
	case KWITNESS_OP_START:
	case KWITNESS_OP_START_DATA:
		return role == KWITNESS_ROLE_END && !v->at_entry;
	case KWITNESS_OP_SPAN_KEY:
		return role == KWITNESS_ROLE_START || (role == KWITNESS_ROLE_END && v->at_entry);
	case KWITNESS_OP_SPAN_TASK:
		return role == KWITNESS_ROLE_START && !v->source->has_return &&
		       !v->source->is_in_program && program->kernel_stack_slot == KW_NO_SLOT &&
		       program->user_stack_slot == KW_NO_SLOT;
	case KWITNESS_OP_KERNEL_STACK:
		return program->span_task_slot == KW_NO_SLOT;
	case KWITNESS_OP_USER_STACK:
		return role != KWITNESS_ROLE_END && program->span_task_slot == KW_NO_SLOT;
	case KWITNESS_OP_TALLY:
	case KWITNESS_OP_TALLY_DURATION:
		return role != KWITNESS_ROLE_START && role != KWITNESS_ROLE_HELD;
	default:
		return code != KWITNESS_OP_DURATION || !v->at_entry;
	}
}

static enum kwitness_reason verify_op(struct verifier *v, struct kwitness_op *op)
{
	struct op_rule rule;

	if (op->code >= ARRAY_SIZE(rules) || !rules[op->code].known || !suits_role(v, op->code))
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
	if (op->code == KWITNESS_OP_PATTERN)
		return note_pattern(v, op);
	if (op->code >= KWITNESS_OP_SPAN_KEY)
		return note_span(v, op);
	if (rule.has_no_dst)
		return op->code == KWITNESS_OP_REQUIRE ? KWITNESS_REASON_NONE : note_spec(v, op);
	if (rule.b && op->flags & KWITNESS_OP_F_RETRY)
		v->is_settled[op->b] = true;
	if (op->dst >= v->nr_slots || v->holds[op->dst] > NUMBER || v->is_settled[op->dst])
		return KWITNESS_REASON_OP_SLOT;
	v->holds[op->dst] = rule.is_stack ? STACK : rule.makes_data ? DATA : NUMBER;
	v->is_comm[op->dst] = op->code == KWITNESS_OP_COMM && v->at_entry &&
			      v->source->role != KWITNESS_ROLE_END;
	if (rule.is_stack)
		return note_stack(v, op);

	if (rule.makes_data)
		v->record_size += op->code == KWITNESS_OP_COMM ? TASK_COMM_LEN : op->size;
	if (v->record_size > KW_MAX_RECORD_SIZE)
		return KWITNESS_REASON_OP_RECORD_SIZE;

	if (op->code == KWITNESS_OP_REG && !resolve_symbol(v->source, op) &&
	    !kw_resolve_register(op))
		return KWITNESS_REASON_OP_REGISTER;
	return KWITNESS_REASON_NONE;
}

/* Stacks and tallies are made from the finished record, and so are no steps. */
static void add_step(struct verifier *v, const struct kwitness_op *op)
{
	struct kw_program *program = v->program;
	struct kw_step *step = &program->steps[program->nr_steps];

	if (op->code >= KWITNESS_OP_KERNEL_STACK && op->code != KWITNESS_OP_REQUIRE)
		return;
	program->nr_steps++;
	*step = (struct kw_step) {
		.op = *op, .shortcut = op->code == KWITNESS_OP_REQUIRE ? KW_SHORTCUT_REQUIRE : 0
	};
	program->filters_at_return |= program->return_steps && op->code == KWITNESS_OP_REQUIRE;
	if (op->code != KWITNESS_OP_GLOB)
		return;
	step->pattern_end = v->patterns;
	v->patterns -= v->pattern_length;
	step->pattern = memcpy(v->patterns, v->pattern, v->pattern_length);
	v->pattern_length = 0;
}

static int verify_part(struct verifier *v, const struct kw_source *source, u32 first, u32 count,
		       struct kw_refusal *why)
{
	u32 i;

	for (i = first; i < first + count; i++) {
		struct kwitness_op op = source->ops[i];
		enum kwitness_reason reason = verify_op(v, &op);

		if (reason == KWITNESS_REASON_OP_RECORD_SIZE || reason == KWITNESS_REASON_OP_KEYS)
			return kw_refuse_at(why, -E2BIG, reason, i);
		if (reason)
			return kw_refuse_at(why, -EINVAL, reason, i);
		add_step(v, &op);
	}
	v->program->steps[v->program->nr_steps++].shortcut = KW_SHORTCUT_END;
	return 0;
}

static void lay_out_record(struct kw_program *program, u32 size)
{
	const struct kwitness_record first = {
		.size = KWITNESS_DATA_OFFSET(program->nr_slots),
		.type = KWITNESS_RECORD_CALL,
		.nr_slots = program->nr_slots,
	};

	memcpy(&program->head, &first, sizeof(program->head));
	program->result_offset = KW_NOWHERE;
	program->result_status_offset = KW_NOWHERE;
	program->is_wide = program->nr_slots > sizeof(u64);
	program->max_record_size = clamp_t(u32, ALIGN(size, 8) + sizeof(u64),
					   KWITNESS_DATA_OFFSET(KW_ALWAYS_COPIED),
					   KW_MAX_RECORD_SIZE);
}

static int verify(struct kw_program *program, const struct kw_source *source,
		  struct kw_refusal *why)
{
	struct verifier v = {
		.source = source,
		.program = program,
		.nr_slots = program->nr_slots,
		.record_size = KWITNESS_DATA_OFFSET(program->nr_slots),
		.at_entry = true,
		.may_retry = source->has_return && source->role != KWITNESS_ROLE_HELD,
		.patterns = (char *)program + kw_program_size(source),
	};
	int err;
	u32 i;

	BUILD_BUG_ON(KWITNESS_DATA_OFFSET(KW_MAX_SLOTS) > KW_MAX_RECORD_SIZE);
	BUILD_BUG_ON(KW_MAX_RECORD_SIZE % 8);
	BUILD_BUG_ON(KW_MAX_SLOTS - 1 > U8_MAX);

	err = verify_part(&v, source, 0, source->nr_entry_ops, why);
	if (err)
		return err;
	program->return_steps = program->steps + program->nr_steps;
	v.at_entry = false;
	v.may_retry = false;
	err = verify_part(&v, source, source->nr_entry_ops, source->nr_return_ops, why);
	if (err)
		return err;
	for (i = 0; i < v.nr_slots; i++)
		if (v.holds[i] == NOTHING)
			return kw_refuse_at(why, -EINVAL, KWITNESS_REASON_SLOT_UNWRITTEN, i);
	lay_out_record(program, v.record_size);
	return 0;
}

struct kw_program *kw_program_verify(const struct kw_source *source, struct kw_refusal *why)
{
	struct kw_program *program = kvzalloc(kw_program_size(source), GFP_KERNEL_ACCOUNT);
	int err;

	if (!program)
		return ERR_PTR(kw_no_memory(why));
	program->nr_slots = source->nr_slots;
	program->kernel_stack_slot = KW_NO_SLOT;
	program->user_stack_slot = KW_NO_SLOT;
	program->span_key_slot = KW_NO_SLOT;
	program->span_task_slot = KW_NO_SLOT;
	program->is_end = source->role == KWITNESS_ROLE_END;
	program->aggregate.comm_slot = KW_NO_SLOT;
	err = verify(program, source, why);
	if (err) {
		kvfree(program);
		return ERR_PTR(err);
	}
	return program;
}

bool kw_op_uses_slot(const struct kwitness_op *op, u32 slot)
{
	const struct op_rule *rule = &rules[op->code];

	return (!rule->has_no_dst && op->dst == slot) || (rule->a && op->a == slot) ||
	       (rule->b && !(op->flags & KWITNESS_OP_F_IMM) && op->b == slot);
}

void kw_program_drop_fp(struct kw_program *program)
{
	struct kw_step *step;

	program->lacks_fp = true;
	kw_for_each_step(step, program)
		if (step->op.code == KWITNESS_OP_REG && step->op.a == KW_REG_FP)
			step->op.a = KW_REG_NONE;
}

static bool holds_argument(unsigned int offset)
{
	unsigned int i;

	for (i = 1; i < KW_ARCH_ARGUMENT_REGISTERS; i++)
		if (kw_argument_offset(i) == offset)
			return true;
	return offset == KW_ARCH_SP_OFFSET && !KW_ARCH_LACKS_CALLERS_SP;
}

void kw_program_keep_arguments(struct kw_program *program)
{
	struct kw_step *step;

	kw_for_each_step(step, program)
		if (step->op.code == KWITNESS_OP_REG && step->op.a != KW_REG_FP &&
		    (step->op.a != KW_REG_PLAIN || !holds_argument(step->op.imm)))
			step->op.a = KW_REG_NONE;
}

void kw_program_confine_to_user(struct kw_program *program)
{
	struct kw_step *step;

	kw_for_each_step(step, program) {
		if (step->op.code == KWITNESS_OP_FD)
			step->op.flags |= KWITNESS_OP_F_KERNEL;
		else if (rules[step->op.code].flags & SPACES &&
			 !(step->op.flags & KWITNESS_OP_F_KERNEL))
			step->op.flags |= KWITNESS_OP_F_USER | KW_OP_F_PAGE_IN;
	}
}
