// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>

#include "core/clock.h"
#include "core/current.h"
#include "core/tasks.h"

/* A task that has been reaped, and still runs, points to a parent that may be long gone. */
static u8 read_parent(struct pid_namespace *ns, u64 *result)
{
	bool has_parent;

	/* An idle task has none, though it points to the task that made it. */
	if (!current->pid)
		return KWITNESS_STATUS_OK;
	preempt_disable_notrace();
	has_parent = pid_alive(current);
	if (has_parent)
		*result = kw_task_id(rcu_dereference_raw(current->real_parent), ns, PIDTYPE_TGID);
	preempt_enable_notrace();
	return has_parent ? KWITNESS_STATUS_OK : KWITNESS_STATUS_UNAVAILABLE;
}

u8 kw_read_current(enum kwitness_current what, struct pid_namespace *ns, u64 *result)
{
	/* These are the task's own, and not those that it borrows for a while, as in overlayfs. */
	const struct cred *cred = rcu_dereference_raw(current->real_cred);

	switch (what) {
	case KWITNESS_CURRENT_TID:
		*result = kw_current_id(ns, PIDTYPE_PID);
		break;
	case KWITNESS_CURRENT_PPID:
		return read_parent(ns, result);
	case KWITNESS_CURRENT_UID:
		*result = __kuid_val(cred->uid);
		break;
	case KWITNESS_CURRENT_GID:
		*result = __kgid_val(cred->gid);
		break;
	case KWITNESS_CURRENT_CPU:
		*result = raw_smp_processor_id();
		break;
	case KWITNESS_CURRENT_TASK:
		*result = (unsigned long)current;
		break;
	case KWITNESS_CURRENT_TIME:
		*result = kw_now();
		break;
	}
	return KWITNESS_STATUS_OK;
}
