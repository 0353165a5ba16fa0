// SPDX-License-Identifier: GPL-2.0
/* ppc64le: its registers, and the struct arch that ties this folder together. */
#include <elf.h>

#include "arch/assembly.h"
#include "arch/call.h"
#include "arch/instruction.h"
#include "arch/unwind.h"
#include "uapi/kwitness.h"

enum { SP = 1 };

#define R(n) { "r" #n, "|gpr" #n "|", n, n }

static const struct reg regs[] = {
	R(0), { "r1", "|gpr1|sp|", SP, SP }, { "r2", "|gpr2|toc|", 2, 2 }, R(3), R(4), R(5), R(6),
	R(7), R(8), R(9), R(10), R(11), R(12), R(13), R(14), R(15), R(16), R(17), R(18), R(19),
	R(20), R(21), R(22), R(23), R(24), R(25), R(26), R(27), R(28), R(29), R(30), R(31),
	{ "nip", "|pc|", KWITNESS_REG_PC, NO_REGISTER },
	{ "msr", NULL, KWITNESS_REG_FLAGS, NO_REGISTER },
	{ "link", "|lr|", KWITNESS_REG_PPC_LR, 65 },
	{ "ctr", "|dwarf109|", KWITNESS_REG_PPC_CTR, 66 },
	{ "xer", NULL, KWITNESS_REG_PPC_XER, 76 },
	{ "ccr", "|cr|", KWITNESS_REG_PPC_CR, 64 },
};

#define VECTOR_SIZE 16
/* A scalar is in the upper half of its vector register. */
#define SCALAR_WORD 1
#define ABI_DWARF_VMX 77

/* The VMX registers have one set of DWARF numbers in ELFv2, and another in older ABIs. */
static const struct fp_bank banks[] = {
	{ "f", 0, 32, 8, KWITNESS_REG_VECTOR(0, SCALAR_WORD), 32, HOLDS_DOUBLE },
	{ "fpr", 0, 32, 8, KWITNESS_REG_VECTOR(0, SCALAR_WORD), NO_REGISTER, HOLDS_DOUBLE },
	{ "v", 0, 32, VECTOR_SIZE, KWITNESS_REG_VECTOR(32, 0), ABI_DWARF_VMX, HOLDS_LOW_BITS },
	{ "vr", 0, 32, VECTOR_SIZE, KWITNESS_REG_VECTOR(32, 0), 1124, HOLDS_LOW_BITS },
	{ "vs", 0, 64, VECTOR_SIZE, KWITNESS_REG_VECTOR(0, 0), NO_REGISTER, HOLDS_LOW_BITS },
	{ "fpscr", 0, 0, 8, KWITNESS_REG_PPC_FPSCR, NO_REGISTER, HOLDS_LOW_BITS },
	{ "vscr", 0, 0, 4, KWITNESS_REG_PPC_VSCR, 110, HOLDS_LOW_BITS },
};

/* The number of an FP register stands for the whole vector register too. */
static bool add_fp_value(struct location *location, struct fp_register reg, u64 size, bool is_float)
{
	bool is_fpr = reg.bank->holds == HOLDS_DOUBLE;
	u32 vector = fp_register_number(reg) - (is_fpr ? SCALAR_WORD : 0);

	if (size == VECTOR_SIZE)
		return location_add_words(location, vector, size);
	/* The older ABIs give some of ELFv2's VMX numbers to registers that hold integers. */
	if (!is_float && (size != sizeof(double) || reg.bank->dwarf == ABI_DWARF_VMX))
		return false;
	if ((size != sizeof(double) && size != sizeof(float)) ||
	    !location_add_words(location, vector + SCALAR_WORD, size))
		return false;
	location->pieces[location->nr_pieces - 1].is_widened = size == sizeof(float);
	return true;
}

static u8 local_entry(u8 st_other)
{
	return (u8)PPC64_LOCAL_ENTRY_OFFSET(st_other);
}

/* The local entry follows the two instructions that set r2, the TOC pointer. */
static u8 local_entry_in_code(const u32 words[2])
{
	enum { ADDIS_R2_R12 = 0x3c4c, LIS_R2 = 0x3c40, ADDI_R2_R2 = 0x3842 };

	return (words[0] >> 16 == ADDIS_R2_R12 || words[0] >> 16 == LIS_R2) &&
	       words[1] >> 16 == ADDI_R2_R2 ? 2 * sizeof(u32) : 0;
}

const struct arch arch_ppc64le = {
	.name = "ppc64le",
	.uname = "ppc64le",
	.triplet = "powerpc64le-linux-gnu",
	.machine = EM_PPC64,
	.regs = regs,
	.nr_regs = ARRAY_SIZE(regs),
	.banks = banks,
	.nr_banks = ARRAY_SIZE(banks),
	.stack_pointer = SP,
	.frame = { 31, 288, 0x7f8, 33, 13 },
	.syscalls = { .prefix = "sys_", .first_register = 3, .saved = { 24, 32, 40, 48, 56, 64 } },
	.go = { { 3, 4, 5, 6, 7, 8, 9, 10, 14, 15, 16, 17 }, 12, 1, 12, true },
	.threads = {
		.pointer = 13, .pointer_bias = 0x7000, .offset_bias = 0x8000, .vector_at = -0x7008,
		.has_module_zero = true, .fixed_type = R_PPC64_TPREL64,
		.module_type = R_PPC64_DTPMOD64, .offset_type = R_PPC64_DTPREL64,
	},
	.long_double = FLOAT_IBM,
	.llvm_low_halves = 1200,
	.unwind = &unwind_ppc64le,
	.decoder = &decoder_ppc64le,
	.convention = &convention_ppc64le,
	.local_entry = local_entry,
	.local_entry_in_code = local_entry_in_code,
	.read_operand = read_operand_ppc64le,
	.add_fp_value = add_fp_value,
};
