/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each architecture's wrapper.S has: a wrapper, which calls a function's body and then
 * kw_wrapper_leave(). Only the pointer to the call's slot stays on the stack meanwhile.
 *
 * Where sites are claimed, no register lasts from the site to the wrapper if a BPF trampoline comes
 * in between. So the site is redirected to a stub that has the probe's number, and the wrapper
 * calls kw_wrapper_enter(). On x86 nothing can come in between: the site's callback handles the
 * entry, and goes on at kw_wrapper with the slot in the result's register.
 */
#ifndef KW_ARCH_WRAPPER_H
#define KW_ARCH_WRAPPER_H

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
#ifdef CONFIG_X86_64
#define KW_CLAIMS_SITES 0
#else
#define KW_CLAIMS_SITES 1
#endif

/* On a claimed site, a BPF program can answer a redirected call before it reaches its stub. */
#if !defined(CONFIG_X86_64) && defined(CONFIG_FUNCTION_ERROR_INJECTION) && \
	defined(CONFIG_BPF_SYSCALL)
#define KW_CAN_BE_BYPASSED
#endif

#define KW_HAS_STUBS KW_CLAIMS_SITES
/* As many as the immediate of one instruction can number. */
#define KW_NR_STUBS (32768 << IS_ENABLED(CONFIG_ARM64))
#define KW_STUB_SIZE 8

#ifndef __ASSEMBLY__

#include <linux/mm_types.h>

struct kw_call_slot;

/* This is returned in two registers. */
struct kw_wrapper_plan {
	struct kw_call_slot *slot;	/* NULL to jump to the body, and not come back */
	unsigned long body;
};

/* One of the two is there. */
extern const char kw_stubs[], kw_wrapper[];
/* Where every body returns to. */
extern const char kw_wrapper_return[];

/* The wrapper saves @arguments, and later the words of @result, as they lie in a struct pt_regs. */
struct kw_wrapper_plan kw_wrapper_enter(unsigned long *arguments, unsigned long stub);
void kw_wrapper_leave(unsigned long *result, struct kw_call_slot *slot);

/* The address of the function's ftrace site, or 0 if that is not certain. May sleep. */
unsigned long kw_arch_ftrace_site(unsigned long start, unsigned long size);

#endif /* __ASSEMBLY__ */

#endif
