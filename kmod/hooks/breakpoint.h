/* SPDX-License-Identifier: GPL-2.0 */
/* One uprobe, in the selected tasks. No return address is ever replaced. All of it sleeps. */
#ifndef KW_BREAKPOINT_H
#define KW_BREAKPOINT_H

#include "arch/user.h"
#include "compat.h"
#include "core/refusal.h"

struct kw_audience;
struct kw_tasks;

struct kw_breakpoint {
	/* The owner fills in these three. */
	const struct kw_tasks *tasks;		/* NULL for none */
	const struct kw_audience *audience;	/* narrows where it is written; or NULL */
	/* In a selected task, before the instruction. It may sleep. */
	void (*handler)(struct kw_breakpoint *breakpoint, struct pt_regs *regs);

	struct kw_uprobe uprobe, spare;
	struct hlist_node by_place;
	/* The file as it was when the place was chosen. */
	struct kw_instruction instruction;
	struct timespec64 modified;
	loff_t size;
	/* Gets the breakpoint whether it is selected or not, while that is being set. */
	const struct mm_struct *trial_mm;
	bool is_set;
};

/* Chooses the place, and reads the code there. The caller keeps @file until after the sync. */
int kw_breakpoint_aim(struct kw_breakpoint *breakpoint, struct file *file, u64 offset,
		      struct kw_code *code);
int kw_breakpoint_set(struct kw_breakpoint *breakpoint);

/* Those two, for a file that the caller of an ioctl names. A return needs no trial. */
int kw_breakpoint_try(struct kw_breakpoint *breakpoint, struct file *file, u64 offset,
		      bool with_trial, struct kw_refusal *why);

/* Its file has been written to since. It is then put into no more processes. Does not sleep. */
bool kw_breakpoint_is_stale(const struct kw_breakpoint *breakpoint);

/* Writes it into running processes that were selected after it was set. A sync must follow. */
int kw_breakpoint_spread(struct kw_breakpoint *breakpoint);

/* Its handler can run until kw_uprobe_sync(), which serves any number of these. */
void kw_breakpoint_clear(struct kw_breakpoint *breakpoint);

#endif
