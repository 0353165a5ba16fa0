// SPDX-License-Identifier: GPL-2.0
/* The System V AMD64 ABI, for integer data. */
#include <elf.h>
#include <string.h>

#include "arch/arch.h"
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

static const u32 argument_regs[] = { DI, SI, DX, CX, R8, R9 };
static const u32 result_regs[] = { AX, DX };

#define RETURN_ADDRESS_SIZE 8

static bool goes_in_memory(struct type *type)
{
	return type_size(type) > 16 || type_has_unaligned_member(type);
}

/* A second half that is all padding gets no register. */
static u64 size_in_registers(struct type *type)
{
	u64 end = 0;

	type = type_whole(type);
	if (!type_is_record(type) || type->size <= 8)
		return type_size(type);
	for (size_t i = 0; i < type->nr_members; i++) {
		const struct member *member = &type->members[i];

		end = max_u64(end, member->bit_offset +
				   (member->bit_size ?: 8 * size_in_registers(member->type)));
	}
	return end <= 64 ? 8 : type->size;
}

static void place_result(struct placement *used, struct type *type, struct location *location)
{
	location->indirect = goes_in_memory(type);
	if (location->indirect)
		location_add_register(location, argument_regs[used->registers++], POINTER_SIZE);
	else
		place_in_registers(location, result_regs, size_in_registers(type));
}

static void place_argument(struct placement *used, struct type *type, struct location *location)
{
	u64 size = size_in_registers(type), words = round_up(size, 8) / 8;

	if (!goes_in_memory(type) && used->registers + words <= ARRAY_SIZE(argument_regs)) {
		place_in_registers(location, argument_regs + used->registers, size);
		used->registers += (unsigned int)words;
		return;
	}
	used->stack = round_up(used->stack, max_u64(type_align(type), 8));
	location_add_memory(location, SP, RETURN_ADDRESS_SIZE + used->stack, type_size(type));
	used->stack += type_size(type);
}

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.machine = EM_X86_64,
	.regs = regs,
	.nr_regs = ARRAY_SIZE(regs),
	.stack_pointer = SP,
	.entry_cfa = RETURN_ADDRESS_SIZE,
	.place_result = place_result,
	.place_argument = place_argument,
	.find_part = find_part,
};
