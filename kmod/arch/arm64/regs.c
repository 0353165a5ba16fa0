// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include "arch/arch.h"
#include "uapi/kwitness.h"

#define DWARF_LR 30
#define DWARF_SP 31

const bool kw_arch_has_link_reg = true;

enum kw_reg_kind kw_arch_find_reg(u64 number, unsigned int *offset)
{
	if (number == KWITNESS_REG_PC)
		return KW_REG_PC;
	if (number == KWITNESS_REG_FLAGS)
		*offset = offsetof(struct pt_regs, pstate);
	else if (number == DWARF_SP)
		*offset = offsetof(struct pt_regs, sp);
	else if (number < DWARF_SP)
		*offset = offsetof(struct pt_regs, regs) + number * sizeof(u64);
	else
		return KW_REG_NONE;
	return number == DWARF_LR ? KW_REG_LINK : KW_REG_PLAIN;
}
