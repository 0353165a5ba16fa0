// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "arch/powerpc/code.h"
#include "arch/wrapper.h"
#include "compat.h"

/* As far into a function as kprobes will still hook its return. */
#define LAST_ENTRY_OFFSET 16

/* At offset 0 it takes the nearest ftrace site, even if that is the next function's. */
const unsigned int kw_arch_lookup_offset = 4;

/* Works on a copy, because nothing keeps the function's module loaded yet. */
static unsigned long local_entry(unsigned long start)
{
	u32 code[2];

	if (copy_from_kernel_nofault(code, (void *)start, sizeof(code)))
		return start;
	return start + ppc_function_entry(code) - (unsigned long)code;
}

/*
 * Local calls skip the global entry, so the start will not do. Prefer the
 * ftrace site just after the local entry: a trap there would recurse in the
 * functions that the trap handler itself calls.
 */
unsigned long kw_arch_entry_address(unsigned long start, unsigned long size)
{
	unsigned long local = local_entry(start);
	unsigned long ip;

	/* Since 6.13 the site can be the local entry itself. */
	if (!IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) || IS_ENABLED(CONFIG_PPC_FTRACE_OUT_OF_LINE))
		return local;
	for (ip = local + 4; ip - start <= LAST_ENTRY_OFFSET && ip - start < size; ip += 4)
		if (!kw_ftrace_lookup(ip))
			return ip;
	return local;
}

bool kw_arch_is_still_entry(unsigned long start, unsigned long size, unsigned long address)
{
	return address <= kw_arch_entry_address(start, size);
}

unsigned long kw_arch_ftrace_site(unsigned long start, unsigned long size)
{
	unsigned long site = kw_arch_entry_address(start, size);

	return site == local_entry(start) ? 0 : site;
}

/* Until 6.6 it checks the instruction before a module's site, and on a mismatch shuts down. */
static bool ftrace_needs(unsigned long start, unsigned long size, unsigned long offset)
{
	return !KW_FTRACE_CHECKS_ONCE && is_vmalloc_addr((void *)start) &&
	       offset + 4 < size && !kw_ftrace_lookup(start + offset + 4);
}

/*
 * stdu or stdux, to r1. Emulated, the store of a large frame lands in the trap's own stack.
 * That of a small one is left to the next return from an interrupt, which may be another's.
 */
static bool makes_frame(u32 word)
{
	return (word & 0xfc1f0003) == 0xf8010001 || (word & 0xfc1f07fe) == 0x7c01016a;
}

bool kw_arch_offset_unsafe(unsigned long start, unsigned long size, unsigned long offset)
{
	size_t before = min_t(size_t, offset, KW_CODE_BEFORE);
	struct kw_code code = {};

	copy_from_kernel_nofault((u8 *)&code + KW_CODE_BEFORE - before,
				 (void *)start + offset - before, before + sizeof(u32));
	return makes_frame(instruction(&code, 0)) || is_table_entry(instruction(&code, 0)) ||
	       is_inside_reservation(&code) || ftrace_needs(start, size, offset);
}

/* The code that such a jump leads to emulates the instruction, and drops any change to r1. */
bool kw_arch_needs_trap(unsigned long address)
{
	u32 word = 0;

	copy_from_kernel_nofault(&word, (void *)address, sizeof(word));
	/* Another tool's probe may hide it, behind a trap or a branch. */
	return !word || word == BREAKPOINT_INSTRUCTION || word >> 26 == 18 ||
	       (word >> 21 & 31) == 1 || (word >> 16 & 31) == 1;
}

bool kw_arch_trap_is_interrupt(unsigned long address)
{
	return false;
}

/* A kprobe's own trap passes through these before it reaches kprobe_handler(). */
bool kw_arch_function_unsafe(const char *name)
{
	return !strcmp(name, "do_program_check") || !strcmp(name, "xmon_bpt");
}
