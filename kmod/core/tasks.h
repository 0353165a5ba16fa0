/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks are traced, and what they are called. */
#ifndef KW_TASKS_H
#define KW_TASKS_H

#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/sched/signal.h>

#include "arch/words.h"
#include "compat.h"
#include "core/refusal.h"

struct kw_tasks {
	/*
	 * One bit per process id of the initial namespace, or NULL for all
	 * tasks. Every new process has its bit rewritten before it first runs,
	 * so nothing need be done at exit, and nothing is allocated at fork.
	 * A second bitmap follows, of the processes that an exec will select.
	 */
	unsigned long *selected;
	/* The same, kept while all tasks are traced again, since handlers may still read it. */
	unsigned long *bitmaps;
	/* A process that is never traced, or NULL. */
	struct pid *skipped;
	unsigned long skipped_id;	/* which a later process may have */
	/* The namespace whose ids go into records. */
	struct pid_namespace *ns;
	/* Which of the next two count: KWITNESS_NARROW_*. Fixed before any probe is live. */
	u32 narrowing;
	char comm[TASK_COMM_LEN];
	struct cgroup *cgroup;
	/* Only that cgroup's processes get breakpoints: the owner hears of those that enter it. */
	bool is_confined;
	/* Tells its owner from an earlier one, which may have had the same address. */
	u64 serial;
};

/* The caller serialises the calls that change @tasks. */
void kw_tasks_init(struct kw_tasks *tasks);
void kw_tasks_skip_current(struct kw_tasks *tasks);
int kw_tasks_select(struct kw_tasks *tasks, pid_t pid, bool from_exec, struct kw_refusal *why);
int kw_tasks_narrow(struct kw_tasks *tasks, const struct kwitness_narrow *narrow,
		    struct kw_refusal *why);
/* Deselects those that are not in a bitmap like @selected; with NULL, all are traced again. */
void kw_tasks_keep_only(struct kw_tasks *tasks, const unsigned long *kept);
void kw_tasks_confine(struct kw_tasks *tasks);
/* Whether @task is in the cgroup, or there is none. */
bool kw_tasks_cgroup_has(const struct kw_tasks *tasks, struct task_struct *task);
/* As kw_tasks_has_current(), for any task. Any context, under RCU. */
bool kw_tasks_has(const struct kw_tasks *tasks, struct task_struct *task);
/* Whether @task is traced, or about to be. */
bool kw_tasks_may_trace(const struct kw_tasks *tasks, struct task_struct *task);
/* Whether a task that is traced, or about to be, may run in @mm. If in doubt, true. */
bool kw_tasks_may_use(const struct kw_tasks *tasks, struct mm_struct *mm);
/* No probe may still use @tasks. */
void kw_tasks_destroy(struct kw_tasks *tasks);

/* Sets the bit of the process that has thread @pid, as the caller sees it. False if none has. */
bool kw_mark_process(unsigned long *bitmap, pid_t pid);

/* Steps *@next through the ids, to 0. Returns a process's thread that has memory, held; or NULL. */
struct task_struct *kw_next_process(pid_t *next);

/* Under RCU: a task that runs in @mm, or NULL. */
struct task_struct *kw_owner_of(struct mm_struct *mm);

static __always_inline bool kw_current_is_named(const char *comm)
{
	return kw_get_word(current->comm) == kw_get_word(comm) &&
	       kw_get_word(current->comm + sizeof(u64)) == kw_get_word(comm + sizeof(u64));
}

static __always_inline bool kw_current_is_in(struct cgroup *cgroup)
{
	bool is_in = false;

#ifdef CONFIG_CGROUPS
	preempt_disable_notrace();
	is_in = cgroup_is_descendant(rcu_dereference_raw(current->cgroups)->dfl_cgrp, cgroup);
	preempt_enable_notrace();
#endif
	return is_in;
}

/* Whether the current task has the wanted name and cgroup. It calls nothing that can be traced. */
static __always_inline bool kw_tasks_admit_current(const struct kw_tasks *tasks)
{
	return (!(tasks->narrowing & KWITNESS_NARROW_COMM) || kw_current_is_named(tasks->comm)) &&
	       (!(tasks->narrowing & KWITNESS_NARROW_CGROUP) || kw_current_is_in(tasks->cgroup));
}

static __always_inline bool kw_tasks_has_selected(const struct kw_tasks *tasks,
						  unsigned long process)
{
	/* Pairs with the release in kw_tasks_select(); the load is a dependent one. */
	const unsigned long *selected = READ_ONCE(tasks->selected);

	return !selected || test_bit(process, selected);
}

/* Whether the current process is selected. Unlike a name or a cgroup, that lasts through a call. */
static __always_inline bool kw_tasks_has_process(const struct kw_tasks *tasks, bool interrupted)
{
	/* An interrupt's calls are not the skipped process's own. */
	return kw_tasks_has_selected(tasks, current->tgid) &&
	       (!tasks->skipped || task_tgid(current) != tasks->skipped || interrupted);
}

static __always_inline bool kw_tasks_has_current(const struct kw_tasks *tasks, bool interrupted)
{
	return kw_tasks_has_process(tasks, interrupted) &&
	       (likely(!tasks->narrowing) || kw_tasks_admit_current(tasks));
}

/* Whether the current task runs a program, and is not in the middle of changing it. */
static inline bool kw_has_user_state(void)
{
	return current->mm && !(current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)) &&
	       !current->in_execve;
}

/* @type is PIDTYPE_TGID or PIDTYPE_PID. 0 if the task is not in @ns. It calls nothing. */
static __always_inline pid_t kw_task_id(const struct task_struct *task, struct pid_namespace *ns,
					enum pid_type type)
{
	const struct pid *pid;

	if (likely(ns == &init_pid_ns))
		return type == PIDTYPE_TGID ? task->tgid : task->pid;
	/* A task loses these at its very end. Any code that runs then has preemption off here. */
	pid = type == PIDTYPE_TGID ? READ_ONCE(task->signal->pids[PIDTYPE_TGID]) :
				     READ_ONCE(task->thread_pid);
	if (!pid || pid->level < ns->level || pid->numbers[ns->level].ns != ns)
		return 0;
	return pid->numbers[ns->level].nr;
}

#define kw_current_id(ns, type) kw_task_id(current, ns, type)

/* Fills TASK_COMM_LEN bytes. The kernel pads a name with NULs. */
static __always_inline void kw_current_comm(char *to)
{
	__builtin_memcpy(to, current->comm, TASK_COMM_LEN);
}

#endif
