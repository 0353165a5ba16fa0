// SPDX-License-Identifier: GPL-2.0
/* With one length for all, only the branches need be known: a later extension does no harm. */
#include <string.h>

#include "arch/instruction.h"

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
		instruction->flow = FLOW_AWAY;		/* br, and returns that cannot be probed */
	else if (word <= UINT16_MAX || (word & 0xffe0001f) == 0xd4200000)
		instruction->flow = FLOW_STOP;		/* udf, brk */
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

static void find_load_or_store(u32 word, struct transfer *transfer)
{
	bool is_vector = field(word, 26, 1), is_pair = (word & 0x38000000) == 0x28000000;
	bool is_load = word & (is_pair || is_vector ? 0x00400000 : 0x00c00000);
	register_set named = GENERAL_REGISTER(field(word, 0, 5)) |
			     (is_pair ? GENERAL_REGISTER(field(word, 10, 5)) : 0);

	named <<= is_vector ? NR_BASE_REGISTERS : 0;
	if (!is_pair && (word & 0x38000000) != 0x38000000)
		transfer->changed = ALL_REGISTERS;
	else if (is_load)
		transfer->changed = named;
	else
		transfer->from = named;
}

static void find_transfer(const u8 *bytes, size_t size, struct transfer *transfer)
{
	u64 to, first, second;
	u32 word;

	memcpy(&word, bytes, sizeof(word));
	to = field(word, 0, 5);
	first = field(word, 5, 5);
	second = field(word, 16, 5);
	if ((word & 0x0a000000) == 0x08000000) {
		find_load_or_store(word, transfer);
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
		/* All but branches and hints. */
		transfer->changed = GENERAL_REGISTER(to);
	}
}

const struct decoder decoder_arm64 = {
	.decode = decode,
	.find_transfer = find_transfer,
	.arguments = 0xff | (VECTOR_REGISTER(8) - VECTOR_REGISTER(0)),
	.entry_register = -1,
};
