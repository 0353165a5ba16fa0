// SPDX-License-Identifier: GPL-2.0
#include "kernel/compat_program.h"

#include <ctype.h>
#include <string.h>

#include "base/pool.h"

#define PAGE_BITS 12

/* What a slot of the 64-bit program holds. */
enum meaning {
	PLAIN,
	SAVED_REGISTERS,
	FOREIGN_POINTER,	/* to something that 32-bit programs lay out differently */
};

struct translation {
	const struct scope *scope;
	const struct compat_call *call;
	struct kwitness_op *ops;
	size_t nr_ops;
	u8 *meanings;
	u16 spare;
	bool uses_spare;
};

static void emit(struct translation *t, struct kwitness_op op)
{
	t->uses_spare |= op.code < KWITNESS_OP_REQUIRE && op.dst == t->spare;
	*pool_append(t->ops, t->nr_ops) = op;
}

static void emit_with_constant(struct translation *t, u16 code, u16 dst, u16 a, u64 constant)
{
	emit(t, (struct kwitness_op) {
		.code = code, .flags = KWITNESS_OP_F_IMM, .dst = dst, .a = a, .imm = constant
	});
}

/* The module makes a division by zero unavailable. A read of data passes that on. */
static void emit_unavailable(struct translation *t, struct kwitness_op op)
{
	bool is_load = op.code == KWITNESS_OP_LOAD;

	emit_with_constant(t, KWITNESS_OP_DIV, is_load ? op.dst : t->spare, op.a, 0);
	op.a = t->spare;
	if (!is_load)
		emit(t, op);
}

static void emit_register(struct translation *t, u16 dst, u16 saved, char digit, u32 size)
{
	emit(t, (struct kwitness_op) {
		.code = KWITNESS_OP_LOAD, .dst = dst, .a = saved, .size = size,
		.imm = t->scope->arch->syscalls.compat_saved[digit - '0'],
	});
}

static bool is_laid_out_alike(const struct translation *t, struct type *target)
{
	static const char *const structs[] = {
		"sockaddr", "pollfd", "statx", "open_how", "linux_dirent64", "rlimit64",
		"clone_args",
	};

	target = type_bare(target);
	for (size_t i = 0; type_is_record(target) && i < ARRAY_SIZE(structs); i++)
		if (!strcmp(target->name ?: "", structs[i]))
			return true;
	return target->kind == TYPE_VOID ||
	       (type_is_integer(target) && target->size <= (t->call->has_short_ids ? 1 : 4));
}

static const char *registers_of(const struct compat_call *call, size_t index)
{
	const char *word = call->registers;

	while (index-- && *word) {
		word += strcspn(word, " ");
		word += *word == ' ';
	}
	return word;
}

/* Returns what the slot then holds. */
static enum meaning emit_argument(struct translation *t, struct kwitness_op op, size_t index)
{
	struct type *type = type_bare(index < t->scope->nr_parameters ?
				      t->scope->variables[index].type : type_word());
	const char *word = registers_of(t->call, index);
	bool is_whole = op.size == sizeof(u64);

	if (!isdigit((u8)word[0]) || (op.size > sizeof(u32) && !is_whole)) {
		emit_unavailable(t, op);
		return PLAIN;
	}
	if (is_whole && isdigit((u8)word[1])) {
		emit_register(t, t->spare, op.a, word[1], sizeof(u32));
		emit_with_constant(t, KWITNESS_OP_SHL, t->spare, t->spare, 32);
	}
	emit_register(t, op.dst, op.a, word[0], is_whole ? sizeof(u32) : op.size);
	if (word[1] == 'p')
		emit_with_constant(t, KWITNESS_OP_SHL, op.dst, op.dst, PAGE_BITS);
	else if (is_whole && isdigit((u8)word[1]))
		emit(t, (struct kwitness_op) {
			.code = KWITNESS_OP_OR, .dst = op.dst, .a = op.dst, .b = t->spare
		});
	else if (is_whole && type->is_signed)
		emit(t, (struct kwitness_op) {
			.code = KWITNESS_OP_BITS, .flags = KWITNESS_OP_F_SIGNED, .dst = op.dst,
			.a = op.dst, .size = 32
		});
	return type->kind == TYPE_POINTER && !is_laid_out_alike(t, type->target) ? FOREIGN_POINTER :
										  PLAIN;
}

static enum meaning translate_read(struct translation *t, struct kwitness_op op)
{
	const struct syscall_abi *abi = &t->scope->arch->syscalls;
	enum meaning address = t->meanings[op.a];

	for (size_t i = 0; i < ARRAY_SIZE(abi->saved); i++)
		if (address == SAVED_REGISTERS && op.code == KWITNESS_OP_LOAD &&
		    op.imm == abi->saved[i])
			return emit_argument(t, op, i);
	/*
	 * Raw bytes from the start of a struct do not depend on its layout, so they are still read.
	 */
	if (address == PLAIN ||
	    (address == FOREIGN_POINTER && op.code == KWITNESS_OP_BUFFER && !op.imm))
		emit(t, op);
	else
		emit_unavailable(t, op);
	return PLAIN;
}

static void translate(struct translation *t, struct kwitness_op op, bool is_at_entry)
{
	enum meaning meaning = PLAIN;

	if (op.code == KWITNESS_OP_LOAD ||
	    (op.code >= KWITNESS_OP_BYTES && op.code <= KWITNESS_OP_STRING)) {
		meaning = translate_read(t, op);
	} else {
		emit(t, op);
		if (op.code == KWITNESS_OP_REG && is_at_entry &&
		    op.imm == t->scope->arch->syscalls.first_register)
			meaning = SAVED_REGISTERS;
		else if (op.code == KWITNESS_OP_ADD || op.code == KWITNESS_OP_SUB)
			meaning = t->meanings[op.a];
	}
	if (op.code < KWITNESS_OP_REQUIRE)
		t->meanings[op.dst] = meaning;
}

/* A program must write all of its slots. */
static void add_spare_slot(struct program *program)
{
	size_t count = program->nr_entry_ops + program->nr_return_ops;
	struct kwitness_op *ops = pool_alloc((count + 1) * sizeof(*ops));

	*ops = (struct kwitness_op) { .code = KWITNESS_OP_CONST, .dst = (u16)program->nr_slots++ };
	memcpy(ops + 1, program->ops, count * sizeof(*ops));
	program->ops = ops;
	program->nr_entry_ops++;
	program->record_size += COMPAT_SPARE_BYTES;
}

struct program *compat_programs(struct program *native, const struct scope *scope,
				struct compat_calls calls)
{
	struct program *programs = pool_alloc(calls.count * sizeof(*programs));
	bool needs_spare = false;

	for (size_t i = 0; i < calls.count; i++) {
		struct translation t = {
			.scope = scope,
			.call = &calls.items[i],
			.meanings = pool_alloc(native->nr_slots + 1),
			.spare = (u16)native->nr_slots,
		};

		programs[i] = *native;
		for (u32 j = 0; j < native->nr_entry_ops; j++)
			translate(&t, native->ops[j], true);
		programs[i].nr_entry_ops = (u32)t.nr_ops;
		for (u32 j = 0; j < native->nr_return_ops; j++)
			translate(&t, native->ops[native->nr_entry_ops + j], false);
		programs[i].nr_return_ops = (u32)t.nr_ops - programs[i].nr_entry_ops;
		programs[i].ops = t.ops ?: native->ops;
		needs_spare |= t.uses_spare;
	}
	for (size_t i = 0; needs_spare && i <= calls.count; i++)
		add_spare_slot(i < calls.count ? &programs[i] : native);
	return programs;
}
