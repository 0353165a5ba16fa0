// SPDX-License-Identifier: GPL-2.0
/* What a type is made of, and how it is aligned. */
#include "debuginfo/type.h"

static struct type *innermost_element(struct type *type)
{
	for (type = type_bare(type); type->kind == TYPE_ARRAY && !type->is_vector;)
		type = type_bare(type->target);
	return type_whole(type);
}

static bool is_finite(struct type *type, unsigned int depth, size_t *count)
{
	type = type_whole(type);
	if (depth == TYPE_MAX_DEPTH || ++*count > TYPE_MAX_MEMBERS)
		return false;
	for (size_t i = 0; type_is_record(type) && i < type->nr_members; i++)
		if (!is_finite(type->members[i].type, depth + 1, count))
			return false;
	return type->kind != TYPE_ARRAY || is_finite(type->target, depth + 1, count);
}

void type_check_nesting(struct type *type)
{
	/* The walk loads the members' types, and they come here too. */
	static unsigned int depth;
	size_t count = 0;

	if (++depth > TYPE_MAX_DEPTH || !is_finite(type, 0, &count))
		*type = (struct type) {
			.kind = TYPE_UNKNOWN, .name = type->name, .size = type->size,
			.role = type->role
		};
	depth--;
}

u64 type_count_shown(struct type *type)
{
	u64 count = 1;

	type = type_whole(type);
	if (type->kind == TYPE_ARRAY && !type_is_char(type->target))
		count += min_u64(type->length, UINT32_MAX) * type_count_shown(type->target);
	else if (type->is_vector)
		count += min_u64(type->length, UINT32_MAX);
	for (size_t i = 0; type_is_record(type) && i < type->nr_members; i++)
		count += type_count_shown(type->members[i].type);
	return min_u64(count, UINT32_MAX);
}

static bool holds(struct type *type, bool (*test)(struct type *part), unsigned int depth)
{
	type = type_whole(type);
	if (depth == TYPE_MAX_DEPTH || test(type))
		return true;
	if (type->kind == TYPE_ARRAY)
		return holds(type->target, test, depth + 1);
	for (size_t i = 0; type_is_record(type) && i < type->nr_members; i++)
		if (holds(type->members[i].type, test, depth + 1))
			return true;
	return false;
}

bool type_holds(struct type *type, bool (*test)(struct type *part))
{
	return holds(type, test, 0);
}

/* Returns PASS_AS_MEMBERS if the members nest too deeply to tell. */
static enum passing find_passing(struct type *type, unsigned int depth)
{
	enum passing passing;

	type = innermost_element(type);
	if (type->passing == PASS_BY_VALUE || type->passing == PASS_BY_REFERENCE)
		return type->passing;
	if (depth == TYPE_MAX_DEPTH)
		return PASS_AS_MEMBERS;
	if (type->is_incomplete)
		return PASS_UNKNOWN;
	passing = type->passing ?: PASS_BY_VALUE;
	for (size_t i = 0; type_is_record(type) && i < type->nr_members; i++) {
		enum passing own = find_passing(type->members[i].type, depth + 1);

		if (own == PASS_BY_REFERENCE || own == PASS_AS_MEMBERS)
			return own;
		if (own == PASS_UNKNOWN)
			passing = own;
	}
	return passing;
}

enum passing type_passing(struct type *type)
{
	return find_passing(type, 0) ?: PASS_UNKNOWN;
}

static bool is_data(struct type *part)
{
	return part->is_incomplete || (!type_is_record(part) && part->kind != TYPE_ARRAY);
}

bool type_is_empty(struct type *type)
{
	return !type_holds(type, is_data);
}

/* Calling conventions cover only scalars of these sizes. */
static bool has_scalar_size(const struct type *scalar)
{
	return scalar->size && scalar->size <= 16 &&
	       (scalar->kind == TYPE_FLOAT || !(scalar->size & (scalar->size - 1)));
}

static bool is_opaque(struct type *part)
{
	if (part->kind == TYPE_UNKNOWN || part->kind == TYPE_VOID || part->kind == TYPE_FUNCTION ||
	    part->is_incomplete || (is_data(part) && !has_scalar_size(part)))
		return true;
	for (size_t i = 0; i < part->nr_members; i++) {
		const struct member *member = &part->members[i];
		u64 bits = member->bit_size ?: 8 * type_size(member->type);

		if (member->is_virtual || member->bit_offset > 8 * part->size ||
		    bits > 8 * part->size - member->bit_offset)
			return true;
	}
	/* Far above any object that is passed, and far below an overflow. */
	return part->size > UINT32_MAX || part->length > UINT32_MAX || type_size(part) > UINT32_MAX;
}

bool type_is_understood(struct type *type)
{
	return !type_holds(type, is_opaque);
}

/* DWARF and BTF have no mark for a packed struct, but a misaligned member gives one away. */
static bool is_misplaced(const struct type *record, const struct member *member, u64 align)
{
	u64 unit = 8 * align;

	if (record->size % align)
		return true;
	if (member->bit_size)
		return member->bit_offset % unit + member->bit_size > 8 * type_size(member->type);
	return member->bit_offset % unit;
}

u64 member_align(const struct type *record, const struct member *member)
{
	u64 natural = type_align(member->type);

	return max_u64(member->align, is_misplaced(record, member, natural) ? 1 : natural);
}

u64 type_member_align(struct type *type)
{
	u64 align = 1;

	type = innermost_element(type);
	if (!type_is_record(type))
		return type_size(type) ?: 1;
	for (size_t i = 0; i < type->nr_members; i++)
		align = max_u64(align, member_align(type, &type->members[i]));
	return align;
}

u64 type_align(struct type *type)
{
	/* The outermost declared alignment wins, since a typedef can lower it too. */
	for (; !type_is_record(type) || type != type_bare(type); type = type->target) {
		if (type->align)
			return type->align;
		if (type == type_bare(type) && (type->kind != TYPE_ARRAY || type->is_vector))
			break;
	}
	return max_u64(type_whole(type)->align, type_member_align(type));
}

static bool shows_packing(struct type *part)
{
	for (size_t i = 0; i < part->nr_members; i++)
		if (is_misplaced(part, &part->members[i], type_align(part->members[i].type)))
			return true;
	return false;
}

bool type_shows_packing(struct type *type)
{
	return type_holds(type, shows_packing);
}
