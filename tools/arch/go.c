// SPDX-License-Identifier: GPL-2.0
/* Go's own calling convention, as far as results go. Its DWARF tells where parameters are. */
#include "arch/placement.h"

struct assignment {
	const struct go_registers *registers;
	struct location location;
	unsigned int integers, floats;
	u64 end;
};

static bool add_piece(struct assignment *a, u64 offset, struct piece piece)
{
	struct location *location = &a->location;

	if (offset < a->end || location->nr_pieces + 3 > MAX_PIECES)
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
		return !type->is_incomplete;
	}
	if (piece.size > sizeof(u64))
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

void go_place_result(const struct arch *arch, struct variable *result)
{
	struct assignment a = { .registers = &arch->go };

	if (assign(&a, result->type, 0, 0) && a.location.nr_pieces)
		result->location = a.location;
	else
		variable_set_absent(result, ABSENT_UNAVAILABLE);
}
