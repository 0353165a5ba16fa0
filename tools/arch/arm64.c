// SPDX-License-Identifier: GPL-2.0
/* AAPCS64, for integer data. */
#include <ctype.h>
#include <elf.h>
#include <stdlib.h>

#include "arch/arch.h"
#include "uapi/kwitness.h"

enum { RESULT_ADDRESS = 8, FP = 29, LR = 30, SP = 31 };

#define X(n) { "x" #n, NULL, n, n }

static const struct reg regs[] = {
	X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9),
	X(10), X(11), X(12), X(13), X(14), X(15), X(16), X(17), X(18), X(19),
	X(20), X(21), X(22), X(23), X(24), X(25), X(26), X(27), X(28),
	{ "x29", "|fp|", FP, FP },
	{ "x30", "|lr|", LR, LR },
	{ "sp", NULL, SP, SP },
	{ "pc", NULL, KWITNESS_REG_PC, 32 },
	{ "pstate", NULL, KWITNESS_REG_FLAGS, NO_REGISTER },
};

static unsigned int find_part(const char *name, u32 *number)
{
	unsigned long index;
	char *end;

	if (name[0] != 'w' || !isdigit((u8)name[1]))
		return 0;
	index = strtoul(name + 1, &end, 10);
	*number = (u32)index;
	return !*end && index <= LR ? 4 : 0;
}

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

const struct arch arch_arm64 = {
	.name = "arm64",
	.machine = EM_AARCH64,
	.regs = regs,
	.nr_regs = ARRAY_SIZE(regs),
	.stack_pointer = SP,
	.place_result = place_result,
	.place_argument = place_argument,
	.find_part = find_part,
};
