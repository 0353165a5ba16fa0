/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the kernel's own instructions apart, as it does not export its decoder. */
#ifndef KW_X86_DECODE_H
#define KW_X86_DECODE_H

#include <linux/types.h>

/* A little more than any instruction takes, so that the decoder needs no bounds. */
#define KW_DECODED_BYTES 24

/* Added to the opcodes that follow a byte 0x0f. */
#define KW_ESCAPED 0x100

struct kw_decoded {
	unsigned int length, opcode;
	s32 immediate;		/* if it has one byte, or four */
	bool has_operand;	/* a ModRM byte, of which the next four tell */
	bool is_register;	/* the operand is no memory */
	bool is_top_of_stack;	/* it is (%rsp) */
	/* Registers by their numbers, 0 to 15. @reg may be part of the opcode instead. */
	u8 reg, operand;
	u8 in_opcode;		/* the register that push and pop name */
};

/* False for what is invalid, and for the vector and far instructions. */
bool kw_decode(const u8 bytes[KW_DECODED_BYTES], struct kw_decoded *decoded);

#endif
