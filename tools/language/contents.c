// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "language/contents.h"
#include "language/elements.h"
#include "language/room.h"

/* A value takes no more elements once it has this many words, so that it can still be a key. */
#define WORDS_FOR_ELEMENTS	24
/* Nor anything else with this many, as a recording has a limit for one value. */
#define WORDS_FOR_CONTENTS	128
/* The most members and elements in one array, which a recording limits too. */
#define MAX_IN_ARRAY		4096

/* Elements that point elsewhere each take steps of their own: so many, by depth in other lists. */
static const unsigned int most_listed[] = { 8, 3, 0 };

struct builder {
	const struct capture *capture;
	struct program *program;
	u64 end;	/* of the value so far */
	unsigned int nr_lists, depth;
};

/* Where something is in the value, and the type that it is shown as. */
struct placed {
	struct type *type;
	u64 offset;
};

static struct placed place(struct builder *b, const struct operand *operand);

static bool is_error(struct type *type)
{
	type = type_whole(type);
	return type->error_types && type->size == 2ULL * POINTER_SIZE;
}

/* Whether its own bytes are not worth showing, but only what they lead to. */
static bool stands_for_contents(struct type *type)
{
	struct string_view view;

	return type_is_sequence(type, &view) || type_refers_to_view(type) || is_error(type);
}

static bool is_or_has_contents(struct type *part)
{
	return stands_for_contents(part) ||
	       (part->shape == SHAPE_VARIANTS && type_holds(part, type_is_text));
}

bool type_has_contents(struct type *type)
{
	return type_bare(type)->kind != TYPE_ARRAY && type_holds(type, is_or_has_contents);
}

static bool leads_elsewhere(struct type *part)
{
	return stands_for_contents(part) || type_is_text(part) || type_is_char_pointer(part);
}

static bool has_room(const struct builder *b, enum fullness purpose, u64 size)
{
	const struct value *value = b->capture->value;

	return value->nr_parts + value->nr_strings <
	       (purpose == ROOM_FOR_ELEMENT ? WORDS_FOR_ELEMENTS : WORDS_FOR_CONTENTS) &&
	       program_has_room(b->program, purpose, size);
}

static struct placed reserve(struct builder *b, struct type *type)
{
	struct placed placed = { type, b->end };

	b->end += type_size(type);
	return placed;
}

static struct placed place_word(struct builder *b, struct type *type, struct word word)
{
	struct placed placed = reserve(b, type);

	capture_part(b->capture, (struct part) {
		.offset = placed.offset, .size = type_size(type), .word = word
	});
	return placed;
}

static struct placed begin_shape(const struct builder *b, enum shape shape, struct type *original)
{
	struct type *type = type_new(TYPE_STRUCT, type_bare(original)->name, 0, NULL);

	type->shape = shape;
	return (struct placed) { type, b->end };
}

static void add_member(const struct builder *b, struct placed record, const char *name,
		       struct placed member)
{
	*pool_append(record.type->members, record.type->nr_members) = (struct member) {
		.name = name, .type = member.type, .bit_offset = 8 * (member.offset - record.offset)
	};
	record.type->size = b->end - record.offset;
}

/* The length keeps its name, so that a filter on a recording can still use it. */
static const char *length_name(const struct string_view *view)
{
	return view->form == VIEW_COUNTED ? view->length.name : "len";
}

static struct placed place_array(struct builder *b, const struct operand *operand,
				 const struct string_view *view, enum moment moment)
{
	struct elements all = operand_elements(b->program, operand, view);
	struct placed sequence = begin_shape(b, SHAPE_SEQUENCE, operand->type), array;
	u64 step = type_size(view->element), most = b->capture->string_size / step ?: 1;
	struct value *value = b->capture->value;
	struct word data;

	most = min_u64(most, MAX_IN_ARRAY / type_count_shown(view->element));
	array = reserve(b, type_array(view->element, most));
	data = program_data(b->program, (struct data_request) {
		.code = KWITNESS_OP_BUFFER,
		.address = all.address,
		.length = program_binary(b->program, KWITNESS_OP_MUL, false, all.count,
					 word_constant(step)),
		.size = most * step,
		.may_shrink = true,
		.moment = moment,
	});
	capture_part(b->capture, (struct part) { array.offset, most * step, true, data, false });
	/* A filter on a recording may compare bytes with a string. */
	if (step == 1 && type_bare(view->element)->kind == TYPE_INT)
		*pool_append(value->strings, value->nr_strings) = (struct pointed_string) {
			array.offset, data, true
		};
	add_member(b, sequence, length_name(view), place_word(b, type_builtin("long"), all.count));
	add_member(b, sequence, "[]", array);
	return sequence;
}

static struct placed place_list(struct builder *b, const struct operand *operand,
				const struct string_view *view, enum moment moment)
{
	struct word count = operand_elements(b->program, operand, view).count;
	struct placed list = begin_shape(b, SHAPE_LIST, operand->type);
	u64 most = count.absence ? 0 : most_listed[b->nr_lists];
	struct operand element;

	if (word_is_constant(count))
		most = min_u64(most, count.constant);
	add_member(b, list, length_name(view), place_word(b, type_builtin("long"), count));
	b->nr_lists++;
	for (u64 i = 0; i < most && has_room(b, ROOM_FOR_ELEMENT, type_size(view->element)) &&
	     operand_element(b->program, operand, word_constant(i), moment, &element); i++)
		add_member(b, list, "[]", place(b, &element));
	b->nr_lists--;
	return list;
}

static struct word is_equal(const struct builder *b, struct word word, u64 number)
{
	return program_binary(b->program, KWITNESS_OP_EQ, false, word, word_constant(number));
}

/* Go's strings are a pointer and a length. */
static struct placed place_message(struct builder *b, struct word address, enum moment moment)
{
	struct type *type = type_new(TYPE_STRUCT, "string", 2ULL * POINTER_SIZE, NULL);
	struct operand message = operand_in_memory(type, address, moment);

	*pool_append(type->members, type->nr_members) = (struct member) {
		.name = "str", .type = type_pointer(type_builtin("u8"))
	};
	*pool_append(type->members, type->nr_members) = (struct member) {
		.name = "len", .type = type_builtin("long"), .bit_offset = 8ULL * POINTER_SIZE
	};
	return place(b, &message);
}

static struct placed place_error(struct builder *b, const struct operand *operand,
				 enum moment moment)
{
	const struct error_types *types = type_bare(operand->type)->error_types;
	struct placed error = begin_shape(b, SHAPE_ERROR, operand->type);
	struct word words[2], linked, has_message = word_constant(0), number;
	struct type *pointer = type_pointer(type_void());
	struct program *program = b->program;

	for (u64 i = 0; i < ARRAY_SIZE(words); i++) {
		struct operand word = operand_slice(program, operand, i * POINTER_SIZE, pointer);

		words[i] = operand_number(program, &word);
		add_member(b, error, i ? "data" : "tab", place_word(b, pointer, words[i]));
	}
	linked = program_binary(program, KWITNESS_OP_SUB, false, words[ERROR_TABLE],
				program_register(program, LOAD_BIAS_REGISTER, AT_ENTRY));
	add_member(b, error, "type", place_word(b, types->names, linked));
	for (size_t i = 0; i < types->nr_with_message; i++)
		has_message = program_logic(program, KWITNESS_OP_EITHER, has_message,
					    is_equal(b, linked, types->with_message[i]));
	add_member(b, error, "message",
		   place_message(b, word_only_if(program, words[ERROR_DATA], has_message), moment));
	number = word_only_if(program, words[ERROR_DATA], types->of_errno ?
			      is_equal(b, linked, types->of_errno) : word_constant(0));
	number = program_load(program, number, POINTER_SIZE, moment);
	add_member(b, error, "errno", place_word(b, type_builtin("uintptr_t"), number));
	return error;
}

static struct type *copy_record(struct type *type)
{
	struct type *copy = memcpy(pool_new(struct type), type, sizeof(*type));
	size_t size = type->nr_members * sizeof(*type->members);

	copy->members = memcpy(pool_alloc(size), type->members, size);
	copy->is_detached = false;
	return copy;
}

/*
 * The bytes of @operand are already @at their place. Moves the members that have contents. Variants
 * share their offsets, so in one of those a string must move too.
 */
static struct placed expand(struct builder *b, const struct operand *operand, struct placed at,
			    bool is_in_variant)
{
	struct type *type = type_whole(operand->type);

	if (type_is_text(type))
		return is_in_variant ? place(b, operand) : at;
	if (stands_for_contents(type))
		return place(b, operand);
	is_in_variant |= type->shape == SHAPE_VARIANTS;
	if ((type->kind != TYPE_STRUCT && type->shape != SHAPE_VARIANTS) ||
	    b->depth == TYPE_MAX_DEPTH ||
	    !(type_has_contents(type) || (is_in_variant && type_holds(type, type_is_text))))
		return at;
	at.type = copy_record(type);
	b->depth++;
	for (size_t i = 0; i < type->nr_members; i++) {
		struct member *member = &at.type->members[i];
		struct placed was = { member->type, at.offset + member->bit_offset / 8 }, now;
		struct operand inner;

		if (member->is_virtual || !type_holds(member->type, leads_elsewhere))
			continue;
		inner = operand_member(b->program, operand, &type->members[i]);
		now = expand(b, &inner, was, is_in_variant);
		member->type = now.type;
		member->bit_offset = 8 * (now.offset - at.offset);
		/* A base that has moved no longer has members to show in line. */
		if (now.offset != was.offset && !member->name)
			member->name = type_bare(was.type)->name ?: "base";
	}
	b->depth--;
	return at;
}

static struct placed place(struct builder *b, const struct operand *operand)
{
	enum moment moment = moment_of(b->capture->when);
	struct type *type = operand->type;
	struct string_view view;
	struct operand referent;
	struct placed placed;

	if (b->end && !has_room(b, ROOM_FOR_CONTENTS, 0))
		return reserve(b, type_word());
	if (type_refers_to_view(type)) {
		referent = operand_in_memory(type_bare(type)->target,
					     operand_number(b->program, operand), moment);
		return place(b, &referent);
	}
	if (capture_text(b->capture, operand, b->end))
		return reserve(b, type_pointer(type_builtin("char")));
	if (is_error(type))
		return place_error(b, operand, moment);
	if (type_is_sequence(type, &view)) {
		moment = elements_moment(operand, &view, moment);
		return type_holds(view.element, leads_elsewhere) ?
		       place_list(b, operand, &view, moment) :
		       place_array(b, operand, &view, moment);
	}
	placed = reserve(b, type);
	capture_in_place(b->capture, operand, placed.offset);
	return expand(b, operand, placed, false);
}

void capture_contents(const struct capture *c, const struct operand *operand)
{
	struct builder builder = { .capture = c, .program = c->evaluator->program };
	struct type *type = place(&builder, operand).type;

	/* A struct that has changed is a copy. */
	if (type != operand->type && type_is_record(type))
		type->size = builder.end;
	c->value->type = type;
}
