// SPDX-License-Identifier: GPL-2.0
/* Captures values by their declared types. */
#include "base/pool.h"
#include "language/contents.h"
#include "language/room.h"

/* The most strings followed in one struct or array; further pointers are shown as addresses. */
#define MAX_INNER_STRINGS 32
/* Values that the user did not name must not fill a record. A reference can stay an address. */
#define MAX_REFERENT		256
/* The most members and elements in a value. Unions or wrong sizes can give any number. */
#define MAX_SHOWN		(1 << 19)

static struct program *program_of(const struct capture *c)
{
	return c->evaluator->program;
}

void capture_part(const struct capture *c, struct part part)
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

/* Reads the string that @holder points to if it @is_pointer, else the one that it starts with. */
static struct word read_string(const struct capture *c, const struct operand *holder,
			       bool is_pointer, u16 flags)
{
	struct data_request request = {
		.code = KWITNESS_OP_STRING,
		.flags = flags | (c->evaluator->scope->has_return ? KWITNESS_OP_F_RETRY : 0),
		.address = is_pointer ? operand_number(program_of(c), holder) :
					holder->chunks[0].word,
		.size = c->string_size,
		.may_shrink = true,
		.moment = is_pointer ? moment_of(c->when) : holder->chunks[0].moment,
	};

	if (holder->is_view && holder->has_moment)
		request.moment = holder->referent_moment;
	if (holder->extent == EXTENT_COUNTED && !c->is_raw) {
		request.code = KWITNESS_OP_BUFFER;
		request.length = holder->length;
		if (!is_pointer && operand_has_end(holder))
			request.size = min_u64(request.size, type_size(holder->type));
	} else {
		request.flags &= (u16)~KWITNESS_OP_F_NULLABLE;
	}
	return program_data(program_of(c), request);
}

static struct type *string_type(void)
{
	return type_pointer(type_builtin("char"));
}

static void add_bytes(const struct capture *c, const struct operand *operand, u64 offset)
{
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
		capture_part(c, (struct part) {
			offset, chunk->size, is_data, word, chunk->is_widened
		});
	}
}

static bool is_char_array(struct type *type)
{
	return type_bare(type)->kind == TYPE_ARRAY && type_holds_characters(type);
}

static bool points_to_string(const struct operand *operand)
{
	struct type *type = type_bare(operand->type);

	return type_is_char_pointer(type) && operand->char_pointer != STRING_NEVER &&
	       (operand->char_pointer == STRING_ALWAYS || type_is_const(type->target));
}

/* A line of "kwitness define" cannot give a string a length. */
static bool has_known_end(const struct capture *c, const struct operand *operand)
{
	return c->is_raw || operand->extent == EXTENT_TO_NUL ||
	       (operand->extent == EXTENT_COUNTED && !program_of(c)->is_for_text);
}

static bool decodes(const struct capture *c)
{
	return !c->is_raw && !program_of(c)->is_for_text;
}

static bool may_hold_strings(struct type *type)
{
	type = type_bare(type);
	return type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY ||
	       (type->kind == TYPE_POINTER && type_size(type->target) == 1);
}

bool capture_text(const struct capture *c, const struct operand *operand, u64 offset)
{
	struct operand pointer;

	if (!operand_of_view(program_of(c), operand, false, &pointer))
		return false;
	add_string(c, offset, true, read_string(c, &pointer, true, 0));
	return true;
}

static void add_strings(const struct capture *c, const struct operand *operand, u64 offset,
			unsigned int depth);

/* Follows strings in structs and arrays, but not in unions, whose member in use is unknown. */
static void add_inner_strings(const struct capture *c, const struct operand *operand, u64 offset,
			      unsigned int depth)
{
	struct type *type = type_whole(operand->type);
	struct operand inner;

	for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->nr_members; i++) {
		const struct member *member = &type->members[i];

		if (member->is_virtual || !may_hold_strings(member->type))
			continue;
		inner = operand_member(program_of(c), operand, member);
		add_strings(c, &inner, offset + member->bit_offset / 8, depth + 1);
	}
	for (u64 i = 0; type->kind == TYPE_ARRAY && may_hold_strings(type->target) &&
	     i < type->length; i++) {
		size_t before = c->value->nr_strings;
		u64 start = i * type_size(type->target);

		inner = operand_slice(program_of(c), operand, start, type->target);
		add_strings(c, &inner, offset + start, depth + 1);
		if (c->value->nr_strings == before)
			break;
	}
}

static void add_strings(const struct capture *c, const struct operand *operand, u64 offset,
			unsigned int depth)
{
	struct string_view view;

	if (c->value->nr_strings >= MAX_INNER_STRINGS || depth == TYPE_MAX_DEPTH ||
	    (depth && !c->at && !program_has_room(program_of(c), ROOM_FOR_CONTENTS, 0)))
		return;
	/* The pointers of a vector of char lead to no strings. */
	if (decodes(c) && (type_is_sequence(operand->type, &view) ||
			   (type_is_record(operand->type) && capture_text(c, operand, offset))))
		return;
	if (points_to_string(operand) && has_known_end(c, operand))
		add_string(c, offset, false, read_string(c, operand, true, KWITNESS_OP_F_NULLABLE));
	else if (points_to_string(operand))
		c->value->may_be_counted = !depth && !offset;
	else if (decodes(c) && operand->extent == EXTENT_COUNTED && is_char_array(operand->type) &&
		 operand_is_in_memory(operand) && type_size(operand->type))
		add_string(c, offset, true, read_string(c, operand, false, 0));
	else
		add_inner_strings(c, operand, offset, depth);
}

void capture_in_place(const struct capture *c, const struct operand *operand, u64 offset)
{
	add_bytes(c, operand, offset);
	add_strings(c, operand, offset, 0);
}

static bool is_flexible(struct type *type)
{
	return type_bare(type)->kind == TYPE_ARRAY && !type_bare(type)->length;
}

bool capture_string_at(const struct capture *c, const struct operand *operand, u16 flags)
{
	bool is_pointer = operand_is_address(operand);

	c->value->type = string_type();
	add_string(c, 0, !is_pointer,
		   read_string(c, operand, is_pointer,
			       flags | (is_pointer ? KWITNESS_OP_F_NULLABLE : 0)));
	return true;
}

bool capture_view(const struct capture *c, const struct operand *operand, bool takes_bytes,
		  u16 flags)
{
	struct operand whole = operand_behind_borrow(program_of(c), operand, moment_of(c->when));
	struct operand pointer;

	if (!operand_of_view(program_of(c), &whole, takes_bytes, &pointer))
		return false;
	c->value->type = string_type();
	add_string(c, 0, true, read_string(c, &pointer, true, flags));
	return true;
}

/* Captures a char array that is flexible, or whose length is in another member. */
static bool capture_char_array(const struct capture *c, const struct operand *array)
{
	struct operand address = operand_of_word(string_type(), array->chunks[0].word);

	if (has_known_end(c, array))
		return capture_string_at(c, array, 0);
	address.char_pointer = STRING_ALWAYS;
	address.extent = EXTENT_DOUBTED;
	return capture_declared(c, &address);
}

static bool can_show(struct type *type)
{
	type = type_whole(type);
	return type_size(type) && type->kind != TYPE_UNKNOWN && !type->is_incomplete;
}

static bool can_follow(const struct capture *c, struct type *target)
{
	return can_show(target) && type_size(target) <= MAX_REFERENT &&
	       program_has_room(program_of(c), ROOM_FOR_REFERENT, 0);
}

/* Only for references in $params, and results: evaluate() follows those that the user named. */
static bool capture_reference(const struct capture *c, struct operand operand)
{
	struct type *target = type_bare(operand.type)->target;

	if (can_follow(c, target) || (decodes(c) && type_refers_to_view(operand.type))) {
		operand_follow_reference(program_of(c), &operand, moment_of(c->when));
		return capture_declared(c, &operand);
	}
	operand.type = type_pointer(target);
	operand.char_pointer = STRING_NEVER;
	return capture_declared(c, &operand);
}

static bool capture_too_many(const struct capture *c, const struct operand *operand)
{
	struct word word = operand->chunks[0].word;
	struct operand absent = operand_of_word(type_word(), word_absent(word.absence));

	if (word.absence && operand->nr_chunks == 1)
		return capture_declared(c, &absent);
	return fail_at(c->evaluator->error, c->at,
		       "this value has more than %d members and elements, too many for a record",
		       MAX_SHOWN) ||
	       hint(c->evaluator->error, "name the members that you need");
}

/* A reference of Rust stays a pointer for scripts, and people see the enum that it leads to. */
static void decode_borrowed_enum(const struct capture *c, const struct operand *borrow)
{
	struct type *target = type_whole(type_bare(borrow->type)->target);
	struct capture inner = *c;
	struct operand referent;

	if (target->shape != SHAPE_VARIANTS || !can_follow(c, target))
		return;
	referent = operand_in_memory(target, operand_number(program_of(c), borrow),
				     moment_of(c->when));
	inner.value = &pool_append(c->value->decodings, c->value->nr_decodings)->value;
	inner.value->name = c->value->name;
	capture_contents(&inner, &referent);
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
	if (!c->at && (type_is_text(type) || type_has_contents(type)) &&
	    !program_has_room(program_of(c), ROOM_FOR_CONTENTS, 0))
		return fail(error, "this value does not fit in a record");
	if (decodes(c) && capture_view(c, operand, false, 0))
		return true;
	if (!c->at && type_size(type) > MAX_REFERENT && !operand->chunks[0].word.absence &&
	    !program_has_room(program_of(c), ROOM_FOR_VALUE, type_size(type)))
		return fail(error, "this value does not fit in a record");
	if (is_char_array(type) && operand_is_in_memory(operand) &&
	    (is_flexible(type) || (operand->extent == EXTENT_COUNTED && decodes(c))))
		return capture_char_array(c, operand);
	if (is_flexible(type))
		return fail_at(error, c->at, "the length of '%s' is not known",
			       type_declaration(operand->type, "")) ||
		       hint(error,
			    "take one element with [0], or several with a type such as :u32[4]");
	if (type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION || type->is_incomplete)
		return fail_at(error, c->at, "the type of this value is not known") ||
		       hint(error, "add one, such as :u64, or a cast");
	if (!program_of(c)->is_for_text && type_count_shown(type) > MAX_SHOWN)
		return capture_too_many(c, operand);
	if (decodes(c) && type_has_contents(type)) {
		capture_contents(c, operand);
		return true;
	}
	c->value->type = operand->type;
	capture_in_place(c, operand, 0);
	if (decodes(c) && type->is_borrow)
		decode_borrowed_enum(c, operand);
	return true;
}

void capture_comm(const struct capture *c)
{
	c->value->type = string_type();
	add_string(c, 0, true,
		   program_source(program_of(c), KWITNESS_OP_COMM, 0, moment_of(c->when)));
}

void capture_data(const struct capture *c, struct data_request request)
{
	c->value->type = type_array(type_integer(1, false), request.size);
	c->value->type->style = STYLE_BYTES;
	capture_part(c, (struct part) {
		.size = request.size, .is_data = true, .word = program_data(program_of(c), request)
	});
}
