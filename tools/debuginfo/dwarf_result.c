// SPDX-License-Identifier: GPL-2.0
/*
 * A call overwrites the register of a result, so a caller that goes on to read it
 * proves that there is one. Whatever is not understood ends the search with "no".
 */
#include <capstone/capstone.h>

#include "debuginfo/dwarf_private.h"

#define MAX_WORDS 12

enum use { IGNORES, READS, OVERWRITES };

/* The four places where an instruction may name a register. */
enum { A = 1, B = 2, C = 4, D = 8 };

struct form {
	u32 mask, bits;
	u8 reads, writes;
	u8 float_reads, float_writes;
};

struct instruction_set {
	u8 shifts[4];
	u32 result, float_result;
	const struct form *forms;
};

static const struct form arm64_forms[] = {
	{ 0x1f000000, 0x10000000, 0, A, 0, 0 },		/* adr, adrp */
	{ 0x1f800000, 0x12800000, 0, A, 0, 0 },		/* movz and its like */
	{ 0x1c000000, 0x10000000, B, A, 0, 0 },		/* others with an immediate */
	{ 0x1e000000, 0x0a000000, B | D, A, 0, 0 },	/* add, orr and their like */
	{ 0x1f000000, 0x1b000000, B | D, A, 0, 0 },	/* madd */
	{ 0x7c00001f, 0x34000000, A, 0, 0, A },		/* cbz and tbz, on x0 */
	{ 0x3ec00000, 0x38000000, A | B, 0, 0, 0 },	/* str */
	{ 0x3e000000, 0x38000000, B, A, 0, 0 },		/* ldr */
	{ 0x3e400000, 0x28000000, A | B | C, 0, 0, 0 },	/* stp */
	{ 0x3e400000, 0x28400000, B, A | C, 0, 0 },	/* ldp */
	{ 0x3e400000, 0x3c000000, B, 0, A, 0 },		/* str, of a float */
	{ 0x3e400000, 0x3c400000, B, 0, 0, A },		/* ldr */
	{ 0xff200c00, 0x1e200800, 0, 0, B | D, A },	/* fadd and its like */
	{ 0xff000000, 0x1f000000, 0, 0, B | C | D, A },	/* fmadd */
	{ 0xff207c00, 0x1e204000, 0, 0, B, A },		/* fmov, fcvt */
	{ 0xff203c00, 0x1e202000, 0, 0, B, 0 },		/* fcmp */
	{ 0xff201c00, 0x1e201000, 0, 0, 0, A },		/* fmov of a constant */
	{ 0x7f3efc00, 0x1e380000, 0, A, B, 0 },		/* fcvtzs */
	{ 0x7f3efc00, 0x1e220000, B, 0, 0, A },		/* scvtf */
	{ 0xbfe0fc00, 0x0ea01c00, 0, 0, B, A },		/* mov of a vector */
	{},
};

static const struct form ppc64le_forms[] = {
	{ 0xf8000000, 0x38000000, B, A, 0, 0 },		/* addi, addis */
	{ 0xfc000000, 0x1c000000, B, A, 0, 0 },		/* mulli */
	{ 0xf8000000, 0x28000000, B, 0, 0, 0 },		/* cmpi, cmpli */
	{ 0xfc0007be, 0x7c000000, B | C, 0, 0, 0 },	/* cmp, cmpl */
	{ 0xf0000000, 0x60000000, A, B, 0, 0 },		/* ori, xori, nop */
	{ 0xf8000000, 0x70000000, A, B, 0, 0 },		/* andi */
	{ 0xfc000000, 0x54000000, A, B, 0, 0 },		/* rlwinm */
	{ 0xfc000000, 0x78000000, A, B, 0, 0 },		/* rldicl and its like */
	{ 0xf0000000, 0x80000000, B, A, 0, 0 },		/* lwz, lbz */
	{ 0xfc000000, 0xe8000000, B, A, 0, 0 },		/* ld */
	{ 0xf0000000, 0x90000000, A | B, 0, 0, 0 },	/* stw, stb */
	{ 0xfc000000, 0xf8000000, A | B, 0, 0, 0 },	/* std */
	{ 0xfc0006fe, 0x7c000278, A | C, B, 0, 0 },	/* xor, or */
	{ 0xfc0007fe, 0x7c0007b4, A, B, 0, 0 },		/* extsw */
	{ 0xfc0007fe, 0x7c000214, B | C, A, 0, 0 },	/* add */
	{ 0xfc0007fe, 0x7c000050, B | C, A, 0, 0 },	/* subf */
	{ 0xfc0007fa, 0x7c0001d2, B | C, A, 0, 0 },	/* mulld, mullw */
	{ 0xf0000000, 0xc0000000, B, 0, 0, A },		/* lfs, lfd */
	{ 0xf0000000, 0xd0000000, B, 0, A, 0 },		/* stfs, stfd */
	{ 0xfc0007fe, 0xfc000090, 0, 0, C, A },		/* fmr */
	{ 0xfc0007fe, 0xfc000000, 0, 0, B | C, 0 },	/* fcmpu */
	{ 0xfc00063f, 0xf0000000, 0, 0, B | C, A },	/* xsadddp and its like */
	{},
};

static const struct instruction_set arm64 = { { 0, 5, 10, 16 }, 0, 0, arm64_forms };
static const struct instruction_set ppc64le = { { 21, 16, 11, 6 }, 3, 1, ppc64le_forms };

static enum use use_by_word(const struct instruction_set *set, u32 word, bool is_float)
{
	const struct form *form = set->forms;
	unsigned int named = 0;

	while ((word & form->mask) != form->bits)
		form++;
	for (size_t i = 0; i < ARRAY_SIZE(set->shifts); i++)
		if ((word >> set->shifts[i] & 31) == (is_float ? set->float_result : set->result))
			named |= 1U << i;
	if (named & (is_float ? form->float_reads : form->reads))
		return READS;
	return !form->mask || (named & (is_float ? form->float_writes : form->writes)) ?
		       OVERWRITES :
		       IGNORES;
}

static bool is_x86_result(x86_reg reg, bool is_float)
{
	if (is_float)
		return reg == X86_REG_XMM0;
	return reg == X86_REG_RAX || reg == X86_REG_EAX || reg == X86_REG_AX || reg == X86_REG_AL;
}

/* What an instruction does with its first operand. It reads the others. */
static enum use use_of_first(const cs_insn *decoded)
{
	switch (decoded->id) {
	case X86_INS_ADD: case X86_INS_SUB: case X86_INS_CMP: case X86_INS_TEST:
	case X86_INS_INC: case X86_INS_DEC: case X86_INS_NEG: case X86_INS_XOR:
	case X86_INS_SHL: case X86_INS_SHR: case X86_INS_SAR:
	case X86_INS_ADDSD: case X86_INS_SUBSD: case X86_INS_MULSD: case X86_INS_DIVSD:
	case X86_INS_ADDSS: case X86_INS_SUBSS: case X86_INS_MULSS: case X86_INS_DIVSS:
	case X86_INS_UCOMISD: case X86_INS_UCOMISS:
		return READS;
	case X86_INS_MOV: case X86_INS_MOVZX: case X86_INS_MOVSX: case X86_INS_MOVSXD:
	case X86_INS_LEA: case X86_INS_POP: case X86_INS_AND: case X86_INS_OR:
	case X86_INS_MOVSD: case X86_INS_MOVSS: case X86_INS_MOVAPS: case X86_INS_MOVAPD:
	case X86_INS_CVTSS2SD: case X86_INS_CVTTSD2SI: case X86_INS_MOVABS:
		return OVERWRITES;
	default:
		return IGNORES;
	}
}

static enum use use_by_x86(const cs_insn *decoded, bool is_float)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const cs_x86_op *operands = x86->operands;
	enum use first = use_of_first(decoded), use = IGNORES;

	if (decoded->id == X86_INS_CDQE && !is_float)
		return READS;
	if (decoded->id == X86_INS_IMUL && x86->op_count > 1)
		first = x86->op_count == 2 ? READS : OVERWRITES;
	if (first == IGNORES)
		return OVERWRITES;
	/* These clear a register, whatever it held. */
	if ((decoded->id == X86_INS_XOR || decoded->id == X86_INS_SUB) &&
	    operands[0].type == X86_OP_REG && operands[1].type == X86_OP_REG &&
	    operands[0].reg == operands[1].reg)
		return is_x86_result(operands[0].reg, is_float) ? OVERWRITES : IGNORES;
	for (u8 i = 0; i < x86->op_count && use != READS; i++) {
		if (operands[i].type == X86_OP_REG && is_x86_result(operands[i].reg, is_float))
			use = i ? READS : first;
		if (operands[i].type == X86_OP_MEM &&
		    (is_x86_result(operands[i].mem.base, is_float) ||
		     is_x86_result(operands[i].mem.index, is_float)))
			use = READS;
	}
	return use;
}

static bool x86_uses_result(const u8 *bytes, size_t size, bool is_float)
{
	enum use use = IGNORES;
	static csh handle;
	cs_insn *decoded;
	size_t count;

	if (!handle && (cs_open(CS_ARCH_X86, CS_MODE_64, &handle) ||
			cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON)))
		return false;
	count = cs_disasm(handle, bytes, size, 0, 0, &decoded);
	for (size_t i = 0; i < count && use == IGNORES; i++)
		use = use_by_x86(&decoded[i], is_float);
	if (count)
		cs_free(decoded, count);
	return use == READS;
}

bool code_uses_result(struct debug_file *file, Dwarf_Addr pc, bool is_float)
{
	u32 words[MAX_WORDS];
	size_t count = ARRAY_SIZE(words);
	enum use use = IGNORES;

	if (file->arch->is_foreign)
		return false;
	/* The section may end soon. */
	while (count && !debug_file_read_code(file, pc, words, count * sizeof(*words)))
		count--;
	if (file->machine == EM_X86_64)
		return x86_uses_result((u8 *)words, count * sizeof(*words), is_float);
	for (size_t i = 0; i < count && use == IGNORES; i++)
		use = use_by_word(file->machine == EM_AARCH64 ? &arm64 : &ppc64le, words[i],
				  is_float);
	return use == READS;
}
