// SPDX-License-Identifier: GPL-2.0
/* The 64-bit ELF v2 ABI, for integer data. */
#include <elf.h>

#include "arch/arch.h"
#include "uapi/kwitness.h"

enum { SP = 1 };

#define R(n) { "r" #n, "|gpr" #n "|", n, n }

/* Debug information numbers the special registers one way, and unwind tables another. */
static const struct reg regs[] = {
	R(0), { "r1", "|gpr1|sp|", SP, SP }, { "r2", "|gpr2|toc|", 2, 2 }, R(3), R(4), R(5), R(6),
	R(7), R(8), R(9), R(10), R(11), R(12), R(13), R(14), R(15), R(16), R(17), R(18), R(19),
	R(20), R(21), R(22), R(23), R(24), R(25), R(26), R(27), R(28), R(29), R(30), R(31),
	{ "nip", "|pc|", KWITNESS_REG_PC, NO_REGISTER },
	{ "msr", NULL, KWITNESS_REG_FLAGS, NO_REGISTER },
	{ "link", "|lr|dwarf108|", KWITNESS_REG_PPC_LR, 65 },
	{ "ctr", "|dwarf109|", KWITNESS_REG_PPC_CTR, 66 },
	{ "xer", "|dwarf101|", KWITNESS_REG_PPC_XER, 76 },
	{ "ccr", "|cr|", KWITNESS_REG_PPC_CR, 64 },
};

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

const struct arch arch_ppc64le = {
	.name = "ppc64le",
	.machine = EM_PPC64,
	.regs = regs,
	.nr_regs = ARRAY_SIZE(regs),
	.stack_pointer = SP,
	.stack_arguments = SAVE_AREA + IN_REGISTERS,
	.extends_results = true,
	.place_result = place_result,
	.place_argument = place_argument,
};
