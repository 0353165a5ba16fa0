// SPDX-License-Identifier: GPL-2.0
/* Decodes POWER. The opcode gives the length, so an unknown instruction does no harm. */
#include <string.h>

#include "arch/instruction.h"

#define NOP		0x60000000
#define GROUP_NOP	0x60420000
#define TRAP		0x7fe00008

enum { PREFIX = 1, ADDI = 14, ADDIS = 15, BC = 16, B = 18, XL_FORM = 19, PLD = 57, LD = 58 };
enum { BCLR = 16, BCCTR = 528, BCTAR = 560 };
enum { LINKS = 1, IS_ABSOLUTE = 2, IS_PC_RELATIVE = 1 << 20 };
enum { TOC = 2, ENTRY = 12 };

static void find_flow(u32 word, u64 address, struct instruction *instruction)
{
	unsigned int opcode = word >> 26, extended = word >> 1 & 0x3ff;
	bool is_sure = opcode == B || (word >> 21 & 0x14) == 0x14;

	if (opcode == B || opcode == BC) {
		instruction->target = 4 * take_bits(word, 2, opcode == B ? 24 : 14, true) +
				      (word & IS_ABSOLUTE ? 0 : address);
		instruction->flow = is_sure ? FLOW_JUMP : FLOW_BRANCH;
	} else if (opcode == XL_FORM && extended == BCLR) {
		instruction->flow = is_sure ? FLOW_RETURN : FLOW_RETURN_OR_NEXT;
	} else if (opcode == XL_FORM && (extended == BCCTR || extended == BCTAR)) {
		instruction->flow = is_sure ? FLOW_UNKNOWN : FLOW_UNKNOWN_OR_NEXT;
	} else {
		/* A traceback table starts with a zero. */
		instruction->flow = !word ? FLOW_DATA : word == TRAP ? FLOW_TRAP : FLOW_NEXT;
		return;
	}
	if (word & LINKS)
		instruction->flow = FLOW_CALL;
}

static void find_address(u32 word, struct instruction *instruction)
{
	int to = (int)(word >> 21 & 31), from = (int)(word >> 16 & 31) ?: -1;
	u64 value = take_bits(word, 0, 16, true);

	if (word >> 26 == ADDIS)
		instruction_forms(instruction, FORMS_BASE, to, from, value << 16);
	else if (word >> 26 == ADDI)
		instruction_forms(instruction, to == TOC ? FORMS_BASE : FORMS_ADDRESS, to, from,
				  value);
	else if (word >> 26 == LD && !(word & 3) && to != TOC)
		instruction_forms(instruction, FORMS_SLOT, to, from, value);
}

static bool decode_prefixed(const u8 *bytes, size_t size, u64 address,
			    struct instruction *instruction)
{
	u32 words[2];

	if (size < sizeof(words))
		return false;
	memcpy(words, bytes, sizeof(words));
	instruction->length = sizeof(words);
	if (words[0] & IS_PC_RELATIVE && (words[1] >> 26 == ADDI || words[1] >> 26 == PLD))
		instruction_forms(instruction, words[1] >> 26 == PLD ? FORMS_SLOT : FORMS_ADDRESS,
				  (int)(words[1] >> 21 & 31), -1,
				  address + (take_bits(words[0], 0, 18, true) << 16 |
					     (words[1] & UINT16_MAX)));
	return true;
}

static bool decode(const u8 *bytes, size_t size, u64 address, struct instruction *instruction)
{
	u32 word;

	if (size < sizeof(word) || address % sizeof(word))
		return false;
	memcpy(&word, bytes, sizeof(word));
	if (word >> 26 == PREFIX)
		return decode_prefixed(bytes, size, address, instruction);
	/* A switch's table lies among the code, and holds small numbers of either sign. */
	if ((word && !(word >> 26)) || word >> 16 == UINT16_MAX)
		return false;
	instruction->length = sizeof(word);
	instruction->is_padding = word == NOP || word == GROUP_NOP || !word;
	find_flow(word, address, instruction);
	find_address(word, instruction);
	return true;
}

/* A float is a double in its register here, so none is ever found to be narrowed. */
static void find_transfer(const u8 *bytes, size_t size, struct transfer *transfer)
{
	enum { X_FORM = 31, STW = 36, STB = 38, STH = 44, STFS = 52, STFD = 54 };
	enum { DQ_FORM = 61, STD = 62 };
	enum { STVX = 231, OR = 444, STXVD2X = 972, STXV = 5, FIRST_ALTIVEC = 32 };
	unsigned int opcode, extended, first, second;
	u32 word;

	memcpy(&word, bytes, sizeof(word));
	opcode = word >> 26;
	extended = opcode == X_FORM ? word >> 1 & 0x3ff : 0;
	first = word >> 21 & 31;
	second = word >> 16 & 31;
	if (opcode == STW || opcode == STB || opcode == STH || opcode == STD) {
		transfer->from = GENERAL_REGISTER(first);
	} else if (opcode == STFS || opcode == STFD) {
		transfer->from = VECTOR_REGISTER(first);
	} else if (extended == STVX || extended == STXVD2X) {
		transfer->from =
			VECTOR_REGISTER(first + (extended == STVX || word & 1 ? FIRST_ALTIVEC : 0));
	} else if (opcode == DQ_FORM && (word & 7) == STXV) {
		transfer->from = VECTOR_REGISTER(first + (word & 8 ? FIRST_ALTIVEC : 0));
	} else if (extended == OR && first == (word >> 11 & 31)) {
		transfer->from = GENERAL_REGISTER(first);
		transfer->to = transfer->changed = GENERAL_REGISTER(second);
	} else {
		/* Either field may be the target, and the first may be a register of any kind. */
		transfer->changed = GENERAL_REGISTER(first) | GENERAL_REGISTER(second) |
				    VECTOR_REGISTER(first) | VECTOR_REGISTER(first + FIRST_ALTIVEC);
	}
}

static const struct encoding encodings[] = {
	{ 0xf8000000, 0x38000000, RB, RA, 0, 0 },		/* addi, addis */
	{ 0xfc000000, 0x1c000000, RB, RA, 0, 0 },		/* mulli */
	{ 0xf8000000, 0x28000000, RB, 0, 0, 0 },		/* cmpi, cmpli */
	{ 0xfc0007be, 0x7c000000, RB | RC, 0, 0, 0 },		/* cmp, cmpl */
	{ 0xf0000000, 0x60000000, RA, RB, 0, 0 },		/* ori, xori, nop */
	{ 0xf8000000, 0x70000000, RA, RB, 0, 0 },		/* andi */
	{ 0xfc000000, 0x54000000, RA, RB, 0, 0 },		/* rlwinm */
	{ 0xfc000000, 0x78000000, RA, RB, 0, 0 },		/* rldicl and its like */
	{ 0xf0000000, 0x80000000, RB, RA, 0, 0 },		/* lwz, lbz */
	{ 0xfc000000, 0xe8000000, RB, RA, 0, 0 },		/* ld */
	{ 0xf0000000, 0x90000000, RA | RB, 0, 0, 0 },		/* stw, stb */
	{ 0xfc000000, 0xf8000000, RA | RB, 0, 0, 0 },		/* std */
	{ 0xfc0006fe, 0x7c000278, RA | RC, RB, 0, 0 },		/* xor, or */
	{ 0xfc0007fe, 0x7c0007b4, RA, RB, 0, 0 },		/* extsw */
	{ 0xfc0007fe, 0x7c000214, RB | RC, RA, 0, 0 },		/* add */
	{ 0xfc0007fe, 0x7c000050, RB | RC, RA, 0, 0 },		/* subf */
	{ 0xfc0007fa, 0x7c0001d2, RB | RC, RA, 0, 0 },		/* mulld, mullw */
	{ 0xf0000000, 0xc0000000, RB, 0, 0, RA },		/* lfs, lfd */
	{ 0xf0000000, 0xd0000000, RB, 0, RA, 0 },		/* stfs, stfd */
	{ 0xfc0007fe, 0xfc000090, 0, 0, RC, RA },		/* fmr */
	{ 0xfc0007fe, 0xfc000000, 0, 0, RB | RC, 0 },		/* fcmpu */
	{ 0xfc00063f, 0xf0000000, 0, 0, RB | RC, RA },		/* xsadddp and its like */
	{},
};

static bool reads_result(const u8 *bytes, size_t size, bool is_float)
{
	static const u8 shifts[] = { 21, 16, 11, 6 };

	return encodings_read(encodings, shifts, bytes, size, is_float ? 1 : 3, is_float);
}

static enum frame_effect frame_effect(u32 word, bool of_frame_pointer)
{
	static const struct {
		u32 mask, bits;
		enum frame_effect effect;
	} patterns[] = {
		{ 0xfc000001, 0x48000001, CALLS },		/* bl */
		{ 0xfc0007ff, 0x4c000421, CALLS },		/* bctrl */
		{ 0xfc0007ff, 0x4c000020, RETURNS },		/* blr, on any condition */
		{ 0xfc0007ff, 0x4c000420, JUMPS_ANYWHERE },	/* bctr */
		{ 0xfc000003, 0x48000000, JUMPS },
		{ 0xfc000003, 0x40000000, BRANCHES },
		{ 0xffff0003, 0xf8210001, SETS_UP_FRAME },	/* stdu r1, n(r1) */
		{ 0xfc1f07ff, 0x7c01016a, SETS_UP_FRAME },	/* stdux ..., r1, rn */
		{ 0xffffffff, 0x7c3f0b78, SETS_UP_FRAME },	/* mr r31, r1 */
		{ 0xffe00000, 0x38200000, RESTORES_SP },	/* addi r1, rn, n */
		{ 0xffe00003, 0xe8200000, RESTORES_SP },	/* ld r1, n(rn) */
		{ 0xfc1f07ff, 0x7c010378, RESTORES_SP },	/* mr r1, rn */
		{ 0xffe007ff, 0x7c200214, RESTORES_SP },	/* add r1, rn, rm */
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if ((word & patterns[i].mask) == patterns[i].bits)
			return patterns[i].effect;
	/* ld r31, n(rn). That is an ordinary register where it is not the frame pointer. */
	return of_frame_pointer && (word & 0xffe00003) == 0xebe00000 ? RESTORES_FP : NO_EFFECT;
}

const struct decoder decoder_ppc64le = {
	.decode = decode,
	.find_transfer = find_transfer,
	.reads_result = reads_result,
	.frame_effect = frame_effect,
	/* r3 to r10, f1 to f13, and v2 to v13. */
	.arguments = 0x7f8 | (VECTOR_REGISTER(14) - VECTOR_REGISTER(1)) |
		     (VECTOR_REGISTER(46) - VECTOR_REGISTER(34)),
	.entry_register = ENTRY,
};
