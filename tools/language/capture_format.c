// SPDX-License-Identifier: GPL-2.0
/* Captures values as a :TYPE asks for them. */
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/word_list.h"
#include "decode/decoder.h"
#include "language/capture.h"
#include "language/format_use.h"
#include "language/number_formats.h"
#include "language/text_formats.h"

/* More than any record holds, yet too few for an array's size to overflow. */
#define MAX_ELEMENTS (1U << 24)

/* :string, :bytes and arrays read what an address points to, or else the operand's own bytes. */
static bool find_contents(const struct capture *c, struct operand *operand)
{
	if (operand_is_address(operand))
		*operand = operand_in_memory(type_void(),
					     operand_number(c->evaluator->program, operand),
					     moment_of(c->when));
	else if (type_is_integer(operand->type) && type_size(operand->type) < POINTER_SIZE &&
		 !operand_is_in_memory(operand))
		return fail_at(c->evaluator->error, c->at, "'%s' cannot hold an address",
			       type_declaration(operand->type, ""));
	return true;
}

static bool is_pointer(struct type *part)
{
	return part->kind == TYPE_POINTER;
}

static bool capture_counted_string(const struct capture *c, struct operand *operand,
				   const struct node *length, u16 flags)
{
	struct operand pointer;

	if (operand_of_view(c->evaluator->program, operand, true, &pointer))
		*operand = pointer;
	if (!operand_is_address(operand) && !operand_is_in_memory(operand))
		return fail_at(c->evaluator->error, c->at,
			       "'%s' is neither an address nor in memory",
			       type_declaration(operand->type, ""));
	operand->extent = EXTENT_COUNTED;
	return evaluate_length(c->evaluator, length, c->when, &operand->length) &&
	       capture_string_at(c, operand, flags);
}

static bool capture_string(const struct capture *c, struct operand *operand,
			   const struct node *length, u16 flags)
{
	struct string_view view;

	if (type_is_record(operand->type) && !type_is_view(operand->type, &view) &&
	    type_holds(operand->type, is_pointer))
		return fail_at(c->evaluator->error, c->at, "'%s' is no string: it holds a pointer",
			       type_declaration(operand->type, "")) ||
		       hint(c->evaluator->error, "name its members, as in s.data:string[s.size]");
	if (length)
		return capture_counted_string(c, operand, length, flags);
	if (capture_view(c, operand, true, flags))
		return true;
	operand->extent = EXTENT_TO_NUL;
	if (operand_is_address(operand))
		return capture_string_at(c, operand, flags);
	if (!find_contents(c, operand))
		return false;
	if (!operand_has_end(operand))
		return capture_string_at(c, operand, flags);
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
		.size = operand_has_end(contents) ?
			min_u64(type_size(contents->type), c->string_size) : c->string_size,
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
	struct word length;
	struct type *type;

	if (!evaluate_length(e, length_node, c->when, &length) || !find_contents(c, operand))
		return false;
	if (!word_is_constant(length) && !element)
		return capture_buffer(c, operand, length, length_node->at);
	if (!word_is_constant(length))
		return fail_at(e->error, length_node->at,
			       "only :bytes and :string take a length that varies");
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

	operand_to_host_order(c->evaluator, operand);
	if (is_number && type->kind != TYPE_FLOAT && from->size < type->size) {
		*operand = operand_of_word(type, operand_number(c->evaluator->program, operand));
	} else if (is_number && from->size >= type->size) {
		*operand = operand_narrow(c->evaluator->program, operand, type);
	} else if (type_size(from) >= type->size || (!is_number && !operand_has_end(operand))) {
		*operand = operand_slice(c->evaluator->program, operand, 0, type);
	} else {
		return fail_at(c->evaluator->error, c->at, "'%s' is smaller than that type",
			       type_declaration(operand->type, ""));
	}
	return capture_declared(c, operand);
}

static bool capture_decoded(const struct capture *c, struct operand *operand,
			    struct format_use format)
{
	const struct evaluator *e = c->evaluator;
	struct data_request request;

	if (format.length && !is_listed(format.name, COUNTED_FORMATS))
		return fail_at(e->error, format.length->at, ":%s takes no length", format.name);
	if (is_listed(format.name, NUMBER_FORMATS))
		return apply_number_format(e, format, c->when, operand) &&
		       capture_declared(c, operand);
	if (!request_text(e, format, operand, c->when, &request))
		return false;
	value_set_text(e->program, c->value, request, request.code != KWITNESS_OP_SOCKADDR);
	return true;
}

static const char *const formats[] = {
	"u8", "u16", "u32", "u64", "s8", "s16", "s32", "s64", "x8", "x16", "x32", "x64",
	"f32", "f64", "symbol", "string", "ustring", "bytes", "raw", "strings", "path", "fd",
	"sockaddr", "ipv4", "ipv6", "be16", "be32", "be64", "errno", "signal", "flags",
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
	return hint(error, "there are u8 to u64, s8 to s64, x8 to x64, f32, f64, symbol, string,\n"
			   "string[N], ustring, bytes[N], raw, arrays such as u32[4], strings,\n"
			   "path, fd, sockaddr, ipv4, ipv6, be16 to be64, errno, signal,\n"
			   "and flags(O_)");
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
		       hint(error, "write &%s for an array, or (char *)%s for a pointer",
			    syntax->expression->name, syntax->expression->name);
	if (is_listed(format, MADE_FORMATS NUMBER_FORMATS))
		return capture_decoded(c, operand, format_of_value(syntax));
	if (strstr(format, "string"))
		return capture_string(c, operand, syntax->length,
				      format[0] == 'u' ? KWITNESS_OP_F_USER : 0);
	if (c->is_raw)
		return capture_declared(c, operand);
	if (!strcmp(format, "bytes")) {
		if (!syntax->length)
			return fail_at(error, syntax->format_at, ":bytes needs a length") ||
			       hint(error, "write :bytes[16], or :bytes[count]");
		return capture_array(c, operand, NULL, syntax->length);
	}
	if (syntax->length)
		return capture_array(c, operand, scalar_format(format), syntax->length);
	return capture_scalar(c, operand, scalar_format(format));
}
