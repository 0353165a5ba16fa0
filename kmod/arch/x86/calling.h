/* SPDX-License-Identifier: GPL-2.0 */
/* See arch/arch.h. */
#ifndef KW_CALLING_H
#define KW_CALLING_H

#include <linux/ptrace.h>

#define KW_ARCH_ARGUMENT_REGISTERS 6
#define KW_ARCH_STACK_ARGUMENTS 8
#define KW_ARCH_RESULT_NUMBER 0
#define KW_ARCH_SP_NUMBER 7
#define KW_ARCH_SP_OFFSET offsetof(struct pt_regs, sp)

static inline u32 kw_arch_argument_number(unsigned int n)
{
	static const u8 numbers[] = { 5, 4, 1, 2, 8, 9 };

	return numbers[n];
}

static __always_inline unsigned long *kw_arch_argument(struct pt_regs *regs, unsigned int n)
{
	unsigned long *const all[] = {
		&regs->di, &regs->si, &regs->dx, &regs->cx, &regs->r8, &regs->r9
	};

	return all[n];
}

static __always_inline unsigned long *kw_arch_result(struct pt_regs *regs, unsigned int n)
{
	return n ? &regs->dx : &regs->ax;
}

static inline void kw_arch_set_wrappers_frame(struct pt_regs *regs, const unsigned long *result)
{
	/* Above the result is the return address, as at the entry; or else the wrapper's frame. */
	regs->sp = (unsigned long)(result + 3);
	regs->bp = result[1];
	regs->cs = __KERNEL_CS;
}

static __always_inline void kw_arch_set_callers_frame(struct pt_regs *regs)
{
	/* Where the return address is. */
	regs->sp = (unsigned long)__builtin_frame_address(0) + sizeof(long);
}

static inline void kw_arch_undo_return(struct pt_regs *regs, unsigned long address)
{
	/* The address is still on the stack. */
	regs->sp -= sizeof(long);
}

static inline bool kw_arch_tracepoint_is_unsafe(const char *name)
{
	return false;
}

#endif
