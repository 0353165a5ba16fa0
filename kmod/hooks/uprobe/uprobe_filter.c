// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>

#include "core/tasks.h"
#include "hooks/uprobe/uprobe_filter.h"

void kw_uprobe_filter_get(struct kw_uprobe_filter *filter, bool is_private)
{
	*filter = (struct kw_uprobe_filter) {
		.cred = get_current_cred(),
		.ns = get_pid_ns(task_active_pid_ns(current)),
		.process = is_private ? get_pid(task_tgid(current)) : NULL,
		.exec_id = current->self_exec_id,
	};
}

void kw_uprobe_filter_put(struct kw_uprobe_filter *filter)
{
	put_pid(filter->process);
	put_pid_ns(filter->ns);
	put_cred(filter->cred);
}

static bool has_same_rights(const struct cred *a, const struct cred *b)
{
	return uid_eq(a->uid, b->uid) && uid_eq(a->euid, b->euid) && uid_eq(a->suid, b->suid) &&
	       gid_eq(a->gid, b->gid) && gid_eq(a->egid, b->egid) && gid_eq(a->sgid, b->sgid) &&
	       a->user_ns == b->user_ns && cap_issubset(a->cap_permitted, b->cap_permitted) &&
	       cap_issubset(b->cap_permitted, a->cap_permitted);
}

bool kw_uprobe_filter_match(const struct kw_uprobe_filter *filter, struct task_struct *task)
{
	bool has;

	if (filter->process)
		return task_tgid(task) == filter->process &&
		       READ_ONCE(task->self_exec_id) == filter->exec_id;
	rcu_read_lock();
	has = task_active_pid_ns(task) == filter->ns &&
	      has_same_rights(__task_cred(task), filter->cred);
	rcu_read_unlock();
	return has;
}

bool kw_uprobe_filter_match_mm(const struct kw_uprobe_filter *filter, struct mm_struct *mm)
{
	struct task_struct *task;
	bool has;

	rcu_read_lock();
	task = mm == current->mm ? current : kw_owner_of(mm);
	has = task && kw_uprobe_filter_match(filter, task);
	rcu_read_unlock();
	return has;
}
