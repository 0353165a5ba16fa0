// SPDX-License-Identifier: GPL-2.0
/* The registers of arm64. */
#include <ctype.h>
#include <elf.h>
#include <stdlib.h>

#include "arch/call.h"
#include "uapi/kwitness.h"

enum { FP = 29, LR = 30, SP = 31 };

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

const struct arch arch_arm64 = {
	.name = "arm64",
	.machine = EM_AARCH64,
	.regs = regs,
	.nr_regs = ARRAY_SIZE(regs),
	.stack_pointer = SP,
	.convention = &convention_arm64,
	.find_part = find_part,
};
