// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "decode.h"

#define MAX_PREFIXES 8

enum { REX_B = 1, REX_R = 4, REX_W = 8 };

/* What follows an opcode. A word has four bytes, or two after a prefix 0x66. */
enum { BARE = 0, MODRM = 1, BYTE = 2, WORD = 4, UNKNOWN = 8 };

static unsigned int form_of_escaped(u8 opcode)
{
	switch (opcode) {
	case 0x05 ... 0x09: case 0x0b: case 0x30 ... 0x37: case 0x77: case 0xa0 ... 0xa2:
	case 0xa8 ... 0xaa: case 0xc8 ... 0xcf:
		return BARE;
	case 0x80 ... 0x8f:
		return WORD;
	case 0x3a: case 0x70 ... 0x73: case 0xa4: case 0xac: case 0xba: case 0xc2:
	case 0xc4 ... 0xc6:
		return MODRM | BYTE;
	case 0x04: case 0x0a: case 0x0c: case 0x0e: case 0x0f:
		return UNKNOWN;
	default:
		return MODRM;
	}
}

static unsigned int form_of(u8 opcode)
{
	/* Each of the eight kinds of arithmetic has these. */
	static const u8 arithmetic[] = { MODRM, MODRM, MODRM, MODRM, BYTE, WORD, UNKNOWN, UNKNOWN };

	switch (opcode) {
	case 0x00 ... 0x3f:
		return arithmetic[opcode & 7];
	case 0x50 ... 0x5f: case 0x6c ... 0x6f: case 0x90 ... 0x99: case 0x9b ... 0x9f:
	case 0xa4 ... 0xa7: case 0xaa ... 0xaf: case 0xc3: case 0xc9: case 0xec ... 0xef:
	case 0xf4: case 0xf5: case 0xf8 ... 0xfd:
		return BARE;
	case 0x63: case 0x84 ... 0x8f: case 0xd0 ... 0xd3: case 0xd8 ... 0xdf: case 0xf6:
	case 0xf7: case 0xfe: case 0xff:
		return MODRM;
	case 0x6a: case 0x70 ... 0x7f: case 0xa8: case 0xb0 ... 0xb7: case 0xe0 ... 0xe7: case 0xeb:
		return BYTE;
	case 0x68: case 0xa9: case 0xb8 ... 0xbf: case 0xe8: case 0xe9:
		return WORD;
	case 0x6b: case 0x80: case 0x83: case 0xc0: case 0xc1: case 0xc6:
		return MODRM | BYTE;
	case 0x69: case 0x81: case 0xc7:
		return MODRM | WORD;
	default:
		return UNKNOWN;
	}
}

/* Returns the length of the ModRM byte, and of what it calls for. */
static unsigned int decode_operand(const u8 *at, u8 rex, struct kw_decoded *decoded)
{
	unsigned int mode = at[0] >> 6, base = at[0] & 7, length = 1;

	decoded->has_operand = true;
	decoded->is_register = mode == 3;
	decoded->reg = (at[0] >> 3 & 7) | (rex & REX_R ? 8 : 0);
	decoded->operand = base | (rex & REX_B ? 8 : 0);
	if (decoded->is_register)
		return length;
	decoded->is_top_of_stack = mode == 0 && decoded->operand == 4 && at[1] == 0x24;
	if (base == 4)
		base = at[length++] & 7;
	if (mode == 1)
		return length + 1;
	return mode == 2 || base == 5 ? length + 4 : length;
}

bool kw_decode(const u8 bytes[KW_DECODED_BYTES], struct kw_decoded *decoded)
{
	static const u8 prefixes[] = {
		0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3
	};
	unsigned int form, word_size = 4;
	const u8 *at = bytes;
	u8 rex = 0;

	for (; at < bytes + MAX_PREFIXES && memchr(prefixes, *at, sizeof(prefixes)); at++)
		word_size = *at == 0x66 ? 2 : word_size;
	if ((*at & 0xf0) == 0x40)
		rex = *at++;
	*decoded = (struct kw_decoded) { .opcode = *at++ };
	decoded->in_opcode = (decoded->opcode & 7) | (rex & REX_B ? 8 : 0);
	if (rex & REX_W)
		word_size = (decoded->opcode & 0xf8) == 0xb8 ? 8 : 4;
	if (decoded->opcode == 0x0f) {
		form = form_of_escaped(*at);
		decoded->opcode = KW_ESCAPED | *at;
		/* These two lead to a third byte. */
		at += *at == 0x38 || *at == 0x3a ? 2 : 1;
	} else {
		form = form_of(decoded->opcode);
	}
	if (form & MODRM)
		at += decode_operand(at, rex, decoded);
	/* Of these opcodes' instructions, only test has an immediate. */
	if ((decoded->opcode == 0xf6 || decoded->opcode == 0xf7) && (decoded->reg & 7) < 2)
		form |= decoded->opcode & 1 ? WORD : BYTE;
	if (form & BYTE) {
		decoded->immediate = (s8)*at++;
	} else if (form & WORD) {
		memcpy(&decoded->immediate, at, sizeof(decoded->immediate));
		at += word_size;
	}
	decoded->length = at - bytes;
	return form != UNKNOWN;
}
