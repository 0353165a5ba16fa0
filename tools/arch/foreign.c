// SPDX-License-Identifier: GPL-2.0
/* General registers are numbered as DWARF has them. */
#include <elf.h>

#include "arch/foreign.h"
#include "arch/word_call.h"
#include "base/pool.h"

#define NAMED(name, dwarf)		{ name, NULL, dwarf, dwarf }
#define ALIASED(name, aliases, dwarf)	{ name, aliases, dwarf, dwarf }
#define R(n)				NAMED("r" #n, n)
#define A(n)				NAMED("a" #n, n)
#define G(n)				NAMED("g" #n, n)
#define SPECIAL(name, aliases, index)	{ name, aliases, 0x100 + (index), NO_REGISTER }

/* @arguments has a bit for each register that carries one. */
#define FOREIGN(title, number, table, rules, sp, fp, arguments) {			\
	.name = (title), .machine = (number), .regs = (table), .nr_regs = ARRAY_SIZE(table), \
	.stack_pointer = (sp), .convention = &(rules).base,				\
	.frame = { fp, 0, arguments, 0, 0 }, .is_foreign = true,			\
}

/* Returns a foreign architecture with @model's general registers and another convention. */
static struct arch *variant(const struct arch *model, const char *name,
			    const struct word_convention *rules)
{
	struct arch *arch = pool_new(struct arch);

	*arch = *model;
	arch->name = name;
	arch->convention = &rules->base;
	arch->nr_banks = 0;
	arch->decoder = NULL;
	arch->is_foreign = true;
	return arch;
}

static const struct reg i386_regs[] = {
	ALIASED("ax", "|eax|", 0), ALIASED("cx", "|ecx|", 1), ALIASED("dx", "|edx|", 2),
	ALIASED("bx", "|ebx|", 3), ALIASED("sp", "|esp|", 4), ALIASED("bp", "|ebp|", 5),
	ALIASED("si", "|esi|", 6), ALIASED("di", "|edi|", 7), ALIASED("ip", "|eip|pc|", 8),
	ALIASED("flags", "|eflags|", 9),
};

const struct arch *arch_i386(unsigned int regparm, bool is_kernel)
{
	static const struct word_convention plain = {
		WORD_CONVENTION(4, 0), .registers = { 0, 2, 1 }, .stack_offset = 4,
		.overflow = OVERFLOW_TO_STACK, .largest_record = ANY_SIZE,
		.result_registers = { 0, 2 }, .doubts_odd_results = true,
	};
	static const struct arch model = FOREIGN("i386", EM_386, i386_regs, plain, 4, 5, 0x7);
	struct word_convention *rules = pool_new(struct word_convention);
	struct arch *arch = variant(&model, model.name, rules);

	*rules = plain;
	rules->nr_registers = regparm;
	rules->largest_record_result = is_kernel ? 8 : 0;
	arch->has_regparm = true;
	return arch;
}

static const struct reg arm_regs[] = {
	R(0), R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(8), R(9), ALIASED("r10", "|sl|", 10),
	ALIASED("fp", "|r11|", 11), ALIASED("ip", "|r12|", 12), ALIASED("sp", "|r13|", 13),
	ALIASED("lr", "|r14|", 14), ALIASED("pc", "|r15|", 15), SPECIAL("cpsr", NULL, 0),
};

static const struct word_convention arm_rules = {
	WORD_CONVENTION(0, 0), .registers = { 0, 1, 2, 3 }, .nr_registers = 4,
	.overflow = OVERFLOW_SPLITS, .aligns_registers = true, .aligns_stack = true,
	.largest_record = ANY_SIZE, .result_registers = { 0, 1 }, .largest_record_result = 4,
};

const struct arch arch_arm = FOREIGN("arm", EM_ARM, arm_regs, arm_rules, 13, 11, 0xf);

const struct arch *arch_arm64_be(void)
{
	static const struct word_convention rules = {
		WORD_CONVENTION(0, 0), .registers = { 0, 1, 2, 3, 4, 5, 6, 7 }, .nr_registers = 8,
		.overflow = OVERFLOW_TO_STACK, .largest_record = 16,
		.result_registers = { 0, 1 }, .largest_record_result = 16, .result_address = 8,
	};

	return variant(&arch_arm64, "arm64be", &rules);
}

#define POWER_REGISTERS .registers = { 3, 4, 5, 6, 7, 8, 9, 10 }, .nr_registers = 8, \
	.result_registers = { 3, 4 }

const struct arch *arch_ppc32(void)
{
	static const struct word_convention rules = {
		WORD_CONVENTION(0, 8), POWER_REGISTERS, .stack_offset = 8,
		.overflow = OVERFLOW_TO_STACK, .aligns_registers = true, .aligns_stack = true,
	};
	struct arch *arch = variant(&arch_ppc64le, "ppc", &rules);

	arch->machine = EM_PPC;
	arch->frame.red_zone = 0;
	arch->llvm_low_halves = 0;
	return arch;
}

/* The caller's frame has a header, and then a slot for each of the eight registers. */
const struct arch *arch_ppc64(bool is_elf_v1)
{
	static const struct word_convention v1 = {
		WORD_CONVENTION(0, 48 + 64), POWER_REGISTERS, .stack_offset = 48 + 64,
		.overflow = OVERFLOW_SPLITS, .largest_record = ANY_SIZE,
	};
	static const struct word_convention v2 = {
		WORD_CONVENTION(0, 32 + 64), POWER_REGISTERS, .stack_offset = 32 + 64,
		.overflow = OVERFLOW_SPLITS, .largest_record = ANY_SIZE,
		.largest_record_result = 16,
	};

	return variant(&arch_ppc64le, "ppc64", is_elf_v1 ? &v1 : &v2);
}

#define X(name, n) ALIASED(name, "|x" #n "|", n)

static const struct reg riscv_regs[] = {
	X("ra", 1), X("sp", 2), X("gp", 3), X("tp", 4), X("t0", 5), X("t1", 6), X("t2", 7),
	ALIASED("s0", "|x8|fp|", 8), X("s1", 9), X("a0", 10), X("a1", 11), X("a2", 12), X("a3", 13),
	X("a4", 14), X("a5", 15), X("a6", 16), X("a7", 17), X("s2", 18), X("s3", 19), X("s4", 20),
	X("s5", 21), X("s6", 22), X("s7", 23), X("s8", 24), X("s9", 25), X("s10", 26), X("s11", 27),
	X("t3", 28), X("t4", 29), X("t5", 30), X("t6", 31),
	SPECIAL("epc", "|pc|", 0), SPECIAL("status", NULL, 1),
};

#define RISCV_RULES(word) {								\
	WORD_CONVENTION(0, 0), .registers = { 10, 11, 12, 13, 14, 15, 16, 17 },		\
	.nr_registers = 8, .overflow = OVERFLOW_SPLITS, .aligns_stack = true,		\
	.largest_record = 2 * (word), .result_registers = { 10, 11 },			\
	.largest_record_result = 2 * (word),						\
}

static const struct word_convention riscv32_rules = RISCV_RULES(4), riscv64_rules = RISCV_RULES(8);

const struct arch arch_riscv32 = FOREIGN("riscv32", EM_RISCV, riscv_regs, riscv32_rules, 2, 8,
					 0x3fc00);
const struct arch arch_riscv64 = FOREIGN("riscv64", EM_RISCV, riscv_regs, riscv64_rules, 2, 8,
					 0x3fc00);

static const struct reg s390_regs[] = {
	R(0), R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(8), R(9), R(10), R(11), R(12), R(13),
	R(14), ALIASED("r15", "|sp|", 15),
};

static const struct word_convention s390_rules = {
	WORD_CONVENTION(160, 0), .registers = { 2, 3, 4, 5, 6 }, .nr_registers = 5,
	.stack_offset = 160, .largest_record = 8, .records_are_integers = true,
	.result_registers = { 2 },
};

const struct arch arch_s390x = FOREIGN("s390x", EM_S390, s390_regs, s390_rules, 15, 11, 0x7c);

static const struct reg sh_regs[] = {
	R(0), R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(8), R(9), R(10), R(11), R(12), R(13),
	R(14), ALIASED("r15", "|sp|", 15), NAMED("pc", 16), NAMED("pr", 17),
	SPECIAL("gbr", NULL, 0), NAMED("mach", 20), NAMED("macl", 21), SPECIAL("sr", NULL, 1),
};

/* Whether an argument is split depends on the model of processor that it was built for. */
static const struct word_convention sh_rules = {
	WORD_CONVENTION(0, 0), .registers = { 4, 5, 6, 7 }, .nr_registers = 4,
	.largest_record = ANY_SIZE, .result_registers = { 0, 1 }, .doubts_record_results = true,
};

const struct arch arch_sh = FOREIGN("sh", EM_SH, sh_regs, sh_rules, 15, 14, 0xf0);

/*
 * The trap moves the register window, so the kernel's i0 is the probed code's o0. That code's
 * own local and input registers are not among those that tracefs has.
 */
#define OUT(n) ALIASED("i" #n, "|o" #n "|", 8 + (n))

static const struct reg sparc_regs[] = {
	G(1), G(2), G(3), G(4), G(5), G(6), G(7), OUT(0), OUT(1), OUT(2), OUT(3), OUT(4), OUT(5),
	ALIASED("i6", "|o6|sp|", 14), OUT(7), SPECIAL("pc", NULL, 0), SPECIAL("npc", NULL, 1),
	SPECIAL("y", NULL, 2),
};

#define SPARC_REGISTERS .registers = { 8, 9, 10, 11, 12, 13 }, .nr_registers = 6, \
	.result_registers = { 8, 9, 10, 11 }, .overflow = OVERFLOW_SPLITS
#define STACK_BIAS 2047

static const struct word_convention sparc_rules = {
	WORD_CONVENTION(0, 92), SPARC_REGISTERS, .stack_offset = 92, .doubts_record_results = true,
};

static const struct word_convention sparc64_rules = {
	WORD_CONVENTION(STACK_BIAS, 176), SPARC_REGISTERS, .stack_offset = STACK_BIAS + 176,
	.largest_record = 16, .largest_record_result = 32,
};

const struct arch arch_sparc = FOREIGN("sparc", EM_SPARC, sparc_regs, sparc_rules, 14, 30, 0x3f00);
const struct arch arch_sparc64 = FOREIGN("sparc64", EM_SPARCV9, sparc_regs, sparc64_rules, 14, 30,
					 0x3f00);

/* Linux has no table of names for it: these are the assembler's. */
static const struct reg xtensa_regs[] = {
	A(0), A(1), A(2), A(3), A(4), A(5), A(6), A(7),
	A(8), A(9), A(10), A(11), A(12), A(13), A(14), A(15),
};

static const struct word_convention xtensa_rules = {
	WORD_CONVENTION(0, 0), .registers = { 2, 3, 4, 5, 6, 7 }, .nr_registers = 6,
	.overflow = OVERFLOW_TO_STACK, .aligns_registers = true, .aligns_stack = true,
	.largest_record = ANY_SIZE, .result_registers = { 2, 3, 4, 5 }, .largest_record_result = 16,
};

const struct arch arch_xtensa = FOREIGN("xtensa", EM_XTENSA, xtensa_regs, xtensa_rules, 1, 15,
					0xfc);
