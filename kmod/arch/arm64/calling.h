/* SPDX-License-Identifier: GPL-2.0 */
/* See arch/arch.h. */
#ifndef KW_CALLING_H
#define KW_CALLING_H

#include <linux/ptrace.h>

#define KW_ARCH_ARGUMENT_REGISTERS 8
#define KW_ARCH_STACK_ARGUMENTS 0
#define KW_ARCH_RESULT_NUMBER 0
#define KW_ARCH_SP_NUMBER 31
#define KW_ARCH_SP_OFFSET offsetof(struct pt_regs, sp)

static inline u32 kw_arch_argument_number(unsigned int n)
{
	return n;
}

static __always_inline unsigned long *kw_arch_argument(struct pt_regs *regs, unsigned int n)
{
	return (unsigned long *)&regs->regs[n];
}

static __always_inline unsigned long *kw_arch_result(struct pt_regs *regs, unsigned int n)
{
	return kw_arch_argument(regs, n);
}

static inline void kw_arch_set_wrappers_frame(struct pt_regs *regs, const unsigned long *result)
{
	regs->regs[29] = (unsigned long)(result + 2);
}

static __always_inline void kw_arch_set_callers_frame(struct pt_regs *regs)
{
#ifndef __CHECKER__
	regs->sp = (unsigned long)__builtin_dwarf_cfa();
#endif
	regs->regs[29] = *(u64 *)__builtin_frame_address(0);
}

static inline void kw_arch_undo_return(struct pt_regs *regs, unsigned long address)
{
	regs->regs[30] = address;
}

static inline bool kw_arch_tracepoint_is_unsafe(const char *name)
{
	return false;
}

#endif
