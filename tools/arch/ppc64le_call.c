// SPDX-License-Identifier: GPL-2.0
/* The 64-bit ELF v2 ABI, for integer data. */
#include "arch/call.h"

enum { SP = 1 };

static const u32 argument_regs[] = { 3, 4, 5, 6, 7, 8, 9, 10 };

/* Arguments are laid out here as if all were in memory; the start travels in registers. */
#define SAVE_AREA	32
#define IN_REGISTERS	(ARRAY_SIZE(argument_regs) * 8)

static void place_argument(struct placement *used, struct type *type, struct location *location)
{
	u64 size = type_size(type), in_registers = 0;
	u64 start = round_up(used->stack, type_is_record(type) && type_align(type) >= 16 ? 16 : 8);

	if (start < IN_REGISTERS) {
		in_registers = min_u64(size, IN_REGISTERS - start);
		place_in_registers(location, argument_regs + start / 8, in_registers);
	}
	if (in_registers < size)
		location_add_memory(location, SP, SAVE_AREA + start + in_registers,
				    size - in_registers);
	used->stack = start + size;
}

static void place_result(struct placement *used, struct type *type, struct location *location)
{
	location->indirect = type_size(type) > 16;
	if (location->indirect)
		place_argument(used, type_word(), location);
	else
		place_in_registers(location, argument_regs, type_size(type));
}

const struct convention convention_ppc64le = {
	.stack_arguments = SAVE_AREA + IN_REGISTERS,
	.extends_results = true,
	.place_result = place_result,
	.place_argument = place_argument,
};
