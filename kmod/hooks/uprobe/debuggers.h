/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A debugger's breakpoint and ours cannot share an address: the kernel takes each trap there for
 * ours, and the debugger saves ours as the instruction, to put it back when nobody expects it.
 * So breakpoints leave a process before its debugger reads the code.
 */
#ifndef KW_DEBUGGERS_H
#define KW_DEBUGGERS_H

#include <linux/kprobes.h>

/* The handlers of kprobes on arch_ptrace() and mm_access(). */
int kw_on_ptrace(struct kprobe *kp, struct pt_regs *regs);
int kw_on_mm_access(struct kprobe *kp, struct pt_regs *regs);

/* The id of the process if a debugger has it, or 0. */
pid_t kw_debugged_process(struct mm_struct *mm);

/* Lets go of the processes that it knows of. */
void kw_debuggers_forget(void);

#endif
