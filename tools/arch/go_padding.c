// SPDX-License-Identifier: GPL-2.0
/*
 * For a struct in registers, optimized Go lists a piece for each field and none for the padding
 * between them. Taken as DWARF defines it, every field after a gap would have another's bytes.
 */
#include "arch/go.h"
#include "arch/placement.h"

struct fields {
	struct {
		u64 offset, size;
	} items[MAX_PIECES];
	size_t count;
};

/* Returns false if there are more than a location has pieces. */
static bool list_fields(struct fields *fields, struct type *type, u64 offset, unsigned int depth)
{
	type = type_whole(type);
	if (depth == TYPE_MAX_DEPTH)
		return false;
	if (type->kind == TYPE_ARRAY && type->length == 1)
		return list_fields(fields, type->target, offset, depth + 1);
	for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->nr_members; i++)
		if (!list_fields(fields, type->members[i].type,
				 offset + type->members[i].bit_offset / 8, depth + 1))
			return false;
	if (type->kind == TYPE_STRUCT || !type_size(type))
		return true;
	if (fields->count == MAX_PIECES)
		return false;
	fields->items[fields->count].offset = offset;
	fields->items[fields->count++].size = type_size(type);
	return true;
}

/* Returns false unless the pieces are just the fields, one after another. */
static bool spread(const struct fields *fields, const struct location *packed,
		   struct location *spaced)
{
	u64 end = 0;

	for (size_t i = 0; i < fields->count; i++) {
		if (i == packed->nr_pieces || packed->pieces[i].size != fields->items[i].size ||
		    fields->items[i].offset < end || spaced->nr_pieces + 2 > MAX_PIECES)
			return false;
		if (fields->items[i].offset > end)
			place_nowhere(spaced, fields->items[i].offset - end);
		spaced->pieces[spaced->nr_pieces++] = packed->pieces[i];
		end = fields->items[i].offset + fields->items[i].size;
	}
	return true;
}

/* Whether each field begins a piece of its size. */
static bool is_padded(const struct fields *fields, const struct location *location)
{
	size_t found = 0;
	u64 offset = 0;

	for (size_t i = 0; i < location->nr_pieces && found < fields->count; i++) {
		found += fields->items[found].offset == offset &&
			 fields->items[found].size == location->pieces[i].size;
		offset += location->pieces[i].size;
	}
	return found == fields->count;
}

void go_restore_padding(struct variable *variable)
{
	struct location spaced = {};
	struct fields fields = {};
	bool is_listed;

	if (variable->location.nr_pieces < 2)
		return;
	is_listed = list_fields(&fields, variable->type, 0, 0) && fields.count;
	if (is_listed && spread(&fields, &variable->location, &spaced))
		variable->location = spaced;
	else if (!is_listed || !is_padded(&fields, &variable->location))
		variable_set_absent(variable, ABSENT_UNAVAILABLE);
}
