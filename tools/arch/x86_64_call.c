// SPDX-License-Identifier: GPL-2.0
/* The System V AMD64 ABI, for integer data. */
#include "arch/call.h"

enum { AX, DX, CX, BX, SI, DI, BP, SP, R8, R9 };

static const u32 argument_regs[] = { DI, SI, DX, CX, R8, R9 };
static const u32 result_regs[] = { AX, DX };

#define RETURN_ADDRESS_SIZE 8

static bool goes_in_memory(struct type *type)
{
	return type_size(type) > 16 || type_has_unaligned_member(type);
}

/* A second half that is all padding gets no register. */
static u64 size_in_registers(struct type *type)
{
	u64 end = 0;

	type = type_whole(type);
	if (!type_is_record(type) || type->size <= 8)
		return type_size(type);
	for (size_t i = 0; i < type->nr_members; i++) {
		const struct member *member = &type->members[i];

		end = max_u64(end, member->bit_offset +
				   (member->bit_size ?: 8 * size_in_registers(member->type)));
	}
	return end <= 64 ? 8 : type->size;
}

static void place_result(struct placement *used, struct type *type, struct location *location)
{
	location->indirect = goes_in_memory(type);
	if (location->indirect)
		location_add_register(location, argument_regs[used->registers++], POINTER_SIZE);
	else
		place_in_registers(location, result_regs, size_in_registers(type));
}

static void place_argument(struct placement *used, struct type *type, struct location *location)
{
	u64 size = size_in_registers(type), words = round_up(size, 8) / 8;

	if (!goes_in_memory(type) && used->registers + words <= ARRAY_SIZE(argument_regs)) {
		place_in_registers(location, argument_regs + used->registers, size);
		used->registers += (unsigned int)words;
		return;
	}
	used->stack = round_up(used->stack, max_u64(type_align(type), 8));
	location_add_memory(location, SP, RETURN_ADDRESS_SIZE + used->stack, type_size(type));
	used->stack += type_size(type);
}

const struct convention convention_x86_64 = {
	.entry_cfa = RETURN_ADDRESS_SIZE,
	.place_result = place_result,
	.place_argument = place_argument,
};
