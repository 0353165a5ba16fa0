// SPDX-License-Identifier: GPL-2.0
/* Decodes A64. Only the instructions that matter are told apart: an unknown one does no harm. */
#include <string.h>

#include "arch/arm64/decode.h"

#define NOP 0xd503201f
#define RET 0xd65f03c0

static u64 field(u32 word, unsigned int first, unsigned int count)
{
	return take_bits(word, first, count, false);
}

static void branch(struct instruction *instruction, enum flow flow, u64 address, u32 word,
		   unsigned int first, unsigned int count)
{
	instruction->flow = flow;
	instruction->target = address + 4 * take_bits(word, first, count, true);
}

static void find_flow(u32 word, u64 address, struct instruction *instruction)
{
	if ((word & 0x7c000000) == 0x14000000)		/* b, bl */
		branch(instruction, word >> 31 ? FLOW_CALL : FLOW_JUMP, address, word, 0, 26);
	else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
		branch(instruction, FLOW_BRANCH, address, word, 5, 19);	/* b.cond, cbz */
	else if ((word & 0x7e000000) == 0x36000000)	/* tbz */
		branch(instruction, FLOW_BRANCH, address, word, 5, 14);
	else if ((word & 0x7e000000) == 0x74000000)	/* compare and branch */
		branch(instruction, FLOW_BRANCH, address, word, 5, 9);
	else if (word == RET)
		instruction->flow = FLOW_RETURN;
	else if ((word & 0xfee00000) == 0xd6200000)	/* blr, also with authentication */
		instruction->flow = FLOW_CALL;
	else if ((word & 0xfe000000) == 0xd6000000 || (word & 0xff000000) == 0x55000000)
		instruction->flow = FLOW_UNKNOWN;	/* br, or a return that cannot be probed */
	else if (word <= UINT16_MAX || (word & 0xffe0001f) == 0xd4200000)
		instruction->flow = FLOW_TRAP;		/* udf, brk */
}

static void find_address(u32 word, u64 address, struct instruction *instruction)
{
	u64 relative = take_bits(word, 5, 19, true) << 2 | field(word, 29, 2);
	int to = (int)field(word, 0, 5), from = (int)field(word, 5, 5);

	if ((word & 0x9f000000) == 0x90000000)		/* adrp */
		instruction_forms(instruction, FORMS_BASE, to, -1,
				  (address & ~0xfffULL) + (relative << 12));
	else if ((word & 0x9f000000) == 0x10000000)	/* adr */
		instruction_forms(instruction, FORMS_ADDRESS, to, -1, address + relative);
	else if ((word & 0xffc00000) == 0x91000000)	/* add */
		instruction_forms(instruction, FORMS_ADDRESS, to, from, field(word, 10, 12));
	else if ((word & 0xffc00000) == 0xf9400000)	/* ldr */
		instruction_forms(instruction, FORMS_SLOT, to, from, 8 * field(word, 10, 12));
}

static bool decode(const u8 *bytes, size_t size, u64 address, struct instruction *instruction)
{
	u32 word;

	if (size < sizeof(word) || address % sizeof(word))
		return false;
	memcpy(&word, bytes, sizeof(word));
	instruction->length = sizeof(word);
	instruction->is_padding = word == NOP || !word;
	find_flow(word, address, instruction);
	find_address(word, address, instruction);
	return true;
}

static bool is_load_or_store(u32 word)
{
	return (word & 0x0a000000) == 0x08000000;
}

struct access arm64_access(u32 word)
{
	enum { POST = 1, PRE = 3 };
	bool is_vector = field(word, 26, 1), is_pair = (word & 0x38000000) == 0x28000000;
	struct access access = {
		.count = is_pair ? 2 : 1,
		.regs = { word & 31, word >> 10 & 31 },
		.base = word >> 5 & 31,
		.size = is_vector && field(word, 23, 1) ? 16 : 1U << (word >> 30),
		.is_load = word & (is_pair || is_vector ? 0x00400000 : 0x00c00000),
		.is_vector = is_vector,
		.has_offset = true,
	};
	u64 indexing = 0;

	if (!is_load_or_store(word) || (!is_pair && (word & 0x38000000) != 0x38000000))
		return (struct access) {};
	if (is_pair) {
		access.size = 4U << (word >> (is_vector ? 30 : 31));
		access.offset = (s64)(take_bits(word, 15, 7, true) * access.size);
		indexing = field(word, 23, 2);
	} else if (field(word, 24, 1)) {	/* an unsigned, scaled offset */
		access.offset = (s64)(field(word, 10, 12) * access.size);
	} else if (!field(word, 21, 1)) {	/* a signed offset in bytes */
		access.offset = (s64)take_bits(word, 12, 9, true);
		indexing = field(word, 10, 2);
	} else {
		access.has_offset = false;
	}
	access.is_pre_indexed = indexing == PRE;
	access.is_post_indexed = indexing == POST;
	return access;
}

static u32 accessed_registers(const struct access *access)
{
	return 1U << access->regs[0] | 1U << access->regs[access->count == 2];
}

bool arm64_move_sp(u32 word, s64 *sp)
{
	struct access access = arm64_access(word);

	if (access.base == SP && (access.is_pre_indexed || access.is_post_indexed))
		*sp += access.offset;
	if ((word & 0xbf80001f) == 0x9100001f) {	/* add or sub sp, xn, #n */
		s64 amount = (s64)(field(word, 10, 12) << 12 * field(word, 22, 1));

		*sp += field(word, 30, 1) ? -amount : amount;
		return field(word, 5, 5) == SP;
	}
	/* By a register, or aligned with "and". */
	return (word & 0xbfe0001f) != 0x8b20001f && (word & 0xff80001f) != 0x9200001f;
}

static void find_transfer(const u8 *bytes, size_t size, struct transfer *transfer)
{
	u64 to, first, second;
	u32 word;

	memcpy(&word, bytes, sizeof(word));
	to = field(word, 0, 5);
	first = field(word, 5, 5);
	second = field(word, 16, 5);
	if (is_load_or_store(word)) {
		struct access access = arm64_access(word);
		register_set named = accessed_registers(&access);

		named <<= access.is_vector ? NR_BASE_REGISTERS : 0;
		transfer->changed = !access.count ? ALL_REGISTERS : access.is_load ? named : 0;
		transfer->from = access.count && !access.is_load ? named : 0;
	} else if ((word & 0x7fe0ffe0) == 0x2a0003e0) {				/* mov */
		transfer->from = GENERAL_REGISTER(second);
		transfer->to = transfer->changed = GENERAL_REGISTER(to);
	} else if ((word & 0xffbffc00) == 0x1e204000 ||				/* fmov */
		   ((word & 0xbfe0fc00) == 0x0ea01c00 && first == second)) {	/* a vector's mov */
		transfer->from = VECTOR_REGISTER(first);
		transfer->to = transfer->changed = VECTOR_REGISTER(to);
	} else if ((word & 0xfffffc00) == 0x1e624000) {				/* fcvt */
		transfer->from = VECTOR_REGISTER(first);
		transfer->changed = VECTOR_REGISTER(to);
		transfer->narrows = true;
	} else if ((word & 0x0e000000) == 0x0e000000 || (word & 0x1e000000) == 0x04000000) {
		/* Floating point and SVE may write a register of either kind. */
		transfer->changed = GENERAL_REGISTER(to) | VECTOR_REGISTER(to);
	} else if ((word & 0x1c000000) != 0x14000000 || (word & 0xffe00000) == 0xd5200000) {
		/* Anything but a branch or a hint may write the register in its first field. */
		transfer->changed = GENERAL_REGISTER(to);
	}
}

static const struct encoding encodings[] = {
	{ 0x1f000000, 0x10000000, 0, RA, 0, 0 },		/* adr, adrp */
	{ 0x1f800000, 0x12800000, 0, RA, 0, 0 },		/* movz and its like */
	{ 0x1c000000, 0x10000000, RB, RA, 0, 0 },		/* others with an immediate */
	{ 0x1e000000, 0x0a000000, RB | RD, RA, 0, 0 },		/* add, orr and their like */
	{ 0x1f000000, 0x1b000000, RB | RD, RA, 0, 0 },		/* madd */
	{ 0x7c00001f, 0x34000000, RA, 0, 0, RA },		/* cbz and tbz, on x0 */
	{ 0x3ec00000, 0x38000000, RA | RB, 0, 0, 0 },		/* str */
	{ 0x3e000000, 0x38000000, RB, RA, 0, 0 },		/* ldr */
	{ 0x3e400000, 0x28000000, RA | RB | RC, 0, 0, 0 },	/* stp */
	{ 0x3e400000, 0x28400000, RB, RA | RC, 0, 0 },		/* ldp */
	{ 0x3e400000, 0x3c000000, RB, 0, RA, 0 },		/* str, of a float */
	{ 0x3e400000, 0x3c400000, RB, 0, 0, RA },		/* ldr */
	{ 0xff200c00, 0x1e200800, 0, 0, RB | RD, RA },		/* fadd and its like */
	{ 0xff000000, 0x1f000000, 0, 0, RB | RC | RD, RA },	/* fmadd */
	{ 0xff207c00, 0x1e204000, 0, 0, RB, RA },		/* fmov, fcvt */
	{ 0xff203c00, 0x1e202000, 0, 0, RB, 0 },		/* fcmp */
	{ 0xff201c00, 0x1e201000, 0, 0, 0, RA },		/* fmov of a constant */
	{ 0x7f3efc00, 0x1e380000, 0, RA, RB, 0 },		/* fcvtzs */
	{ 0x7f3efc00, 0x1e220000, RB, 0, 0, RA },		/* scvtf */
	{ 0xbfe0fc00, 0x0ea01c00, 0, 0, RB, RA },		/* mov of a vector */
	{},
};

static bool reads_result(const u8 *bytes, size_t size, bool is_float)
{
	static const u8 shifts[] = { 0, 5, 10, 16 };

	return encodings_read(encodings, shifts, bytes, size, 0, is_float);
}

static enum flow flow_of(u32 word)
{
	struct instruction instruction = {};

	find_flow(word, 0, &instruction);
	return instruction.flow;
}

static enum frame_effect frame_effect(u32 word, bool of_frame_pointer)
{
	struct access access = arm64_access(word);
	enum flow flow = flow_of(word);

	if ((word & 0xffff0000) == 0xd65f0000)		/* ret, also with authentication */
		return RETURNS;
	if (flow != FLOW_NEXT)
		return flow == FLOW_CALL ? CALLS : flow == FLOW_JUMP ? JUMPS :
		       flow == FLOW_BRANCH ? BRANCHES : JUMPS_ANYWHERE;
	if (access.base == SP && !access.is_load)
		return access.is_pre_indexed ? SETS_UP_FRAME : NO_EFFECT;
	if ((word & 0xfe4003ff) == 0xa84003fd)		/* ldp x29, ..., [sp] */
		return RESTORES_FP;
	if ((access.base == SP && access.is_post_indexed) ||
	    (word & 0xff8003ff) == 0x910003ff ||	/* add sp, sp, #n */
	    (word & 0xbf8003ff) == 0x910003bf)		/* add or sub sp, x29, #n */
		return RESTORES_SP;
	if ((word & 0xff8003ff) == 0xd10003ff ||	/* sub sp, sp, #n */
	    (word & 0xff8003ff) == 0x910003fd ||	/* add x29, sp, #n */
	    (word & 0xff80001f) == 0x9200001f)		/* and sp, xn, #n */
		return SETS_UP_FRAME;
	return NO_EFFECT;
}

static struct operands find_operands(u32 word)
{
	u32 target = 1U << (word & 31), first = 1U << field(word, 5, 5);
	u32 second = 1U << field(word, 16, 5);
	struct access access = arm64_access(word);
	struct operands found = { .base = access.base, .offset = (u64)access.offset };

	if (is_load_or_store(word)) {
		u32 moved = access.count && !access.is_vector ? accessed_registers(&access) : 0;
		bool has_index = (word & 0x39200c00) == 0x38200800;

		found.reads = first | (has_index ? second : 0) | (access.is_load ? 0 : moved);
		found.writes = access.is_load ? moved : 0;
		found.is_load = access.is_load && access.count == 1 && access.has_offset &&
				!access.is_pre_indexed && !access.is_post_indexed;
	} else if ((word & 0x1c000000) == 0x10000000) {		/* with a constant */
		/* adr, adrp and the moves read nothing. */
		found.reads = word & 0x03000000 && (word & 0x03800000) != 0x02800000 ? first : 0;
		found.writes = target;
	} else if ((word & 0x0e000000) == 0x0a000000) {		/* among registers */
		found.reads = first | ((word & 0x5fe00000) == 0x5ac00000 ? 0 : second);
		found.writes = target;
	} else if ((word & 0xbfe0ec00) == 0x0e000c00 || (word & 0x7f27fc00) == 0x1e270000) {
		found.reads = first;				/* dup, ins and fmov */
	} else if ((word & 0x1c000000) == 0x14000000 && word >> 24 != 0xd5) {
		/* Hints and system instructions share the encoding group of the branches. */
		found.is_call = flow_of(word) == FLOW_CALL;
		found.is_branch = !found.is_call;
	}
	return found;
}

const struct decoder decoder_arm64 = {
	.decode = decode,
	.find_transfer = find_transfer,
	.reads_result = reads_result,
	.frame_effect = frame_effect,
	.find_operands = find_operands,
	.arguments = 0xff | (VECTOR_REGISTER(8) - VECTOR_REGISTER(0)),
	.entry_register = -1,
};
