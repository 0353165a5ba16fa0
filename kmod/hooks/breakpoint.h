/* SPDX-License-Identifier: GPL-2.0 */
/* One uprobe, in the selected tasks. No return address is ever replaced. All of it sleeps. */
#ifndef KW_BREAKPOINT_H
#define KW_BREAKPOINT_H

#include "compat.h"
#include "core/refusal.h"

struct kw_code;
struct kw_tasks;

struct kw_breakpoint {
	struct kw_uprobe uprobe, spare;
	const struct kw_tasks *tasks;	/* NULL for none */
	/* In a selected task, before the instruction. It may sleep. */
	void (*handler)(struct kw_breakpoint *breakpoint, struct pt_regs *regs);
	/* Gets the breakpoint whether it is selected or not, while that is being set. */
	const struct mm_struct *trial_mm;
	bool is_set;
};

int kw_code_read(struct file *file, u64 offset, struct kw_code *code);

/* The caller has filled in @tasks and @handler, and keeps @inode until after the sync. */
int kw_breakpoint_set(struct kw_breakpoint *breakpoint, struct inode *inode, u64 offset);

/* As that, for a file that the caller of an ioctl names. A return needs no trial. */
int kw_breakpoint_try(struct kw_breakpoint *breakpoint, struct file *file, u64 offset,
		      bool with_trial, struct kw_refusal *why);

/* Writes it into running processes that were selected after it was set. A sync must follow. */
int kw_breakpoint_spread(struct kw_breakpoint *breakpoint);

/* Its handler can run until kw_uprobe_sync(), which serves any number of these. */
void kw_breakpoint_clear(struct kw_breakpoint *breakpoint);

#endif
