// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

#include "frontends/debugfs/fetch_arg.h"
#include "frontends/debugfs/scan.h"

/* Each call in progress has room for the longest, so a call's strings are kept shorter. */
#define LONGEST_IN_CALL	1024
#define SHORTEST_STRING	8

#define TYPES "uN, sN, xN, fN, char, string, ustring, symbol, symstr, %pd, %pD"

static bool take_bits(const char **at, u8 *size)
{
	u64 bits;

	if (!kw_take_number(at, &bits) || bits < 8 || bits > 64 || !is_power_of_2(bits))
		return false;
	*size = bits / 8;
	return true;
}

/* WIDTH@OFFSET/SIZE */
static bool take_bit_field(const char **at, struct kw_field *field)
{
	u64 width, offset;

	if (!kw_take_number(at, &width) || !kw_take(at, "@") || !kw_take_number(at, &offset) ||
	    !kw_take(at, "/") || !take_bits(at, &field->size))
		return false;
	field->style = KW_STYLE_UNSIGNED;
	field->nr_bits = width;
	field->first_bit = offset;
	return width && width <= 64 && offset < 64 && width + offset <= 8 * field->size;
}

static bool take_element_type(const char **at, struct kw_field *field)
{
	static const char *const names[] = {
		[KW_STYLE_UNSIGNED] = "u", [KW_STYLE_SIGNED] = "s", [KW_STYLE_HEX] = "x",
		[KW_STYLE_FLOAT] = "f", [KW_STYLE_CHARACTER] = "char", [KW_STYLE_SYMBOL] = "symbol",
		[KW_STYLE_SYMBOL_STRING] = "symstr", [KW_STYLE_STRING] = "string",
		[KW_STYLE_USER_STRING] = "ustring", [KW_STYLE_DENTRY_NAME] = "%pd",
		[KW_STYLE_FILE_NAME] = "%pD",
	};
	int style = ARRAY_SIZE(names);

	/* The words go first: they begin with the letters. */
	while (--style >= 0 && !kw_take(at, names[style]))
		;
	if (style < 0)
		return false;
	field->style = style;
	if (style == KW_STYLE_CHARACTER)
		field->size = 1;
	return style > KW_STYLE_FLOAT ||
	       (take_bits(at, &field->size) && (style != KW_STYLE_FLOAT || field->size >= 4));
}

static int take_type(struct kw_compiler *compiler, const char **at, struct kw_field *field)
{
	const char *start = *at;
	u64 count;

	if (kw_take(at, "b")) {
		if (!take_bit_field(at, field))
			return kw_mistake(compiler->mistake, start,
					  "expected a bit-field that fits, such as b3@4/32");
	} else if (!take_element_type(at, field) || (**at && **at != '[')) {
		return kw_mistake(compiler->mistake, start, "the types are " TYPES);
	}
	if (!kw_take(at, "["))
		return 0;
	start = *at;
	if (!kw_take_number(at, &count) || !count || count > KW_MAX_ARRAY)
		return kw_mistake(compiler->mistake, start, "an array has 1 to 64 elements");
	field->count = count;
	return kw_take(at, "]") ? 0 : kw_mistake(compiler->mistake, *at, "expected ]");
}

static bool is_string(const struct kw_field *field)
{
	return field->style >= KW_STYLE_STRING;
}

static void emit_string(struct kw_compiler *compiler, const struct kw_field *field,
			const struct kw_operand *operand, u16 slot, u64 offset)
{
	bool may_retry = operand->phase == KW_AT_ENTRY &&
			 compiler->definition->kind == KW_DEFINES_CALL;
	bool is_user = operand->is_user || field->style == KW_STYLE_USER_STRING;

	kw_build_op(&compiler->builder, operand->phase, (struct kwitness_op) {
		.code = KWITNESS_OP_STRING, .dst = slot, .a = slot, .imm = offset,
		.flags = (is_user ? KWITNESS_OP_F_USER : 0) | (may_retry ? KWITNESS_OP_F_RETRY : 0),
	});
}

static void follow_pointer(struct kw_compiler *compiler, struct kw_operand *operand, u64 offset)
{
	kw_load_operand(compiler, operand, sizeof(long));
	operand->is_in_memory = true;
	operand->is_user = false;
	operand->offset = offset;
}

/* From a pointer to a file or a dentry, on to the characters of its name. */
static int find_name(struct kw_compiler *compiler, const struct kw_field *field,
		     struct kw_operand *operand, const char *type)
{
	if (field->count || compiler->definition->is_user)
		return kw_mistake(compiler->mistake, type,
				  "that takes one pointer to an object of the kernel's");
	if (field->style == KW_STYLE_FILE_NAME)
		follow_pointer(compiler, operand, offsetof(struct file, f_path.dentry));
	follow_pointer(compiler, operand, offsetof(struct dentry, d_name.name));
	follow_pointer(compiler, operand, 0);
	return 0;
}

/* As in tracefs, a single string lies at the address, and an array is of pointers. */
static int finish_strings(struct kw_compiler *compiler, struct kw_field *field,
			  struct kw_operand *operand, const char *type)
{
	unsigned int i;

	if (!operand->is_in_memory && (field->count || !operand->is_immediate))
		return kw_mistake(compiler->mistake, type,
				  "a string is in memory: write +0(POINTER):string");
	field->source = KW_FIELD_STRINGS;
	if (!field->count)
		emit_string(compiler, field, operand, operand->slot, operand->offset);
	for (i = 1; i < field->count; i++)
		kw_build_slot(&compiler->builder);
	/* The first slot has the array's address until the last. */
	for (i = field->count; i-- && !compiler->builder.is_full;) {
		kw_build_op(&compiler->builder, operand->phase, (struct kwitness_op) {
			.code = KWITNESS_OP_LOAD, .dst = operand->slot + i, .a = operand->slot,
			.flags = operand->is_user ? KWITNESS_OP_F_USER : 0,
			.size = sizeof(long), .imm = operand->offset + i * sizeof(long),
		});
		emit_string(compiler, field, operand, operand->slot + i, 0);
	}
	return 0;
}

static int finish_register(struct kw_compiler *compiler, struct kw_field *field,
			   const struct kw_operand *operand, const char *type)
{
	const struct kw_register *reg = &operand->reg;
	unsigned int size = field->size * (field->count ?: 1), word;

	if (field->style == KW_STYLE_FLOAT && reg->holds == KW_HOLDS_EXTENDED)
		return kw_mistake(compiler->mistake, type,
				  "that holds an 80-bit float; write :x16[5] for its bits");
	if (size > reg->size && (field->count || field->style == KW_STYLE_FLOAT))
		return kw_mistake(compiler->mistake, type, "the register is smaller than that");
	field->register_size = reg->size;
	field->is_widened = reg->holds == KW_HOLDS_DOUBLE && field->style == KW_STYLE_FLOAT &&
			    !field->count && field->size == sizeof(u32);
	for (word = 1; word < DIV_ROUND_UP(size, sizeof(u64)); word++)
		kw_build_register(&compiler->builder, operand->phase,
				  kw_build_slot(&compiler->builder), reg->number + word);
	return 0;
}

static int finish_numbers(struct kw_compiler *compiler, struct kw_field *field,
			  struct kw_operand *operand, const char *type)
{
	if (operand->reg.size)
		return finish_register(compiler, field, operand, type);
	if (operand->is_word && field->style == KW_STYLE_FLOAT)
		return kw_mistake(compiler->mistake, type,
				  "floats are passed in registers of their own; name that one");
	if (!field->count) {
		kw_load_operand(compiler, operand, field->size);
		return 0;
	}
	if (!operand->is_in_memory)
		return kw_mistake(compiler->mistake, type,
				  "an array is in memory or in a register: write +0(POINTER)");
	field->source = KW_FIELD_BYTES;
	kw_build_op(&compiler->builder, operand->phase, (struct kwitness_op) {
		.code = KWITNESS_OP_BYTES, .dst = operand->slot, .a = operand->slot,
		.flags = operand->is_user ? KWITNESS_OP_F_USER : 0,
		.size = field->size * field->count, .imm = operand->offset,
	});
	return 0;
}

static int take_type_and_end(struct kw_compiler *compiler, const char *at, struct kw_field *field)
{
	int err = kw_take(&at, ":") ? take_type(compiler, &at, field) : 0;

	return err ?: *at ? kw_mistake(compiler->mistake, at, "expected :TYPE, or a space") : 0;
}

static enum kw_phase own_phase(const struct kw_compiler *compiler)
{
	return compiler->definition->kind == KW_DEFINES_CALL ? KW_AT_RETURN : KW_AT_ENTRY;
}

static int compile_text(struct kw_compiler *compiler, const char *at, struct kw_field *field)
{
	field->style = KW_STYLE_STRING;
	return take_type_and_end(compiler, at, field) ?:
	       field->style == KW_STYLE_STRING && !field->count ? 0 :
	       kw_mistake(compiler->mistake, at, "this is one string");
}

static int compile_comm(struct kw_compiler *compiler, const char *at, struct kw_field *field,
			enum kw_phase phase)
{
	field->source = KW_FIELD_STRINGS;
	field->slot = kw_build_slot(&compiler->builder);
	kw_build_op(&compiler->builder, phase,
		    (struct kwitness_op) { .code = KWITNESS_OP_COMM, .dst = field->slot });
	return compile_text(compiler, at, field);
}

static int compile_literal(struct kw_compiler *compiler, const char *at, struct kw_field *field)
{
	const char *end = strrchr(at, '"');

	if (!end)
		return kw_mistake(compiler->mistake, at + strlen(at), "expected a closing quote");
	field->source = KW_FIELD_LITERAL;
	return compile_text(compiler, end + 1, field);
}

static int compile_duration(struct kw_compiler *compiler, const char *at, struct kw_field *field)
{
	if (own_phase(compiler) != KW_AT_RETURN)
		return kw_mistake(compiler->mistake, field->text, "$duration needs an r: line");
	field->source = KW_FIELD_DURATION;
	field->style = KW_STYLE_UNSIGNED;
	return take_type_and_end(compiler, at, field) ?:
	       field->style <= KW_STYLE_HEX && !field->count ? 0 :
	       kw_mistake(compiler->mistake, at, "this is one integer");
}

static int compile_stack(struct kw_compiler *compiler, const char *at, struct kw_field *field)
{
	if (*at || compiler->has_stack)
		return kw_mistake(compiler->mistake, *at ? at : field->text,
				  "$kstack comes once, and takes no type");
	compiler->has_stack = true;
	field->source = KW_FIELD_STACK;
	field->slot = kw_build_slot(&compiler->builder);
	kw_build_op(&compiler->builder, KW_AT_ENTRY,
		    (struct kwitness_op) { .code = KWITNESS_OP_KERNEL_STACK, .dst = field->slot });
	return 0;
}

static int compile_value(struct kw_compiler *compiler, const char *at, struct kw_field *field)
{
	struct kw_operand operand = { kw_build_slot(&compiler->builder), own_phase(compiler) };
	int err = kw_compile_fetch_arg(compiler, &at, &operand) ?:
		  take_type_and_end(compiler, at, field);

	field->slot = operand.slot;
	if (err)
		return err;
	at += *at == ':';
	if (field->style >= KW_STYLE_DENTRY_NAME)
		err = find_name(compiler, field, &operand, at);
	if (err)
		return err;
	return is_string(field) ? finish_strings(compiler, field, &operand, at) :
				  finish_numbers(compiler, field, &operand, at);
}

int kw_compile_field(struct kw_compiler *compiler, struct kw_field *field)
{
	const char *at = field->text;
	int err;

	field->style = KW_STYLE_HEX;
	field->size = sizeof(long);
	if (kw_take(&at, "$comm") || kw_take(&at, "$COMM"))
		err = compile_comm(compiler, at, field, own_phase(compiler));
	else if (kw_take(&at, "@entry($comm)"))
		err = compile_comm(compiler, at, field, KW_AT_ENTRY);
	else if (kw_take(&at, "\\\""))
		err = compile_literal(compiler, at, field);
	else if (kw_take(&at, "$duration"))
		err = compile_duration(compiler, at, field);
	else if (kw_take(&at, "$kstack"))
		err = compile_stack(compiler, at, field);
	else
		err = compile_value(compiler, at, field);
	if (!err && compiler->builder.is_full)
		return kw_mistake(compiler->mistake, field->text,
				  "a probe may take 256 slots and 1024 steps at most; split it");
	return err;
}

void kw_share_room(struct kw_compiler *compiler)
{
	struct kw_builder *builder = &compiler->builder;
	struct kwitness_op *op, *end = builder->ops + builder->nr_ops[0] + builder->nr_ops[1];
	long room = KW_MAX_RECORD_SIZE - KWITNESS_DATA_OFFSET(builder->nr_slots), count = 0;

	for (op = builder->ops; op < end; op++) {
		count += op->code == KWITNESS_OP_STRING;
		room -= op->code == KWITNESS_OP_COMM ? TASK_COMM_LEN :
			op->code == KWITNESS_OP_BYTES ? op->size : 0;
	}
	room = max_t(long, room / (count ?: 1), SHORTEST_STRING);
	if (own_phase(compiler) == KW_AT_RETURN)
		room = min_t(long, room, LONGEST_IN_CALL);
	for (op = builder->ops; op < end; op++)
		if (op->code == KWITNESS_OP_STRING)
			op->size = room;
}
