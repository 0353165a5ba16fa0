/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that differs between architectures. A port adds a folder, named as the kernel's SRCARCH:
 *
 *   calling.h, counter.h  the inline functions that are listed below
 *   regs.c     register numbers and names: this file and register_names.h
 *   entry.c    where a kprobe may go: this file, and kw_arch_ftrace_site() of wrapper.h
 *   memory.c   which memory is a device's, and reads of user memory: this file and page_tables.h
 *   unwind.c   kernel stacks: stack_trace.h
 *   fp.c       floating-point and vector registers: fp.h
 *   user.c     instructions and frames of programs: user.h
 *   wrapper.S  the stubs and the wrapper: wrapper.h, which also says when they are safe to use
 *
 * It then goes through the quirks below and the tests of CONFIG_* in this folder's own files,
 * and adds its option to options.mk, its register numbers to uapi/kwitness.h, and a guest to
 * selftests/guest/targets.sh.
 */
#ifndef KW_ARCH_H
#define KW_ARCH_H

#include <linux/types.h>

/*
 * Each folder has one, with:
 * KW_ARCH_ARGUMENT_REGISTERS, and kw_arch_argument(regs, n), which points to the nth from 0;
 * kw_arch_result(regs, n), likewise for the two words of a result;
 * kw_arch_set_wrappers_frame(regs, result), for an unwinder: see kw_wrapper_leave();
 * KW_ARCH_STACK_ARGUMENTS, how far the next is from the stack pointer at entry;
 * kw_arch_argument_number(n), KW_ARCH_RESULT_NUMBER and KW_ARCH_SP_NUMBER, in the ABI;
 * KW_ARCH_SP_OFFSET, in struct pt_regs;
 * kw_arch_set_callers_frame(regs), which sets the stack pointer, and what else an
 * unwinder needs, as they were at the entry of the function that uses it;
 * kw_arch_undo_return(regs, address), which leaves a program as a call from there did;
 * kw_arch_tracepoint_is_unsafe(name).
 */
#include "calling.h"

static __always_inline unsigned int kw_argument_offset(unsigned int n)
{
	struct pt_regs regs;

	return (void *)kw_arch_argument(&regs, n) - (void *)&regs;
}

static __always_inline unsigned int kw_result_offset(unsigned int n)
{
	struct pt_regs regs;

	return (void *)kw_arch_result(&regs, n) - (void *)&regs;
}

/*
 * Each has a counter.h too, with kw_arch_counter(), which reads the CPU's cycle counter, and
 * kw_arch_counter_is(clocksource).
 */

/* Quirks. this_cpu_read() is one instruction, and need not turn preemption off. */
#define KW_ARCH_PERCPU_READ_IS_ATOMIC	IS_ENABLED(CONFIG_X86)
/* An NMI can come in the middle of a this_cpu operation. */
#define KW_ARCH_NMI_SPLITS_PERCPU_OPS	IS_ENABLED(CONFIG_PPC)
/*
 * function_graph's callback sets the link register to what it was before any callback ran.
 * ftrace calls the newest first, so that undoes a kretprobe which was armed after it.
 */
#define KW_ARCH_GRAPH_UNDOES_KRETPROBES	IS_ENABLED(CONFIG_PPC)
/* A wrapper could undo the error that a kprobe injects into its function. */
#define KW_ARCH_WRAPPER_UNDOES_INJECTION IS_ENABLED(CONFIG_PPC)
/* kw_arch_set_callers_frame() cannot tell the stack pointer: clang gives the frame pointer. */
#define KW_ARCH_LACKS_CALLERS_SP	(IS_ENABLED(CONFIG_ARM64) && IS_ENABLED(CONFIG_CC_IS_CLANG))

enum kw_reg_kind {
	KW_REG_NONE,
	KW_REG_PLAIN,
	/* pt_regs holds the probe's idea of it; the hook knows better. */
	KW_REG_PC,
	/* Holds the return address, or a trampoline in its place. */
	KW_REG_LINK,
	/* Overwritten on the way from a function's ftrace site to its handler. */
	KW_REG_FTRACE_SCRATCH,
	/* Not in pt_regs; see arch/fp.h. */
	KW_REG_FP,
};

/* Looks up a general register by its number in the ABI, and its offset in struct pt_regs. */
enum kw_reg_kind kw_arch_find_reg(u64 number, unsigned int *offset);

extern const bool kw_arch_has_link_reg;

/* The offset at which kprobes, given a name, stays in that function. */
extern const unsigned int kw_arch_lookup_offset;

/* Where to put the kprobe for the entry of the function at @start. May sleep. */
unsigned long kw_arch_entry_address(unsigned long start, unsigned long size);

/* Whether the function has done nothing yet when it comes to @address. May sleep. */
bool kw_arch_is_still_entry(unsigned long start, unsigned long size, unsigned long address);

/* Whether a kprobe there would do harm, though the kernel takes it. May sleep. */
bool kw_arch_offset_unsafe(unsigned long start, unsigned long size, unsigned long offset);

/* Whether the kprobe at @address was reached by a trap that counts as an interrupt. */
bool kw_arch_trap_is_interrupt(unsigned long address);

/* Whether the kprobe at @address would do harm if the kernel turned it into a jump. */
bool kw_arch_needs_trap(unsigned long address);

/* Functions that the kernel's own blacklist should hold, and does not. */
bool kw_arch_function_unsafe(const char *name);

/* Whether this kernel address may be a device's, which a read could disturb. Any context. */
bool kw_arch_is_device_memory(unsigned long address);

/* As copy_from_user_nofault(), and safe in any traced code. The task must have an mm. */
long kw_arch_read_user(void *to, const void __user *from, size_t size);

/* Whether the pointers that the current task has passed to the kernel have 32 bits. */
bool kw_arch_in_32bit_call(void);

#endif
