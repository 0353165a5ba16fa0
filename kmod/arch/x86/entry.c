// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>
#include <linux/preempt.h>
#include <linux/string.h>
#include <asm/text-patching.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "arch/wrapper.h"
#include "compat.h"

const unsigned int kw_arch_lookup_offset;

/* kprobes steps over an ENDBR by itself. */
unsigned long kw_arch_entry_address(unsigned long start, unsigned long size)
{
	return start;
}

/* With IBT a function begins with ENDBR, or with the nop that has sealed it. */
bool kw_arch_is_still_entry(unsigned long start, unsigned long size, unsigned long address)
{
	const u32 endbr = 0xfa1e0ff3, sealed = 0x001f0f66, sealed_otherwise = 0xd6401f0f;
	u32 first;

	return address == start ||
	       (address == start + sizeof(first) &&
		!copy_from_kernel_nofault(&first, (void *)start, sizeof(first)) &&
		(first == endbr || first == sealed || first == sealed_otherwise));
}

unsigned long kw_arch_ftrace_site(unsigned long start, unsigned long size)
{
	unsigned long site = kw_arch_is_still_entry(start, size, start + 4) ? start + 4 : start;

	/* Asked about a function's start, ftrace would look all through it. */
	return kw_ftrace_lookup(site + 1) || kw_ftrace_lookup(site + CALL_INSN_SIZE - 1) ? 0 : site;
}

bool kw_arch_offset_unsafe(unsigned long start, unsigned long size, unsigned long offset)
{
	return false;
}

bool kw_arch_needs_trap(unsigned long address)
{
	return false;
}

/* An INT3 is entered as an NMI; an optimised kprobe has a jump in its place. */
bool kw_arch_trap_is_interrupt(unsigned long address)
{
	return in_nmi() && READ_ONCE(*(u8 *)address) == INT3_INSN_OPCODE;
}

/*
 * __switch_to() returns as another task, which has no record of the hooked
 * return. The kernel blacklists its start, but probes it 4 bytes on under IBT.
 */
bool kw_arch_function_unsafe(const char *name)
{
	return !strcmp(name, "__switch_to");
}
