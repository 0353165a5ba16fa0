// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>

#include "arch/arch.h"
#include "arch/wrapper.h"
#include "compat.h"

const unsigned int kw_arch_lookup_offset;

unsigned long kw_arch_entry_address(unsigned long start, unsigned long size)
{
	return start;
}

bool kw_arch_is_still_entry(unsigned long start, unsigned long size, unsigned long address)
{
	return address == start;
}

/* The first instruction only saves the link register. */
unsigned long kw_arch_ftrace_site(unsigned long start, unsigned long size)
{
	unsigned long site = start + AARCH64_INSN_SIZE;

	return kw_ftrace_lookup(site) ? 0 : site;
}

/* ftrace keeps a pointer just before each function, which is the end of the one before. */
bool kw_arch_offset_unsafe(unsigned long start, unsigned long size, unsigned long offset)
{
	return IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS) && offset + sizeof(void *) >= size &&
	       kw_ftrace_lookup(start + size) != -EINVAL;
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
