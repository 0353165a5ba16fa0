/* SPDX-License-Identifier: GPL-2.0 */
/* Work that a handler leaves to its task, for when the system call or the trap has ended. */
#ifndef KW_FOLLOWUP_H
#define KW_FOLLOWUP_H

#include <linux/sched.h>

struct kw_followup {
	/* Before the task is back in its program. It may sleep. */
	void (*run)(const struct kw_followup *followup);
	struct task_struct *other;	/* is held until then; or NULL */
	unsigned long arguments[3];
	bool may_wait;			/* for seconds */
};

/*
 * Queues a copy of @followup for the current task, or for its child that has not yet run. False if
 * the task is exiting, or too many wait already.
 */
bool kw_followup_add_to(struct task_struct *task, const struct kw_followup *followup);

static inline bool kw_followup_add(const struct kw_followup *followup)
{
	return kw_followup_add_to(current, followup);
}

void kw_followups_exit(void);

#endif
