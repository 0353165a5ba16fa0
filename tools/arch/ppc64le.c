// SPDX-License-Identifier: GPL-2.0
/* The registers of ppc64le. */
#include <elf.h>

#include "arch/call.h"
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

const struct arch arch_ppc64le = {
	.name = "ppc64le",
	.machine = EM_PPC64,
	.regs = regs,
	.nr_regs = ARRAY_SIZE(regs),
	.stack_pointer = SP,
	.convention = &convention_ppc64le,
};
