// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>

#include "arch/arch.h"

const unsigned int kw_arch_lookup_offset;

unsigned long kw_arch_entry_address(unsigned long start, unsigned long size)
{
	return start;
}

bool kw_arch_is_still_entry(unsigned long start, unsigned long size, unsigned long address)
{
	return address == start;
}

bool kw_arch_offset_aligned(unsigned long offset)
{
	return IS_ALIGNED(offset, AARCH64_INSN_SIZE);
}

bool kw_arch_needs_trap(unsigned long address)
{
	return false;
}

bool kw_arch_trap_is_interrupt(unsigned long address)
{
	return false;
}

bool kw_arch_function_unsafe(const char *name)
{
	return false;
}
