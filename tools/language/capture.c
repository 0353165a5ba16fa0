// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "language/capture.h"

/* In one struct or array; further pointers are shown as addresses. */
#define MAX_INNER_STRINGS 32
/* Far above any record, and far below an overflow. */
#define MAX_ELEMENTS (1U << 24)
/* What nobody named must leave room in a record of 4064 bytes; a reference has an alternative. */
#define MAX_REFERENT		256
#define ROOM_FOR_REFERENTS	1536
#define ROOM_FOR_VALUES		3584
/* A slot, its status, and the least that a string is cut to. */
#define SLOT_COST		9
#define STRING_COST		(SLOT_COST + 32)

static struct program *program_of(const struct capture *c)
{
	return c->evaluator->program;
}

static void add_part(const struct capture *c, struct part part)
{
	program_keep(program_of(c), part.word);
	*pool_append(c->value->parts, c->value->nr_parts) = part;
}

static void add_string(const struct capture *c, u64 offset, bool is_inline, struct word word)
{
	program_keep(program_of(c), word);
	*pool_append(c->value->strings, c->value->nr_strings) = (struct pointed_string) {
		offset, word, is_inline
	};
}

static struct word read_string(const struct capture *c, struct word address, u16 flags,
			       enum moment moment)
{
	return program_data(program_of(c), (struct data_request) {
		.code = KWITNESS_OP_STRING,
		.flags = flags | (c->evaluator->scope->has_return ? KWITNESS_OP_F_RETRY : 0),
		.address = address,
		.size = c->string_size,
		.may_shrink = true,
		.moment = moment,
	});
}

static struct type *string_type(void)
{
	return type_pointer(type_builtin("char"));
}

static void add_bytes(const struct capture *c, const struct operand *operand)
{
	u64 offset = 0;

	for (size_t i = 0; i < operand->nr_chunks; offset += operand->chunks[i++].size) {
		const struct chunk *chunk = &operand->chunks[i];
		bool is_data = chunk->in_memory && chunk->size > sizeof(u64);
		struct word word = chunk->word;

		if (!chunk->size)
			continue;
		if (is_data)
			word = program_data(program_of(c), (struct data_request) {
				.code = KWITNESS_OP_BYTES, .address = word, .size = chunk->size,
				.moment = chunk->moment,
			});
		else if (chunk->in_memory)
			word = program_load(program_of(c), word, chunk->size, chunk->moment);
		add_part(c, (struct part) { offset, chunk->size, is_data, word, chunk->is_widened });
	}
}

static bool shows_as_string(struct type *type, enum char_pointer rule)
{
	return type_is_char_pointer(type) && rule != STRING_NEVER &&
	       (rule == STRING_ALWAYS || type_is_const(type_bare(type)->target));
}

/* Not in unions: nothing tells whether the pointer is the member in use. */
static void add_strings(const struct capture *c, const struct operand *whole, struct type *type,
			u64 offset, enum char_pointer rule, unsigned int depth)
{
	if (c->value->nr_strings == MAX_INNER_STRINGS || depth == TYPE_MAX_DEPTH)
		return;
	if (shows_as_string(type, rule)) {
		struct operand pointer = operand_slice(program_of(c), whole, offset, type);

		add_string(c, offset, false, read_string(c, operand_number(program_of(c), &pointer),
							 0, moment_of(c->when)));
		return;
	}
	type = type_whole(type);
	for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->nr_members; i++) {
		const struct member *member = &type->members[i];

		if (!member->is_virtual)
			add_strings(c, whole, member_shown_type(member),
				    offset + member->bit_offset / 8, STRING_ALWAYS, depth + 1);
	}
	for (u64 i = 0; type->kind == TYPE_ARRAY && i < type->length; i++) {
		size_t before = c->value->nr_strings;

		add_strings(c, whole, type->target, offset + i * type_size(type->target), rule,
			    depth + 1);
		if (c->value->nr_strings == before)
			break;
	}
}

static bool is_flexible(struct type *type)
{
	return type_bare(type)->kind == TYPE_ARRAY && !type_bare(type)->length;
}

static bool capture_inline_string(const struct capture *c, const struct operand *operand, u16 flags)
{
	c->value->type = string_type();
	add_string(c, 0, true, read_string(c, operand->chunks[0].word, flags,
					   operand->chunks[0].moment));
	return true;
}

static u64 room_used(const struct program *program)
{
	u64 used = 0;

	for (size_t i = 0; i < program->nr_steps; i++) {
		const struct step *step = &program->steps[i];

		if (step->op.code == KWITNESS_OP_BYTES)
			used += step->op.size;
		if (step->kept)
			used += step->may_shrink ? STRING_COST : SLOT_COST;
	}
	return used;
}

static bool can_show(struct type *type)
{
	type = type_whole(type);
	return type_size(type) && type->kind != TYPE_UNKNOWN && !type->is_incomplete;
}

/* One that the user named has been followed already; this is one among $params, or the result. */
static bool capture_reference(const struct capture *c, struct operand operand)
{
	struct type *target = type_bare(operand.type)->target;

	if (can_show(target) && type_size(target) <= MAX_REFERENT &&
	    room_used(program_of(c)) <= ROOM_FOR_REFERENTS) {
		operand_follow_reference(program_of(c), &operand, moment_of(c->when));
		return capture_declared(c, &operand);
	}
	operand.type = type_pointer(target);
	operand.char_pointer = STRING_NEVER;
	return capture_declared(c, &operand);
}

bool capture_declared(const struct capture *c, const struct operand *operand)
{
	struct error *error = c->evaluator->error;
	struct type *type = type_whole(operand->type);

	if (type->kind == TYPE_REFERENCE)
		return capture_reference(c, *operand);
	if (operand->is_referent && !can_show(type))
		return capture_reference(c, operand_of_word(type_pointer(type),
							    operand->chunks[0].word));
	if (!c->at && type_size(type) > MAX_REFERENT && !operand->chunks[0].word.absence &&
	    room_used(program_of(c)) + type_size(type) > ROOM_FOR_VALUES)
		return fail(error, "this value does not fit in a record");
	if (is_flexible(type) && type_is_char(type->target) && operand_is_in_memory(operand))
		return capture_inline_string(c, operand, 0);
	if (is_flexible(type))
		return fail_at(error, c->at, "the length of '%s' is not known",
			       type_declaration(operand->type, "")) ||
		       cure(error,
			    "take one element with [0], or several with a type such as :u32[4]");
	if (type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION || type->is_incomplete)
		return fail_at(error, c->at, "the type of this value is not known") ||
		       cure(error, "add one, such as :u64, or a cast");
	c->value->type = operand->type;
	add_bytes(c, operand);
	add_strings(c, operand, operand->type, 0, operand->char_pointer, 0);
	return true;
}

void capture_comm(const struct capture *c)
{
	c->value->type = string_type();
	add_string(c, 0, true,
		   program_source(program_of(c), KWITNESS_OP_COMM, 0, moment_of(c->when)));
}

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
		*operand = operand_in_memory(type_void(), operand_number(program_of(c), operand),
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
		c->value->type = string_type();
		add_string(c, 0, false,
			   read_string(c, operand_number(program_of(c), operand), flags,
				       moment_of(c->when)));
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
	c->value->type = type_array(type_integer(1, false), request.size);
	c->value->type->style = STYLE_BYTES;
	add_part(c, (struct part) {
		.size = request.size, .is_data = true, .word = program_data(program_of(c), request)
	});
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
	*operand = operand_slice(program_of(c), operand, 0, type);
	return capture_declared(c, operand);
}

static bool capture_scalar(const struct capture *c, struct operand *operand, struct type *type)
{
	struct type *from = type_bare(operand->type);
	bool is_number = type_is_integer(from) || from->kind == TYPE_POINTER;

	if (is_number && type->kind != TYPE_FLOAT && from->size < type->size) {
		*operand = operand_of_word(type, operand_number(program_of(c), operand));
	} else if (type_size(from) >= type->size || (!is_number && !is_bounded(operand))) {
		*operand = operand_slice(program_of(c), operand, 0, type);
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
