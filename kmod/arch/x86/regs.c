// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/ptrace.h>

#include "arch/arch.h"
#include "arch/register_names.h"
#include "uapi/kwitness.h"

#define AT(reg) offsetof(struct pt_regs, reg)

#define DWARF_CS 51
#define DWARF_SS 52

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
	else if (number == DWARF_CS || number == DWARF_SS)
		*offset = number == DWARF_CS ? AT(cs) : AT(ss);
	else if (number < ARRAY_SIZE(by_dwarf_number))
		*offset = by_dwarf_number[number];
	else
		return KW_REG_NONE;
	return KW_REG_PLAIN;
}

#define WHOLE(name, n) { name, 0, 0, 8, KW_HOLDS_BITS, n, n }
#define HALF(name, n) { name, 0, 0, 4, KW_HOLDS_BITS, KW_NO_DWARF, n }

const struct kw_register_bank kw_arch_register_banks[] = {
	WHOLE("ax", 0), WHOLE("rax", 0), HALF("eax", 0),
	WHOLE("dx", 1), WHOLE("rdx", 1), HALF("edx", 1),
	WHOLE("cx", 2), WHOLE("rcx", 2), HALF("ecx", 2),
	WHOLE("bx", 3), WHOLE("rbx", 3), HALF("ebx", 3),
	WHOLE("si", 4), WHOLE("rsi", 4), HALF("esi", 4),
	WHOLE("di", 5), WHOLE("rdi", 5), HALF("edi", 5),
	WHOLE("bp", 6), WHOLE("rbp", 6), HALF("ebp", 6),
	WHOLE("sp", 7), WHOLE("rsp", 7), HALF("esp", 7),
	{ "r", 8, 8, 8, KW_HOLDS_BITS, 8, 8 },
	{ "ip", 0, 0, 8, KW_HOLDS_BITS, 16, KWITNESS_REG_PC },
	{ "rip", 0, 0, 8, KW_HOLDS_BITS, 16, KWITNESS_REG_PC },
	{ "flags", 0, 0, 8, KW_HOLDS_BITS, 49, KWITNESS_REG_FLAGS },
	{ "cs", 0, 0, 2, KW_HOLDS_BITS, DWARF_CS, DWARF_CS },
	{ "ss", 0, 0, 2, KW_HOLDS_BITS, DWARF_SS, DWARF_SS },
	{ "orig_ax", 0, 0, 8, KW_HOLDS_BITS, KW_NO_DWARF, KW_MEANINGLESS },
	{ "xmm", 0, 16, 16, KW_HOLDS_BITS, 17, KWITNESS_REG_VECTOR(0, 0) },
	{ "xmm", 16, 16, 16, KW_HOLDS_BITS, 67, KWITNESS_REG_VECTOR(16, 0) },
	{ "ymm", 0, 32, 32, KW_HOLDS_BITS, KW_NO_DWARF, KWITNESS_REG_VECTOR(0, 0) },
	{ "zmm", 0, 32, 64, KW_HOLDS_BITS, KW_NO_DWARF, KWITNESS_REG_VECTOR(0, 0) },
	{ "st", 0, 8, 10, KW_HOLDS_EXTENDED, 33, KWITNESS_REG_X87(0, 0) },
	{ "mxcsr", 0, 0, 4, KW_HOLDS_BITS, 64, KWITNESS_REG_X86_MXCSR },
	{ "fcw", 0, 0, 2, KW_HOLDS_BITS, 65, KWITNESS_REG_X86_FCW },
	{ "fsw", 0, 0, 2, KW_HOLDS_BITS, 66, KWITNESS_REG_X86_FSW },
	{ "fs_base", 0, 0, 8, KW_HOLDS_BITS, KW_NO_DWARF, KWITNESS_REG_X86_FS_BASE },
	{}
};
