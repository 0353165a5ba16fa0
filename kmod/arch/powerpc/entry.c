// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>

#include "arch/arch.h"
#include "hooks/site.h"

/* As far into a function as kprobes will still hook its return. */
#define LAST_ENTRY_OFFSET 16

/*
 * Local calls skip the global entry, so the start will not do. Prefer the
 * ftrace site just after the local entry: a trap there would recurse in the
 * functions that the trap handler itself calls.
 */
unsigned long kw_arch_entry_address(unsigned long start)
{
	unsigned long local = ppc_function_entry((void *)start);
	unsigned long ip;

	if (!IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
		return local;
	for (ip = local + 4; ip <= start + LAST_ENTRY_OFFSET; ip += 4)
		if (!kw_ftrace_lookup(ip))
			return ip;
	return local;
}

bool kw_arch_offset_aligned(unsigned long offset)
{
	return IS_ALIGNED(offset, 4);
}

bool kw_arch_trap_is_interrupt(unsigned long address)
{
	return false;
}

bool kw_arch_function_unsafe(const char *name)
{
	return false;
}
