/* SPDX-License-Identifier: GPL-2.0 */
/* What the unwinder needs from the decoder, beyond struct decoder. */
#ifndef KW_ARM64_DECODE_H
#define KW_ARM64_DECODE_H

#include "arch/instruction.h"

enum { FP = 29, LR = 30, SP = 31 };

/* A load or a store. The base register changes by @offset if it is pre- or post-indexed. */
struct access {
	unsigned int count;	/* of @regs; 0 for other instructions, and for rarer accesses */
	unsigned int regs[2], base;
	u64 size;		/* of each register */
	bool is_load, is_vector, has_offset, is_pre_indexed, is_post_indexed;
	s64 offset;
};

struct access arm64_access(u32 word);

/* Adds the instruction's change of the stack pointer to *@sp. False if that is not a constant. */
bool arm64_move_sp(u32 word, s64 *sp);

#endif
