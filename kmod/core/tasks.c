// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/cgroup.h>
#include <linux/slab.h>
#include <linux/threads.h>

#include "core/tasks.h"
#include "core/tracepoint.h"

#define BITMAP_LONGS BITS_TO_LONGS(PID_MAX_LIMIT)

/* The two bitmaps are one allocation; the callbacks get its start. */
static unsigned long *awaiting_exec(unsigned long *selected)
{
	return selected + BITMAP_LONGS;
}

static void inherit(unsigned long *bitmap, struct task_struct *parent, struct task_struct *child)
{
	assign_bit(child->tgid, bitmap, test_bit(parent->tgid, bitmap));
}

static void on_fork(void *selected, struct task_struct *parent, struct task_struct *child)
{
	if (child->tgid == parent->tgid)
		return;
	inherit(selected, parent, child);
	inherit(awaiting_exec(selected), parent, child);
}

static void on_exec(void *selected, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *program)
{
	/* The waiting bit stays, so that kw_tasks_may_trace() never finds both clear. */
	if (test_bit(task->tgid, awaiting_exec(selected)))
		set_bit(task->tgid, selected);
}

static const struct kw_event events[] = {
	{ "sched_process_fork", on_fork },
	{ "sched_process_exec", on_exec },
	{}
};

/* Returns empty bitmaps that follow fork and exec, or an ERR_PTR. */
static unsigned long *start_following(void)
{
	unsigned long *selected = kvcalloc(2 * BITMAP_LONGS, sizeof(long), GFP_KERNEL_ACCOUNT);
	int err = selected ? kw_events_attach(events, selected) : -ENOMEM;

	if (!err)
		return selected;
	kvfree(selected);
	return ERR_PTR(err);
}

bool kw_mark_process(unsigned long *bitmap, pid_t pid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task)
		set_bit(task->tgid, bitmap);
	rcu_read_unlock();
	return task;
}

int kw_tasks_select(struct kw_tasks *tasks, pid_t pid, bool from_exec, struct kw_refusal *why)
{
	unsigned long *selected = tasks->bitmaps ?: start_following();

	if (IS_ERR(selected))
		return kw_pass_on(why, PTR_ERR(selected));
	tasks->bitmaps = selected;
	if (!kw_mark_process(from_exec ? awaiting_exec(selected) : selected, pid))
		return kw_refuse(why, -ESRCH, KWITNESS_REASON_NO_TASK);
	/* Handlers must see the bitmap cleared and marked. */
	smp_store_release(&tasks->selected, selected);
	return 0;
}

#ifdef CONFIG_CGROUPS

static int set_cgroup(struct kw_tasks *tasks, int descriptor)
{
	struct cgroup *cgroup = descriptor < 0 ? NULL : cgroup_get_from_fd(descriptor);

	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	if (tasks->cgroup)
		cgroup_put(tasks->cgroup);
	tasks->cgroup = cgroup;
	return 0;
}

/* A threaded cgroup may have only some threads of a process. */
void kw_tasks_confine(struct kw_tasks *tasks)
{
	WRITE_ONCE(tasks->is_confined, tasks->cgroup && tasks->cgroup->dom_cgrp == tasks->cgroup);
}

#else

static int set_cgroup(struct kw_tasks *tasks, int descriptor)
{
	return -EBADF;
}

void kw_tasks_confine(struct kw_tasks *tasks)
{
}

#endif

bool kw_tasks_cgroup_has(const struct kw_tasks *tasks, struct task_struct *task)
{
	bool has;

	rcu_read_lock();
	has = !tasks->cgroup || task_under_cgroup_hierarchy(task, tasks->cgroup);
	rcu_read_unlock();
	return has;
}

int kw_tasks_narrow(struct kw_tasks *tasks, const struct kwitness_narrow *narrow,
		    struct kw_refusal *why)
{
	u32 flags = narrow->request.flags;

	if (flags & KWITNESS_NARROW_CGROUP &&
	    (narrow->cgroup < 0 || set_cgroup(tasks, narrow->cgroup)))
		return kw_refuse_at(why, -EBADF, KWITNESS_REASON_FIELD,
				    offsetof(struct kwitness_narrow, cgroup));
	if (flags & KWITNESS_NARROW_COMM)
		strscpy_pad(tasks->comm, narrow->comm, sizeof(tasks->comm));
	tasks->narrowing |= flags;
	return 0;
}

void kw_tasks_keep_only(struct kw_tasks *tasks, const unsigned long *kept)
{
	unsigned int process;

	if (!tasks->bitmaps)
		return;
	if (!kept)
		WRITE_ONCE(tasks->selected, NULL);
	for_each_set_bit(process, tasks->bitmaps, PID_MAX_LIMIT)
		if (!kept || !test_bit(process, kept))
			clear_bit(process, tasks->bitmaps);
}

bool kw_tasks_has(const struct kw_tasks *tasks, struct task_struct *task)
{
	return kw_tasks_has_selected(tasks, task->tgid) &&
	       (!tasks->skipped || task_tgid(task) != tasks->skipped) &&
	       (!(tasks->narrowing & KWITNESS_NARROW_COMM) ||
		!memcmp(task->comm, tasks->comm, sizeof(tasks->comm))) &&
	       kw_tasks_cgroup_has(tasks, task);
}

bool kw_tasks_may_trace(const struct kw_tasks *tasks, struct task_struct *task)
{
	unsigned long *selected = READ_ONCE(tasks->selected);

	if (task_tgid(task) == tasks->skipped)
		return false;
	/* A program is mapped before its exec is announced, and a child before its fork. */
	return !selected || READ_ONCE(task->__state) == TASK_NEW ||
	       test_bit(task->tgid, awaiting_exec(selected)) || test_bit(task->tgid, selected);
}

/* The leader of a process may have ended before its other threads. */
struct task_struct *kw_next_process(pid_t *next)
{
	struct task_struct *found = NULL, *leader, *thread;
	struct pid *pid;

	rcu_read_lock();
	pid = find_ge_pid(*next, &init_pid_ns);
	*next = pid ? pid_nr(pid) + 1 : 0;
	leader = pid_task(pid, PIDTYPE_TGID);
	if (leader && !(leader->flags & PF_KTHREAD)) {
		for_each_thread(leader, thread) {
			if (READ_ONCE(thread->mm)) {
				found = get_task_struct(thread);
				break;
			}
		}
	}
	rcu_read_unlock();
	return found;
}

struct task_struct *kw_owner_of(struct mm_struct *mm)
{
#ifdef CONFIG_MEMCG
	return rcu_dereference(mm->owner);
#else
	struct task_struct *process, *task;

	for_each_process_thread(process, task)
		if (READ_ONCE(task->mm) == mm && !(task->flags & PF_KTHREAD))
			return task;
	return NULL;
#endif
}

static bool may_alter(const struct kw_tasks *tasks, struct task_struct *task)
{
	return kw_tasks_may_trace(tasks, task) &&
	       (!READ_ONCE(tasks->is_confined) || kw_tasks_cgroup_has(tasks, task));
}

static bool may_alter_owner(const struct kw_tasks *tasks, struct mm_struct *mm)
{
	struct task_struct *owner;
	bool may;

	rcu_read_lock();
	owner = kw_owner_of(mm);
	may = !owner || may_alter(tasks, owner);
	rcu_read_unlock();
	return may;
}

bool kw_tasks_may_use(const struct kw_tasks *tasks, struct mm_struct *mm)
{
	return tasks &&
	       ((mm == current->mm && may_alter(tasks, current)) || may_alter_owner(tasks, mm));
}

void kw_tasks_init(struct kw_tasks *tasks)
{
	static atomic64_t last_serial;

	*tasks = (struct kw_tasks) {
		.ns = get_pid_ns(task_active_pid_ns(current)),
		.serial = atomic64_inc_return(&last_serial),
	};
}

void kw_tasks_skip_current(struct kw_tasks *tasks)
{
	tasks->skipped = get_pid(task_tgid(current));
	tasks->skipped_id = current->tgid;
}

void kw_tasks_destroy(struct kw_tasks *tasks)
{
	if (tasks->bitmaps)
		kw_events_detach(events, tasks->bitmaps);
	kvfree(tasks->bitmaps);
	set_cgroup(tasks, -1);
	put_pid(tasks->skipped);
	put_pid_ns(tasks->ns);
}
