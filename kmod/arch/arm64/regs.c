// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include "arch/arch.h"
#include "arch/register_names.h"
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

#define VIEW(name, size, dwarf) \
	{ name, 0, 32, size, KW_HOLDS_BITS, dwarf, KWITNESS_REG_VECTOR(0, 0) }

const struct kw_register_bank kw_arch_register_banks[] = {
	{ "x", 0, 31, 8, KW_HOLDS_BITS, 0, 0 },
	{ "w", 0, 31, 4, KW_HOLDS_BITS, KW_NO_DWARF, 0 },
	{ "fp", 0, 0, 8, KW_HOLDS_BITS, 29, 29 },
	{ "lr", 0, 0, 8, KW_HOLDS_BITS, DWARF_LR, DWARF_LR },
	{ "sp", 0, 0, 8, KW_HOLDS_BITS, DWARF_SP, DWARF_SP },
	{ "pc", 0, 0, 8, KW_HOLDS_BITS, 32, KWITNESS_REG_PC },
	{ "pstate", 0, 0, 8, KW_HOLDS_BITS, KW_NO_DWARF, KWITNESS_REG_FLAGS },
	VIEW("v", 16, 64), VIEW("q", 16, KW_NO_DWARF), VIEW("d", 8, KW_NO_DWARF),
	VIEW("s", 4, KW_NO_DWARF), VIEW("h", 2, KW_NO_DWARF), VIEW("b", 1, KW_NO_DWARF),
	{ "fpsr", 0, 0, 4, KW_HOLDS_BITS, KW_NO_DWARF, KWITNESS_REG_ARM64_FPSR },
	{ "fpcr", 0, 0, 4, KW_HOLDS_BITS, KW_NO_DWARF, KWITNESS_REG_ARM64_FPCR },
	{ "tpidr_el0", 0, 0, 8, KW_HOLDS_BITS, KW_NO_DWARF, KWITNESS_REG_ARM64_TPIDR },
	{}
};
