// SPDX-License-Identifier: GPL-2.0
#include "arch/arch.h"
#include "core/symbols.h"
#include "frontends/debugfs/fetch_arg.h"
#include "frontends/debugfs/scan.h"

#define MAX_NESTING	32
#define MAX_STACK_WORD	(THREAD_SIZE / sizeof(long))

static void emit(struct kw_compiler *compiler, const struct kw_operand *operand,
		 struct kwitness_op op)
{
	op.dst = operand->slot;
	kw_build_op(&compiler->builder, operand->phase, op);
}

static void emit_constant(struct kw_compiler *compiler, const struct kw_operand *operand, u64 value)
{
	emit(compiler, operand, (struct kwitness_op) { .code = KWITNESS_OP_CONST, .imm = value });
}

static void emit_register(struct kw_compiler *compiler, const struct kw_operand *operand,
			  u32 number)
{
	if (number != KW_MEANINGLESS) {
		kw_build_register(&compiler->builder, operand->phase, operand->slot, number);
		return;
	}
	/* That is unavailable, and so is all that comes from it. */
	emit_constant(compiler, operand, 0);
	emit(compiler, operand, (struct kwitness_op) {
		.code = KWITNESS_OP_DIV, .flags = KWITNESS_OP_F_IMM, .a = operand->slot
	});
}

void kw_load_operand(struct kw_compiler *compiler, struct kw_operand *operand, u32 size)
{
	if (!operand->is_in_memory)
		return;
	emit(compiler, operand, (struct kwitness_op) {
		.code = KWITNESS_OP_LOAD, .flags = operand->is_user ? KWITNESS_OP_F_USER : 0,
		.a = operand->slot, .size = size, .imm = operand->offset,
	});
	operand->is_in_memory = false;
}

static int check_not_in_tracepoint(struct kw_compiler *compiler, const char *at)
{
	return compiler->definition->kind != KW_DEFINES_TRACEPOINT ? 0 :
	       kw_mistake(compiler->mistake, at,
			  "a tracepoint has no general registers; use $arg1");
}

static int take_register(struct kw_compiler *compiler, const char **at, struct kw_operand *operand)
{
	size_t length = kw_name_length(*at);
	unsigned int offset;
	char name[16];

	strscpy(name, *at, min(length + 1, sizeof(name)));
	if (length >= sizeof(name) || !kw_register_named(name, &operand->reg))
		return kw_mistake(compiler->mistake, *at,
				  "this machine has no such register; see the file 'registers'");
	if (kw_arch_find_reg(operand->reg.number, &offset) &&
	    check_not_in_tracepoint(compiler, *at))
		return -EINVAL;
	emit_register(compiler, operand, operand->reg.number);
	*at += length;
	return 0;
}

static int take_argument(struct kw_compiler *compiler, const char **at, struct kw_operand *operand)
{
	const char *start = *at;
	u64 position;

	if (!kw_take_in_base(at, 10, &position) || !position || position > MAX_STACK_WORD)
		return kw_mistake(compiler->mistake, start, "arguments count from $arg1");
	if (!compiler->is_at_entry)
		return kw_mistake(compiler->mistake, start - strlen("$arg"),
				  "$argN is known only at a function's entry; name a register");
	position += compiler->definition->kind == KW_DEFINES_TRACEPOINT;
	operand->is_word = true;
	kw_build_argument(&compiler->builder, operand->slot, position - 1);
	return 0;
}

static int take_stack(struct kw_compiler *compiler, const char **at, struct kw_operand *operand)
{
	const char *start = *at;
	u64 index;

	if (check_not_in_tracepoint(compiler, start - strlen("$stack")))
		return -EINVAL;
	emit_register(compiler, operand, KW_ARCH_SP_NUMBER);
	if (!isdigit(*start))
		return 0;
	if (!kw_take_in_base(at, 10, &index) ||
	    (index > MAX_STACK_WORD && !compiler->definition->is_user))
		return kw_mistake(compiler->mistake, start, "a stack does not have so many words");
	operand->is_in_memory = true;
	operand->offset = index * sizeof(long);
	kw_load_operand(compiler, operand, sizeof(long));
	return 0;
}

static int take_variable(struct kw_compiler *compiler, const char **at, struct kw_operand *operand)
{
	const char *start = *at - 1;

	if (kw_take(at, "arg"))
		return take_argument(compiler, at, operand);
	if (kw_take(at, "stack"))
		return take_stack(compiler, at, operand);
	if (kw_take(at, "comm") || kw_take(at, "COMM") || kw_take(at, "kstack") ||
	    kw_take(at, "duration"))
		return kw_mistake(compiler->mistake, start, "this must stand alone");
	if (!kw_take(at, "retval"))
		return kw_mistake(compiler->mistake, start,
				  "there are $argN, $retval, $stack[N], $comm, $duration, $kstack");
	if (operand->phase != KW_AT_RETURN)
		return kw_mistake(compiler->mistake, start,
				  "$retval is known only at the return, in an r: line");
	operand->is_word = true;
	emit_register(compiler, operand, KW_ARCH_RESULT_NUMBER);
	return 0;
}

static int take_symbol(struct kw_compiler *compiler, const char **at, u64 *address)
{
	size_t length = strcspn(*at, "+-:)");
	const char *start = *at;
	unsigned long found;
	u64 offset = 0;
	int err;

	if (compiler->definition->is_user)
		return kw_mistake(compiler->mistake, start,
				  "a program's symbols are not known here; use @+OFFSET");
	err = kw_symbol_address(start, length, &found);
	if (err)
		return kw_fail(compiler->mistake, start, err, kw_symbol_error(err));
	if ((long)found >= 0 || kw_is_per_cpu_template(found))
		return kw_mistake(compiler->mistake, start,
				  "its address is per CPU, or kernel.kptr_restrict hides it");
	*at += length;
	if ((**at == '+' || **at == '-') && !kw_take_signed(at, &offset))
		return kw_mistake(compiler->mistake, *at, "expected an offset");
	*address = found + offset;
	return 0;
}

/* The probed instruction is the one thing whose place in both the file and memory is known. */
static int take_file_offset(struct kw_compiler *compiler, const char **at,
			    struct kw_operand *operand)
{
	if (!compiler->definition->is_user)
		return kw_mistake(compiler->mistake, *at, "@+OFFSET is for a probe in a file");
	if (!kw_take_signed(at, &operand->offset))
		return kw_mistake(compiler->mistake, *at, "expected an offset in the file");
	operand->offset -= compiler->file_offset;
	kw_build_register(&compiler->builder, KW_AT_ENTRY, operand->slot, KWITNESS_REG_PC);
	return 0;
}

static int take_address(struct kw_compiler *compiler, const char **at, struct kw_operand *operand)
{
	u64 address = 0;
	int err = 0;

	operand->is_in_memory = true;
	operand->offset = 0;
	if (**at == '+')
		return take_file_offset(compiler, at, operand);
	if (!isdigit(**at))
		err = take_symbol(compiler, at, &address);
	else if (!kw_take_number(at, &address))
		err = kw_mistake(compiler->mistake, *at, "expected an address");
	emit_constant(compiler, operand, address);
	return err;
}

static int take_immediate(struct kw_compiler *compiler, const char **at, struct kw_operand *operand)
{
	u64 value;

	if (!kw_take_signed(at, &value))
		return kw_mistake(compiler->mistake, *at,
				  **at == '"' ? "this must stand alone" : "expected a number");
	emit_constant(compiler, operand, value);
	operand->is_immediate = true;
	return 0;
}

static int take_innermost(struct kw_compiler *compiler, const char **at, struct kw_operand *operand)
{
	if (kw_take(at, "%"))
		return take_register(compiler, at, operand);
	if (kw_take(at, "$"))
		return take_variable(compiler, at, operand);
	if (kw_take(at, "@"))
		return take_address(compiler, at, operand);
	if (kw_take(at, "\\"))
		return take_immediate(compiler, at, operand);
	return kw_mistake(compiler->mistake, *at,
			  "expected %REGISTER, $VARIABLE, @ADDRESS, +OFFSET(...) or \\NUMBER");
}

/* One pair of brackets: a dereference, or @entry(). */
struct level {
	u64 offset;
	enum kw_phase phase;	/* outside it */
	bool is_entry, is_user;
};

static int open_level(struct kw_compiler *compiler, const char **at, struct level *level)
{
	bool is_negative = **at == '-';

	level->is_entry = kw_take(at, "@entry(");
	if (level->is_entry)
		return 0;
	++*at;
	level->is_user = kw_take(at, "u");
	if (!kw_take_signed(at, &level->offset))
		return kw_mistake(compiler->mistake, *at, "expected an offset");
	level->offset = is_negative ? -level->offset : level->offset;
	return kw_take(at, "(") ? 0 : kw_mistake(compiler->mistake, *at, "expected (");
}

int kw_compile_fetch_arg(struct kw_compiler *compiler, const char **at, struct kw_operand *operand)
{
	struct level levels[MAX_NESTING], *level = levels;
	int err;

	for (; **at == '+' || **at == '-' || str_has_prefix(*at, "@entry("); level++) {
		if (level == levels + MAX_NESTING)
			return kw_mistake(compiler->mistake, *at, "brackets nest 32 deep at most");
		level->phase = operand->phase;
		err = open_level(compiler, at, level);
		if (err)
			return err;
		if (level->is_entry)
			operand->phase = KW_AT_ENTRY;
	}
	err = take_innermost(compiler, at, operand);
	while (!err && level-- > levels) {
		if (!kw_take(at, ")"))
			return kw_mistake(compiler->mistake, *at, "expected )");
		if (level->is_entry)
			continue;
		kw_load_operand(compiler, operand, sizeof(long));
		*operand = (struct kw_operand) {
			.slot = operand->slot, .phase = level->phase, .is_in_memory = true,
			.is_user = level->is_user, .offset = level->offset,
		};
	}
	return err;
}
