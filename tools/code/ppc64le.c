// SPDX-License-Identifier: GPL-2.0
/* The length shows in the opcode, so only the branches need be known. */
#include <string.h>

#include "code/instruction.h"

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
		instruction->flow = is_sure ? FLOW_RETURN : FLOW_RETURN_OR_ON;
	} else if (opcode == XL_FORM && (extended == BCCTR || extended == BCTAR)) {
		instruction->flow = is_sure ? FLOW_AWAY : FLOW_AWAY_OR_ON;
	} else {
		/* A traceback table starts with a zero. */
		instruction->flow = !word ? FLOW_DATA : word == TRAP ? FLOW_STOP : FLOW_ON;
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

const struct decoder decoder_ppc64le = { .decode = decode, .entry_register = ENTRY };
