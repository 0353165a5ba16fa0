/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each architecture's wrapper.S has. A function's ftrace site is redirected to a stub,
 * which gives the wrapper the probe's number: no register lasts that far if a BPF trampoline
 * comes in between. The wrapper calls kw_wrapper_enter(), the function's body, and
 * kw_wrapper_leave(). Only the pointer to the call's slot stays on the stack meanwhile.
 */
#ifndef KW_ARCH_WRAPPER_H
#define KW_ARCH_WRAPPER_H

#define KW_NR_STUBS 8192

/* KW_CAN_WRAP: only under the options that it has been tested with. */
#if defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI) || !defined(CONFIG_DYNAMIC_FTRACE)
#define KW_CAN_WRAP 0
#elif defined(CONFIG_X86_64)
#define KW_CAN_WRAP (!IS_ENABLED(CONFIG_UNWINDER_GUESS))
#elif defined(CONFIG_ARM64)
#define KW_CAN_WRAP (!IS_ENABLED(CONFIG_ARM64_BTI_KERNEL) && \
		     (IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) || \
		      IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_REGS)))
#else
/*
 * With live patching, POWER's ftrace makes a call of its own out of a redirection. With the hash
 * MMU a module's code can fault, and so recurse if the function is one that handles the fault.
 */
#define KW_CAN_WRAP (IS_ENABLED(CONFIG_MPROFILE_KERNEL) && !IS_ENABLED(CONFIG_LIVEPATCH) && \
		     !IS_ENABLED(CONFIG_PPC_KERNEL_PCREL) && \
		     !IS_ENABLED(CONFIG_PPC_FTRACE_OUT_OF_LINE) && radix_enabled())
#endif

/*
 * Whether ftrace is told that our callback changes the PC, which keeps out others that do. On x86
 * it is not: a BPF trampoline on such a site calls the body indirectly, which IBT punishes with a
 * panic, and may go on doing so after we have left. See hooks/wrapper/fallback.h for the way out.
 */
#define KW_CLAIMS_SITES (!IS_ENABLED(CONFIG_X86_64))

/* On a claimed site, a BPF program can still answer a redirected call before it reaches its stub. */
#if !defined(CONFIG_X86_64) && defined(CONFIG_FUNCTION_ERROR_INJECTION) && \
	defined(CONFIG_BPF_SYSCALL)
#define KW_CAN_BE_BYPASSED
#endif

#ifdef CONFIG_X86_64
#define KW_STUB_SIZE 16
#else
#define KW_STUB_SIZE 8
#endif

#ifndef __ASSEMBLY__

#include <linux/mm_types.h>

struct kw_call_slot;

/* This is returned in two registers. */
struct kw_wrapper_plan {
	struct kw_call_slot *slot;	/* NULL to jump to the body, and not come back */
	unsigned long body;
};

extern const char kw_stubs[];
/* Where every body returns to. */
extern const char kw_wrapper_return[];

struct kw_wrapper_plan kw_wrapper_enter(const unsigned long *arguments, unsigned long stub);
/* The two words of @result are in the wrapper's frame. @base is x86's frame pointer. */
void kw_wrapper_leave(const unsigned long *result, struct kw_call_slot *slot, unsigned long base);

/* The address of the function's ftrace site, or 0 if that is not certain. May sleep. */
unsigned long kw_arch_ftrace_site(unsigned long start, unsigned long size);

#endif /* __ASSEMBLY__ */

#endif
