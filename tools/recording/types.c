// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/pool.h"
#include "recording/types.h"

/* The deepest nesting of a type, since the functions that walk one recurse. */
#define MAX_HEIGHT 1024

_Static_assert(TYPE_VOID == 0 && TYPE_INT == 1 && TYPE_BOOL == 2 && TYPE_ENUM == 3 &&
	       TYPE_FLOAT == 4 && TYPE_POINTER == 5 && TYPE_REFERENCE == 6 && TYPE_ARRAY == 7 &&
	       TYPE_STRUCT == 8 && TYPE_UNION == 9 && TYPE_FUNCTION == 10 && TYPE_UNKNOWN == 13 &&
	       STYLE_HEX == 1 && STYLE_WORD == 2 && STYLE_SYMBOL == 3 && STYLE_BYTES == 4 &&
	       STYLE_NULL == 5 && STYLE_BIG_ENDIAN == 6 && STYLE_NAMED == 10 && STYLE_TASK == 19 &&
	       FLOAT_BRAIN == 1 && FLOAT_X87 == 2 && FLOAT_IBM == 3 && SHAPE_TEXT == 1 &&
	       SHAPE_VARIANTS == 3 && SHAPE_ERROR == 6,
	       "recordings hold these numbers");

enum {
	IS_SIGNED = 1, IS_INCOMPLETE = 2, IS_VECTOR = 4, IS_COMPLEX = 8, IS_CLASS = 16,
	ALLOWS_NULS = 32, HAS_SHAPE = 64,
};

enum { IS_BASE = 1, IS_VIRTUAL = 2 };

struct written_type {
	u64 key;
	u64 number;
};

static bool has_target(const struct type *type)
{
	return type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE ||
	       type->kind == TYPE_ARRAY;
}

static u64 write_at(struct type_writer *writer, struct type *type, bool is_pointed_to,
		    unsigned int depth);

static void draft_members(struct type_writer *writer, struct draft *draft, const struct type *type,
			  size_t count, unsigned int depth)
{
	draft_number(draft, count);
	for (size_t i = 0; i < count; i++) {
		const struct member *member = &type->members[i];

		draft_optional_text(draft, member->name);
		draft_number(draft, write_at(writer, member->type, false, depth + 1));
		draft_number(draft, member->bit_offset);
		draft_number(draft, member->bit_size);
		draft_number(draft, member->is_base * IS_BASE | member->is_virtual * IS_VIRTUAL);
	}
}

static void draft_shape(struct draft *draft, const struct type *type)
{
	draft_number(draft, type->shape);
	for (size_t i = 1; type->shape == SHAPE_VARIANTS && i < type->nr_members; i++) {
		draft_number(draft, type->members[i].has_tag);
		draft_number(draft, type->members[i].tag);
	}
}

/* No record holds what a pointer points to, so such a struct is only declared. */
static void draft_type(struct type_writer *writer, struct draft *draft, struct type *type,
		       bool is_pointed_to, unsigned int depth)
{
	bool is_incomplete = type->is_incomplete || (is_pointed_to && type_is_record(type));
	bool has_shape = type->shape && !is_incomplete;
	size_t nr_enumerators = is_pointed_to ? 0 : type->nr_enumerators;

	draft_number(draft, type->kind);
	draft_number(draft, type->style);
	draft_number(draft, type->format);
	draft_number(draft, type->is_signed * IS_SIGNED | is_incomplete * IS_INCOMPLETE |
			    type->is_vector * IS_VECTOR | type->is_complex * IS_COMPLEX |
			    type->is_class * IS_CLASS | type->allows_nuls * ALLOWS_NULS |
			    has_shape * HAS_SHAPE);
	draft_optional_text(draft, type->name);
	draft_number(draft, type->kind == TYPE_ARRAY ? type->length : type->size);
	if (has_target(type))
		draft_number(draft, write_at(writer, type->target,
					     is_pointed_to || type->kind != TYPE_ARRAY, depth + 1));
	draft_members(writer, draft, type,
		      type_is_record(type) && !is_incomplete ? type->nr_members : 0, depth);
	draft_number(draft, nr_enumerators);
	for (size_t i = 0; i < nr_enumerators; i++) {
		draft_optional_text(draft, type->enumerators[i].name);
		draft_number(draft, type->enumerators[i].value);
	}
	for (size_t i = 0; type->style >= STYLE_NAMED && i < nr_enumerators; i++)
		draft_number(draft, type->enumerators[i].mask);
	if (has_shape)
		draft_shape(draft, type);
}

static u64 write_at(struct type_writer *writer, struct type *type, bool is_pointed_to,
		    unsigned int depth)
{
	static struct type too_deep = { .kind = TYPE_UNKNOWN };
	struct written_type *written;
	struct draft draft = {};
	u64 key;

	if (depth > 2 * TYPE_MAX_DEPTH)
		type = &too_deep;
	type = is_pointed_to ? type_bare(type) : type_whole(type);
	key = (uintptr_t)type | is_pointed_to;
	written = map_find(&writer->written, key);
	if (written)
		return written->number;
	draft_type(writer, &draft, type, is_pointed_to, depth);
	write_chunk(writer->out, CHUNK_TYPE, &draft);
	free(draft.bytes);
	written = pool_new(struct written_type);
	*written = (struct written_type) { key, writer->count++ };
	map_put(&writer->written, written);
	return written->number;
}

u64 write_type(struct type_writer *writer, struct type *type)
{
	return write_at(writer, type, false, 0);
}

struct stored_type take_type(struct cursor *cursor, const struct type_table *table)
{
	u64 number = take_number(cursor);

	if (cursor_check(cursor, number < table->count, "a type is used before it is defined"))
		return table->items[number];
	return (struct stored_type) { .type = type_void() };
}

static struct type *take_inner(struct cursor *cursor, const struct type_table *table,
			       struct stored_type *outer, u64 copies)
{
	struct stored_type inner = take_type(cursor, table);

	outer->height = (unsigned int)max_u64(outer->height, inner.height + 1);
	outer->nr_members += copies ? inner.nr_members + 1 : 0;
	outer->nr_pieces = min_u64(outer->nr_pieces + copies * (inner.nr_pieces + 1),
				   MAX_PIECES_SHOWN + 1);
	cursor_check(cursor, outer->height <= MAX_HEIGHT && outer->nr_members <= MAX_PIECES_SHOWN,
		     "a type is nested too deeply");
	cursor_check(cursor, inner.type->style != STYLE_BYTES && inner.type->style != STYLE_COUNTED,
		     "data of no fixed length is part of a type");
	return inner.type;
}

static void read_array(struct cursor *cursor, const struct type_table *table,
		       struct stored_type *stored)
{
	struct type *type = stored->type;

	type->length = type->size;
	type->size = 0;
	type->target = take_inner(cursor, table, stored, type->length ?: 1);
	cursor_check(cursor, type_size(type->target) <= MAX_TYPE_SIZE / (type->length ?: 1),
		     "an array is too large");
}

static void read_members(struct cursor *cursor, const struct type_table *table,
			 struct stored_type *stored)
{
	struct type *type = stored->type;

	type->nr_members = take_count(cursor, 5);
	type->members = pool_alloc(type->nr_members * sizeof(*type->members));
	cursor_check(cursor, !type->nr_members || type_is_record(type), "a scalar has members");
	for (size_t i = 0; i < type->nr_members && !cursor->problem; i++) {
		struct member *member = &type->members[i];
		u64 flags;

		member->name = keep_optional_text(cursor);
		member->type = take_inner(cursor, table, stored, 1);
		member->bit_offset = take_at_most(cursor, 8 * MAX_TYPE_SIZE);
		member->bit_size = (unsigned int)take_at_most(cursor, UINT16_MAX);
		flags = take_number(cursor);
		member->is_base = flags & IS_BASE;
		member->is_virtual = flags & IS_VIRTUAL;
	}
}

static void read_enumerators(struct cursor *cursor, struct type *type)
{
	type->nr_enumerators = take_count(cursor, 2);
	type->enumerators = pool_alloc(type->nr_enumerators * sizeof(*type->enumerators));
	for (size_t i = 0; i < type->nr_enumerators && !cursor->problem; i++) {
		type->enumerators[i].name = keep_optional_text(cursor) ?: "";
		type->enumerators[i].value = take_number(cursor);
	}
	for (size_t i = 0; type->style >= STYLE_NAMED && i < type->nr_enumerators; i++)
		type->enumerators[i].mask = take_number(cursor);
}

/* Those who write a shape rely on it to have these members. */
static bool fits_shape(const struct type *type)
{
	switch (type->shape) {
	case SHAPE_VARIANTS:
		return type->kind == TYPE_UNION && type->nr_members &&
		       type_size(type->members->type) <= sizeof(u64);
	case SHAPE_SEQUENCE:
		return type->nr_members == 2 && type->members[1].type->kind == TYPE_ARRAY;
	case SHAPE_LIST:
		return type->nr_members;
	case SHAPE_ERROR:
		return type->nr_members == NR_IN_ERROR;
	default:
		return !type->shape || type->kind == TYPE_STRUCT;
	}
}

static void read_shape(struct cursor *cursor, struct type *type)
{
	type->shape = take_at_most(cursor, NR_SHAPES - 1);
	if (!cursor_check(cursor, fits_shape(type), "a type lacks the members of its shape"))
		return;
	for (size_t i = 1; type->shape == SHAPE_VARIANTS && i < type->nr_members; i++) {
		type->members[i].has_tag = take_at_most(cursor, 1);
		type->members[i].tag = take_number(cursor);
	}
}

void read_type(struct cursor *cursor, struct type_table *table)
{
	struct type *type = pool_new(struct type);
	struct stored_type stored = { .type = type };
	u64 flags;

	type->kind = take_at_most(cursor, TYPE_UNKNOWN);
	cursor_check(cursor, type->kind != TYPE_TYPEDEF && type->kind != TYPE_CONST,
		     "a type is of no known kind");
	type->style = take_at_most(cursor, NR_STYLES - 1);
	type->format = take_at_most(cursor, FLOAT_IBM);
	flags = take_number(cursor);
	type->is_signed = flags & IS_SIGNED;
	type->is_incomplete = flags & IS_INCOMPLETE;
	type->is_vector = flags & IS_VECTOR;
	type->is_complex = flags & IS_COMPLEX;
	type->is_class = flags & IS_CLASS;
	type->allows_nuls = flags & ALLOWS_NULS;
	type->name = keep_optional_text(cursor);
	type->size = take_at_most(cursor, MAX_TYPE_SIZE);
	if (type->kind == TYPE_REFERENCE && !type->name)
		type->name = "&";
	if (type->kind == TYPE_ARRAY)
		read_array(cursor, table, &stored);
	else
		type->target = has_target(type) ? take_inner(cursor, table, &stored, 0) :
						  type_void();
	read_members(cursor, table, &stored);
	read_enumerators(cursor, type);
	if (flags & HAS_SHAPE)
		read_shape(cursor, type);
	if (!cursor->problem)
		*pool_append(table->items, table->count) = stored;
}
