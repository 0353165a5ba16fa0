/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who may get a breakpoint whose place a traced process has chosen. That place
 * can be made up, and a breakpoint there corrupts the code. So it goes only to
 * processes with the same credentials and pid namespace as the one that chose it.
 */
#ifndef KW_UPROBE_FILTER_H
#define KW_UPROBE_FILTER_H

#include <linux/types.h>

struct mm_struct;
struct task_struct;

struct kw_uprobe_filter {
	const struct cred *cred;
	struct pid_namespace *ns;
	/* If set, just this process, until its next exec. */
	struct pid *process;
	u64 exec_id;
};

/* Makes a filter for the current task's peers, or its process alone. It holds references. */
void kw_uprobe_filter_get(struct kw_uprobe_filter *filter, bool is_private);
void kw_uprobe_filter_put(struct kw_uprobe_filter *filter);

bool kw_uprobe_filter_match(const struct kw_uprobe_filter *filter, struct task_struct *task);
bool kw_uprobe_filter_match_mm(const struct kw_uprobe_filter *filter, struct mm_struct *mm);

#endif
