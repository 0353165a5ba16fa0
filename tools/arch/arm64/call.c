// SPDX-License-Identifier: GPL-2.0
/* AAPCS64. */
#include "arch/placement.h"

enum { RESULT_ADDRESS = 8, SP = 31 };

static const u32 argument_regs[] = { 0, 1, 2, 3, 4, 5, 6, 7 };

#define NR_VECTOR_REGS	8
#define MAX_HOMOGENEOUS	4
#define SHORT_VECTOR	8

static struct homogeneous find_floats(struct placement *used, struct type *type)
{
	struct homogeneous floats = find_homogeneous(used, type, SHORT_VECTOR);

	/* AAPCS64 does not say how vectors shorter than 8 bytes are passed. */
	used->is_lost |= type_bare(type)->is_vector && type_size(type) < SHORT_VECTOR;
	return floats.count <= MAX_HOMOGENEOUS ? floats : (struct homogeneous) {};
}

static void place_floats(struct location *location, unsigned int first, struct homogeneous floats)
{
	for (unsigned int i = 0; i < floats.count; i++)
		place_in_vector(location, first + i, type_size(floats.base));
}

static void place_result_address(struct placement *used, struct location *location)
{
	location->indirect = true;
	location_add_register(location, RESULT_ADDRESS, POINTER_SIZE);
}

static void place_result(struct placement *used, struct type *type, struct location *location)
{
	struct homogeneous floats = find_floats(used, type);

	if (floats.count)
		place_floats(location, 0, floats);
	else if (type_size(type) > 16)
		place_result_address(used, location);
	else
		place_in_registers(location, argument_regs, type_size(type));
}

/* Only the alignment of an aggregate's members counts, not one that it declares itself. */
static u64 argument_align(struct placement *used, struct type *type)
{
	return doubt_packing(used, type, type_member_align(type)) >= 16 ? 16 : 8;
}

static void place_on_stack(struct placement *used, struct type *type, struct location *location)
{
	used->stack = round_up(used->stack, argument_align(used, type));
	location_add_memory(location, SP, used->stack, type_size(type));
	used->stack += type_size(type);
}

static void place_integers(struct placement *used, struct type *type, struct location *location)
{
	u64 size = type_size(type), words = round_up(size, 8) / 8;

	if (words == 2)
		used->registers = (u32)round_up(used->registers, argument_align(used, type) / 8);
	if (used->registers + words <= ARRAY_SIZE(argument_regs))
		place_in_registers(location, argument_regs + used->registers, size);
	else
		place_on_stack(used, type, location);
	used->registers += (unsigned int)words;
}

static void place_argument(struct placement *used, struct type *type, struct location *location)
{
	struct homogeneous floats = find_floats(used, type);

	if (floats.count) {
		if (used->floats + floats.count <= NR_VECTOR_REGS)
			place_floats(location, used->floats, floats);
		else
			place_on_stack(used, type, location);
		used->floats += (unsigned int)floats.count;
	} else if (type_size(type) > 16) {
		/* The caller makes a copy, and passes its address. */
		place_integers(used, type_word(), location);
		location->indirect = true;
	} else if (type_size(type)) {
		place_integers(used, type, location);
	}
}

const struct convention convention_arm64 = {
	.place_result_address = place_result_address,
	.place_result = place_result,
	.place_argument = place_argument,
};
