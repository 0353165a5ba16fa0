// SPDX-License-Identifier: GPL-2.0
/* x86_64: its registers, and the struct arch that ties this folder together. */
#include <elf.h>
#include <string.h>

#include "arch/assembly.h"
#include "arch/call.h"
#include "arch/instruction.h"
#include "arch/unwind.h"
#include "uapi/kwitness.h"

enum { AX, DX, CX, BX, SI, DI, BP, SP, R8, R9 };

#define NUMBERED(n) { "r" #n, NULL, n, n }

static const struct reg regs[] = {
	{ "ax", "|rax|", AX, AX }, { "bx", "|rbx|", BX, BX }, { "cx", "|rcx|", CX, CX },
	{ "dx", "|rdx|", DX, DX }, { "si", "|rsi|", SI, SI }, { "di", "|rdi|", DI, DI },
	{ "bp", "|rbp|", BP, BP }, { "sp", "|rsp|", SP, SP },
	NUMBERED(8), NUMBERED(9), NUMBERED(10), NUMBERED(11),
	NUMBERED(12), NUMBERED(13), NUMBERED(14), NUMBERED(15),
	{ "ip", "|rip|pc|", KWITNESS_REG_PC, 16 },
	{ "flags", "|rflags|eflags|", KWITNESS_REG_FLAGS, 49 },
};

#define ZMM_SIZE 64

static const struct fp_bank banks[] = {
	{ "xmm", 0, 16, 16, KWITNESS_REG_VECTOR(0, 0), 17, HOLDS_LOW_BITS },
	{ "xmm", 16, 16, 16, KWITNESS_REG_VECTOR(16, 0), 67, HOLDS_LOW_BITS },
	{ "ymm", 0, 32, 32, KWITNESS_REG_VECTOR(0, 0), NO_REGISTER, HOLDS_LOW_BITS },
	{ "zmm", 0, 32, ZMM_SIZE, KWITNESS_REG_VECTOR(0, 0), NO_REGISTER, HOLDS_LOW_BITS },
	{ "st", 0, 8, 10, KWITNESS_REG_X87(0, 0), 33, HOLDS_EXTENDED },
	{ "st", 0, 0, 10, KWITNESS_REG_X87(0, 0), NO_REGISTER, HOLDS_EXTENDED },
	{ "mxcsr", 0, 0, 4, KWITNESS_REG_X86_MXCSR, 64, HOLDS_LOW_BITS },
	{ "fcw", 0, 0, 2, KWITNESS_REG_X86_FCW, 65, HOLDS_LOW_BITS },
	{ "fsw", 0, 0, 2, KWITNESS_REG_X86_FSW, 66, HOLDS_LOW_BITS },
	{ "fs_base", 0, 0, 8, KWITNESS_REG_X86_FS_BASE, NO_REGISTER, HOLDS_LOW_BITS },
};

/* Every push and pop renumbers the x87 stack, so a location there is not trusted. */
static bool add_fp_value(struct location *location, struct fp_register reg, u64 size, bool is_float)
{
	return reg.bank->holds == HOLDS_LOW_BITS && size <= ZMM_SIZE &&
	       location_add_words(location, fp_register_number(reg), size);
}

static unsigned int find_part(const char *name, u32 *number)
{
	/* By DWARF number. "ax" and its like mean the whole register, as in tracefs. */
	static const char *const parts[][2] = {
		{ "al", "eax" }, { "dl", "edx" }, { "cl", "ecx" }, { "bl", "ebx" },
		{ "sil", "esi" }, { "dil", "edi" }, { "bpl", "ebp" }, { "spl", "esp" },
		{ "r8b", "r8d" }, { "r9b", "r9d" }, { "r10b", "r10d" }, { "r11b", "r11d" },
		{ "r12b", "r12d" }, { "r13b", "r13d" }, { "r14b", "r14d" }, { "r15b", "r15d" },
	};

	for (*number = 0; *number < ARRAY_SIZE(parts); ++*number) {
		if (!strcmp(name, parts[*number][0]))
			return 1;
		if (!strcmp(name, parts[*number][1]))
			return 4;
	}
	return 0;
}

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.uname = "x86_64",
	.triplet = "x86_64-linux-gnu",
	.machine = EM_X86_64,
	.regs = regs,
	.nr_regs = ARRAY_SIZE(regs),
	.banks = banks,
	.nr_banks = ARRAY_SIZE(banks),
	.stack_pointer = SP,
	.frame = { BP, 128, 0x336, 17, 8 },
	.syscalls = {
		"__x64_sys_", 5, { 112, 104, 96, 56, 72, 64 },
		"__ia32_compat_sys_", "__ia32_sys_", { 40, 88, 96, 104, 112, 32 },
	},
	.go = { { 0, 3, 2, 5, 4, 8, 9, 10, 11 }, 9, 0, 15, false },
	.threads = {
		.pointer = KWITNESS_REG_X86_FS_BASE, .blocks_are_below = true, .vector_at = 8,
		.fixed_type = R_X86_64_TPOFF64, .module_type = R_X86_64_DTPMOD64,
		.offset_type = R_X86_64_DTPOFF64, .descriptor_type = R_X86_64_TLSDESC,
		/* mov 8(%rax),%rax; ret */
		.fixed_resolver = 0xc308408b48, .fixed_resolver_size = 5,
	},
	.long_double = FLOAT_X87,
	.has_ms_abi = true,
	.llvm_splits_pairs = true,
	.llvm_cfi_is_exact = true,
	.unwind = &unwind_x86_64,
	.decoder = &decoder_x86_64,
	.convention = &convention_x86_64,
	.find_part = find_part,
	.read_operand = read_operand_x86_64,
	.add_fp_value = add_fp_value,
};
