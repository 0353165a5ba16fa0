// SPDX-License-Identifier: GPL-2.0
/*
 * A call overwrites the register of a result, so a caller that goes on to read it
 * proves that there is one. Whatever is not understood ends the search with "no".
 */
#include "debuginfo/dwarf_private.h"

#define MAX_INSTRUCTIONS 12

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
	return !form->mask || (named & (is_float ? form->float_writes : form->writes)) ? OVERWRITES :
											 IGNORES;
}

bool code_uses_result(struct debug_file *file, Dwarf_Addr pc, bool is_float)
{
	enum use use = IGNORES;
	u32 word;

	if (file->machine == EM_X86_64)
		return false;
	for (int i = 0; i < MAX_INSTRUCTIONS && use == IGNORES; i++, pc += sizeof(word)) {
		if (!debug_file_read_code(file, pc, &word, sizeof(word)))
			return false;
		use = use_by_word(file->machine == EM_AARCH64 ? &arm64 : &ppc64le, word, is_float);
	}
	return use == READS;
}
