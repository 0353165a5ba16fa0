// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include "arch/arch.h"
#include "uapi/kwitness.h"

const bool kw_arch_has_link_reg = true;

/* The function's own "mflr r0" and the linker's stubs use r0, r11, r12 and ctr. */
enum kw_reg_kind kw_arch_find_reg(u64 number, unsigned int *offset)
{
	switch (number) {
	case 0 ... 31:
		*offset = offsetof(struct pt_regs, gpr) + number * sizeof(u64);
		if (number == 0 || number == 11 || number == 12)
			return KW_REG_FTRACE_SCRATCH;
		return KW_REG_PLAIN;
	case KWITNESS_REG_PC:
		return KW_REG_PC;
	case KWITNESS_REG_FLAGS:
		*offset = offsetof(struct pt_regs, msr);
		return KW_REG_PLAIN;
	case KWITNESS_REG_PPC_LR:
		*offset = offsetof(struct pt_regs, link);
		return KW_REG_LINK;
	case KWITNESS_REG_PPC_CTR:
		*offset = offsetof(struct pt_regs, ctr);
		return KW_REG_FTRACE_SCRATCH;
	case KWITNESS_REG_PPC_XER:
		*offset = offsetof(struct pt_regs, xer);
		return KW_REG_PLAIN;
	case KWITNESS_REG_PPC_CR:
		*offset = offsetof(struct pt_regs, ccr);
		return KW_REG_PLAIN;
	default:
		return KW_REG_NONE;
	}
}
