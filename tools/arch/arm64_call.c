// SPDX-License-Identifier: GPL-2.0
/* AAPCS64, for integer data. */
#include "arch/call.h"

enum { RESULT_ADDRESS = 8, SP = 31 };

static const u32 argument_regs[] = { 0, 1, 2, 3, 4, 5, 6, 7 };

static void place_result(struct placement *used, struct type *type, struct location *location)
{
	location->indirect = type_size(type) > 16;
	if (location->indirect)
		location_add_register(location, RESULT_ADDRESS, POINTER_SIZE);
	else
		place_in_registers(location, argument_regs, type_size(type));
}

static void place_argument(struct placement *used, struct type *type, struct location *location)
{
	u64 size = type_size(type), words = round_up(size, 8) / 8;
	u64 align = type_member_align(type) >= 16 ? 16 : 8;

	/* The caller makes a copy, and passes its address. */
	if (size > 16) {
		place_argument(used, type_word(), location);
		location->indirect = true;
		return;
	}
	used->registers = (unsigned int)round_up(used->registers, align / 8);
	if (used->registers + words <= ARRAY_SIZE(argument_regs)) {
		place_in_registers(location, argument_regs + used->registers, size);
		used->registers += (unsigned int)words;
		return;
	}
	used->registers = ARRAY_SIZE(argument_regs);
	used->stack = round_up(used->stack, align);
	location_add_memory(location, SP, used->stack, size);
	used->stack += size;
}

const struct convention convention_arm64 = {
	.place_result = place_result,
	.place_argument = place_argument,
};
