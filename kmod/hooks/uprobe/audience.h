/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who may get a breakpoint whose place a traced process has chosen. That place
 * can be made up, and a breakpoint there corrupts the code. So it goes only to
 * processes with the same credentials and pid namespace as the one that chose it.
 */
#ifndef KW_AUDIENCE_H
#define KW_AUDIENCE_H

#include <linux/types.h>

struct mm_struct;
struct task_struct;

struct kw_audience {
	const struct cred *cred;
	struct pid_namespace *ns;
	/* If set, just this process, until its next exec. */
	struct pid *process;
	u64 exec_id;
};

/* Of the current task. It holds references until it is put. */
void kw_audience_get(struct kw_audience *audience, bool is_private);
void kw_audience_put(struct kw_audience *audience);

bool kw_audience_has(const struct kw_audience *audience, struct task_struct *task);
bool kw_audience_has_mm(const struct kw_audience *audience, struct mm_struct *mm);

#endif
