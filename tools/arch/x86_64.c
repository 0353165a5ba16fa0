// SPDX-License-Identifier: GPL-2.0
/* The registers of x86_64. */
#include <elf.h>
#include <string.h>

#include "arch/call.h"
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
	.machine = EM_X86_64,
	.regs = regs,
	.nr_regs = ARRAY_SIZE(regs),
	.stack_pointer = SP,
	.convention = &convention_x86_64,
	.find_part = find_part,
};
