// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/ptrace.h>

#include "arch/arch.h"
#include "uapi/kwitness.h"

#define AT(reg) offsetof(struct pt_regs, reg)

const bool kw_arch_has_link_reg;

static const u8 by_dwarf_number[] = {
	AT(ax), AT(dx), AT(cx), AT(bx), AT(si), AT(di), AT(bp), AT(sp),
	AT(r8), AT(r9), AT(r10), AT(r11), AT(r12), AT(r13), AT(r14), AT(r15),
};

enum kw_reg_kind kw_arch_find_reg(u64 number, unsigned int *offset)
{
	if (number == KWITNESS_REG_PC)
		return KW_REG_PC;
	if (number == KWITNESS_REG_FLAGS)
		*offset = AT(flags);
	else if (number < ARRAY_SIZE(by_dwarf_number))
		*offset = by_dwarf_number[number];
	else
		return KW_REG_NONE;
	return KW_REG_PLAIN;
}
