/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A program that wants its code in huge pages copies it, with our breakpoints, and puts the copy in
 * the file's place. The kernel knows no probe there, and would kill it at the first of them.
 * So the copy gets the file's instructions back, in the system call that lets it run.
 */
#ifndef KW_TEXT_COPIES_H
#define KW_TEXT_COPIES_H

#include <linux/kprobes.h>

/* The handlers of kprobes on uprobe_munmap(), perf_event_mmap() and copy_vma(). */
int kw_on_unmapping(struct kprobe *kp, struct pt_regs *regs);
int kw_on_mapping(struct kprobe *kp, struct pt_regs *regs);
int kw_on_move(struct kprobe *kp, struct pt_regs *regs);

#endif
