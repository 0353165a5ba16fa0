// SPDX-License-Identifier: GPL-2.0
#include "arch/unwind.h"

enum { RBP = 6, RSP = 7 };

static u64 syscall_length(u32 word)
{
	return word >> 16 == 0x050f ? 2 : 0;
}

/* It lowers the stack pointer by a word, for alignment, and calls. */
static const struct rules bare_trampoline = {
	.cfa = CFI_CONSTANT(true, { DW_OP_bregx, RSP, 16, 0 }),
	.return_address = CFI_CONSTANT_SLOT(-8),
};

const struct unwind_abi unwind_x86_64 = {
	.nr_registers = 16,
	.link = NR_UNWOUND,
	.shortest_call = 2,
	.longest_call = 9,
	.syscall_length = syscall_length,
	.chain = FRAME_RECORD_CHAIN(RBP),
	.bare_trampoline = &bare_trampoline,
};
