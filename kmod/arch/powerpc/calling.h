/* SPDX-License-Identifier: GPL-2.0 */
/* See arch/arch.h. */
#ifndef KW_CALLING_H
#define KW_CALLING_H

#include <linux/ptrace.h>
#include <linux/string.h>
#include <asm/mmu.h>

#define KW_ARCH_ARGUMENT_REGISTERS 8
#define KW_ARCH_STACK_ARGUMENTS 96
#define KW_ARCH_RESULT_NUMBER 3
#define KW_ARCH_SP_NUMBER 1
#define KW_ARCH_SP_OFFSET offsetof(struct pt_regs, gpr[1])

static inline u32 kw_arch_argument_number(unsigned int n)
{
	return 3 + n;
}

static __always_inline unsigned long *kw_arch_argument(struct pt_regs *regs, unsigned int n)
{
	return &regs->gpr[3 + n];
}

static __always_inline unsigned long *kw_arch_result(struct pt_regs *regs, unsigned int n)
{
	return kw_arch_argument(regs, n);
}

static inline void kw_arch_set_wrappers_frame(struct pt_regs *regs, const unsigned long *result)
{
	regs->gpr[1] = (unsigned long)(result - 4);
}

static __always_inline void kw_arch_set_callers_frame(struct pt_regs *regs)
{
	regs->gpr[1] = *(unsigned long *)__builtin_frame_address(0);
}

static inline void kw_arch_undo_return(struct pt_regs *regs, unsigned long address)
{
	regs->link = address;
}

/* These fire while the hash table is locked, and a module's own memory may need an entry there. */
static inline bool kw_arch_tracepoint_is_unsafe(const char *name)
{
	return !radix_enabled() && (str_has_prefix(name, "hcall_") || !strcmp(name, "tlbie"));
}

#endif
