// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include "arch/arch.h"
#include "arch/register_names.h"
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

#define SINGLE(name, dwarf, number) { name, 0, 0, 8, KW_HOLDS_BITS, dwarf, number }

const struct kw_register_bank kw_arch_register_banks[] = {
	{ "r", 0, 32, 8, KW_HOLDS_BITS, 0, 0 },
	{ "gpr", 0, 32, 8, KW_HOLDS_BITS, 0, 0 },
	SINGLE("sp", 1, 1),
	SINGLE("nip", KW_NO_DWARF, KWITNESS_REG_PC),
	SINGLE("msr", KW_NO_DWARF, KWITNESS_REG_FLAGS),
	SINGLE("link", 65, KWITNESS_REG_PPC_LR),
	SINGLE("lr", 65, KWITNESS_REG_PPC_LR),
	SINGLE("ctr", 66, KWITNESS_REG_PPC_CTR),
	SINGLE("xer", 76, KWITNESS_REG_PPC_XER),
	SINGLE("ccr", 64, KWITNESS_REG_PPC_CR),
	SINGLE("softe", KW_NO_DWARF, KW_MEANINGLESS),
	SINGLE("trap", KW_NO_DWARF, KW_MEANINGLESS),
	SINGLE("dar", KW_NO_DWARF, KW_MEANINGLESS),
	SINGLE("dsisr", KW_NO_DWARF, KW_MEANINGLESS),
	{ "f", 0, 32, 8, KW_HOLDS_DOUBLE, 32, KWITNESS_REG_VECTOR(0, 1) },
	{ "v", 0, 32, 16, KW_HOLDS_BITS, 77, KWITNESS_REG_VECTOR(32, 0) },
	{ "vs", 0, 64, 16, KW_HOLDS_BITS, KW_NO_DWARF, KWITNESS_REG_VECTOR(0, 0) },
	SINGLE("fpscr", KW_NO_DWARF, KWITNESS_REG_PPC_FPSCR),
	{ "vscr", 0, 0, 4, KW_HOLDS_BITS, 110, KWITNESS_REG_PPC_VSCR },
	{}
};
