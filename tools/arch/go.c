// SPDX-License-Identifier: GPL-2.0
/* Go's own calling convention, as far as results go. Its DWARF tells where parameters are. */
#include "arch/placement.h"

struct assignment {
	const struct go_registers *registers;
	struct location location;
	unsigned int integers, floats;
	u64 end;
	bool is_lost;	/* the rules for a type are not known, so nothing after it is certain */
};

static bool add_piece(struct assignment *a, u64 offset, struct piece piece)
{
	struct location *location = &a->location;

	a->is_lost |= offset < a->end || location->nr_pieces + 3 > MAX_PIECES;
	if (a->is_lost)
		return false;
	if (offset > a->end)
		place_nowhere(location, offset - a->end);
	location->pieces[location->nr_pieces++] = piece;
	a->end = offset + piece.size;
	return true;
}

/* Every field gets a register of its own, however small it is. */
static bool assign(struct assignment *a, struct type *type, u64 offset, unsigned int depth)
{
	const struct go_registers *registers = a->registers;
	bool is_double = registers->floats_are_doubles;
	struct piece piece = { .size = type_size(type) };

	type = type_whole(type);
	if (type->kind == TYPE_STRUCT && depth < TYPE_MAX_DEPTH) {
		for (size_t i = 0; i < type->nr_members; i++)
			if (!assign(a, type->members[i].type,
				    offset + type->members[i].bit_offset / 8, depth + 1))
				return false;
		a->is_lost |= type->is_incomplete;
		return !a->is_lost;
	}
	if (type->kind == TYPE_ARRAY && depth < TYPE_MAX_DEPTH)
		return !type->length ||
		       (type->length == 1 && assign(a, type->target, offset, depth + 1));
	a->is_lost |= piece.size > sizeof(u64) || (type->kind != TYPE_FLOAT &&
		      type->kind != TYPE_POINTER && !type_is_integer(type));
	if (a->is_lost)
		return false;
	if (type->kind == TYPE_FLOAT && a->floats < registers->nr_floats) {
		piece.reg = KWITNESS_REG_VECTOR(registers->first_float + a->floats++, is_double);
		piece.is_widened = is_double && piece.size == sizeof(float);
	} else if ((type_is_integer(type) || type->kind == TYPE_POINTER) &&
		   a->integers < registers->nr_integers) {
		piece.reg = registers->integers[a->integers++];
	} else {
		return false;
	}
	return add_piece(a, offset, piece);
}

/* A result that does not fit goes on the stack as a whole, and leaves the registers to the next. */
static void assign_result(struct assignment *a, struct type *type, u64 offset)
{
	struct assignment tried = *a;

	if (!a->is_lost && assign(&tried, type, offset, 0))
		*a = tried;
	a->is_lost = tried.is_lost;
}

void go_place_result(const struct arch *arch, struct variable *result)
{
	struct assignment a = { .registers = &arch->go };
	struct type *type = type_whole(result->type);

	if (type->shape != SHAPE_TUPLE)
		assign_result(&a, type, 0);
	for (size_t i = 0; type->shape == SHAPE_TUPLE && i < type->nr_members; i++)
		assign_result(&a, type->members[i].type, type->members[i].bit_offset / 8);
	if (a.location.nr_pieces)
		result->location = a.location;
	else
		variable_set_absent(result, ABSENT_UNAVAILABLE);
}
