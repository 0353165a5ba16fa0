// SPDX-License-Identifier: GPL-2.0
#include "arch/unwind.h"

static u64 syscall_length(u32 word)
{
	return word >> 16 == 0x050f ? 2 : 0;
}

const struct unwind_abi unwind_x86_64 = {
	.nr_registers = 16,
	.link = NR_UNWOUND,
	.shortest_call = 2,
	.longest_call = 9,
	.syscall_length = syscall_length,
};
