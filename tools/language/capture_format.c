// SPDX-License-Identifier: GPL-2.0
/* Values as a :TYPE asks for them. */
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "language/capture.h"

/* Far above any record, and far below an overflow. */
#define MAX_ELEMENTS (1U << 24)

/* General registers are STYLE_WORD; one of this size that is STYLE_HEX holds floating point. */
static bool is_address(struct type *type)
{
	return type_bare(type)->kind == TYPE_POINTER ||
	       (type_is_integer(type) && type_size(type) == POINTER_SIZE &&
		type_bare(type)->style != STYLE_HEX);
}

/* What :string, :bytes and arrays read: what an address points to, or else the operand itself. */
static bool find_contents(const struct capture *c, struct operand *operand)
{
	if (is_address(operand->type))
		*operand = operand_in_memory(type_void(),
					     operand_number(c->evaluator->program, operand),
					     moment_of(c->when));
	else if (type_is_integer(operand->type) && type_size(operand->type) < POINTER_SIZE &&
		 !operand_is_in_memory(operand))
		return fail_at(c->evaluator->error, c->at, "'%s' cannot hold an address",
			       type_declaration(operand->type, ""));
	return true;
}

/* An array or struct ends somewhere; anything else in memory is only where to start. */
static bool is_bounded(const struct operand *operand)
{
	return !operand_is_in_memory(operand) ||
	       ((type_is_record(operand->type) || type_bare(operand->type)->kind == TYPE_ARRAY) &&
		type_size(operand->type));
}

static bool capture_string(const struct capture *c, struct operand *operand, u16 flags)
{
	if (is_address(operand->type)) {
		capture_pointed_string(c, operand, flags);
		return true;
	}
	if (!find_contents(c, operand))
		return false;
	if (!is_bounded(operand))
		return capture_inline_string(c, operand, flags);
	operand->type = type_array(type_builtin("char"), type_size(operand->type));
	return capture_declared(c, operand);
}

static bool capture_buffer(const struct capture *c, const struct operand *contents,
			   struct word length, const char *length_at)
{
	struct data_request request = {
		.code = KWITNESS_OP_BUFFER,
		.address = contents->chunks[0].word,
		.length = length,
		.size = is_bounded(contents) ? min_u64(type_size(contents->type), c->string_size) :
					       c->string_size,
		.may_shrink = true,
		.moment = contents->chunks[0].moment,
	};

	if (!operand_is_in_memory(contents))
		return fail_at(c->evaluator->error, length_at,
			       "this value is in registers, so the length must be a constant");
	capture_data(c, request);
	return true;
}

/* @element is NULL for :bytes. */
static bool capture_array(const struct capture *c, struct operand *operand, struct type *element,
			  const struct node *length_node)
{
	const struct evaluator *e = c->evaluator;
	struct operand length_operand;
	struct word length;
	struct type *type;

	if (!evaluate(e, length_node, c->when, &length_operand) ||
	    !operand_as_scalar(e, length_node->at, &length_operand, &length) ||
	    !find_contents(c, operand))
		return false;
	if (!word_is_constant(length) && !element)
		return capture_buffer(c, operand, length, length_node->at);
	if (!word_is_constant(length))
		return fail_at(e->error, length_node->at, "only :bytes takes a length that varies");
	if (!length.constant || length.constant > MAX_ELEMENTS)
		return fail_at(e->error, length_node->at,
			       "a length must be at least 1, and fit in a record");

	type = type_array(element ?: type_integer(1, false), length.constant);
	type->style = element ? STYLE_DECLARED : STYLE_BYTES;
	*operand = operand_slice(c->evaluator->program, operand, 0, type);
	return capture_declared(c, operand);
}

static bool capture_scalar(const struct capture *c, struct operand *operand, struct type *type)
{
	struct type *from = type_bare(operand->type);
	bool is_number = type_is_integer(from) || from->kind == TYPE_POINTER;

	if (is_number && type->kind != TYPE_FLOAT && from->size < type->size) {
		*operand = operand_of_word(type, operand_number(c->evaluator->program, operand));
	} else if (is_number && from->size >= type->size) {
		*operand = operand_narrow(c->evaluator->program, operand, type);
	} else if (type_size(from) >= type->size || (!is_number && !is_bounded(operand))) {
		*operand = operand_slice(c->evaluator->program, operand, 0, type);
	} else {
		return fail_at(c->evaluator->error, c->at, "'%s' is smaller than that type",
			       type_declaration(operand->type, ""));
	}
	return capture_declared(c, operand);
}

static const char *const formats[] = {
	"u8", "u16", "u32", "u64", "s8", "s16", "s32", "s64", "x8", "x16", "x32", "x64",
	"f32", "f64", "symbol", "string", "ustring", "bytes",
};

static bool check_format(const struct capture *c, const struct value_syntax *syntax)
{
	struct nearest nearest = { .wanted = syntax->format };
	struct error *error = c->evaluator->error;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (!strcmp(formats[i], syntax->format))
			return true;
		nearest_offer(&nearest, formats[i]);
	}
	error_set(error, syntax->format_at, "there is no type :%s", syntax->format);
	nearest_suggest(&nearest, error);
	return cure(error, "there are u8 to u64, s8 to s64, x8 to x64, f32, f64, symbol, string,\n"
			   "ustring, bytes[N], and arrays such as u32[4]");
}

static struct type *scalar_format(const char *name)
{
	u64 size = strtoul(name + 1, NULL, 10) / 8;

	if (!size)
		return type_styled(POINTER_SIZE, STYLE_SYMBOL);
	if (name[0] == 'f')
		return type_new(TYPE_FLOAT, name, size, NULL);
	return name[0] == 'x' ? type_styled(size, STYLE_HEX) : type_integer(size, name[0] == 's');
}

bool capture_formatted(const struct capture *c, struct operand *operand,
		       const struct value_syntax *syntax)
{
	struct error *error = c->evaluator->error;
	const char *format = syntax->format;

	if (!check_format(c, syntax))
		return false;
	if (syntax->expression->kind == NODE_NAME && type_bare(operand->type)->kind == TYPE_VOID &&
	    (syntax->length || strstr(format, "string")))
		return fail_at(error, c->at, "without DWARF, %s could be an array or a pointer",
			       syntax->expression->name) ||
		       cure(error, "write &%s for an array, or (char *)%s for a pointer",
			    syntax->expression->name, syntax->expression->name);
	if (strstr(format, "string")) {
		if (syntax->length)
			return fail_at(error, syntax->length->at, ":%s takes no length", format) ||
			       cure(error,
				    "--string-size sets the longest string; :bytes[N] takes one");
		return capture_string(c, operand, format[0] == 'u' ? KWITNESS_OP_F_USER : 0);
	}
	if (!strcmp(format, "bytes")) {
		if (!syntax->length)
			return fail_at(error, syntax->format_at, ":bytes needs a length") ||
			       cure(error, "write :bytes[16], or :bytes[count]");
		return capture_array(c, operand, NULL, syntax->length);
	}
	if (syntax->length)
		return capture_array(c, operand, scalar_format(format), syntax->length);
	return capture_scalar(c, operand, scalar_format(format));
}
