// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "compat.h"
#include "core/listener.h"
#include "core/tasks.h"
#include "core/tracepoint.h"
#include "sinks/mappings.h"

#define QUEUE_SIZE 16384

struct change {
	struct kwitness_mapping told;
	struct path path;
	struct file *file;
};

/* The kernel has no tracepoint for mmap() or mremap(), so kprobes listen for them. */
enum { ON_MAPPING, ON_MOVE, NR_LISTENERS };

struct kw_mappings {
	const struct kw_tasks *tasks;
	struct path root;
	struct kw_listener listeners[NR_LISTENERS];
	bool is_following, is_stuck;
	/* The id of the next process whose existing mappings are to be queued, or 0. */
	pid_t next_to_scan;
	struct change last;
	unsigned long missed;

	/* Guards the rest. Never taken in an interrupt. */
	raw_spinlock_t lock;
	/* Since then every change is dropped, until the reader has been told so. */
	u64 overflow_ns;
	unsigned int head, tail;
	struct change queue[QUEUE_SIZE];
};

/* An interrupt is traced in the tracer's own process too. */
static bool follows(const struct kw_mappings *mappings, struct task_struct *task)
{
	return !READ_ONCE(mappings->tasks->selected) || kw_tasks_may_trace(mappings->tasks, task);
}

/*
 * Holding the program's own open file would keep its locks, and its leave to write.
 * A real-time kernel has no other way that is sure not to sleep, and lockdep can ask for its rules.
 */
static void hold(struct change *change)
{
	if (!change->file)
		return;
	change->path = *kw_file_user_path(change->file);
	if (IS_ENABLED(CONFIG_PREEMPT_RT) || IS_ENABLED(CONFIG_PROVE_RAW_LOCK_NESTING)) {
		get_file(change->file);
	} else {
		path_get(&change->path);
		change->file = NULL;
	}
}

static void let_go(struct change *change)
{
	if (change->file)
		fput(change->file);
	else if (change->path.dentry)
		path_put(&change->path);
}

static void add(struct kw_mappings *mappings, struct task_struct *task, struct change change)
{
	change.told.process = task->tgid;
	change.told.pid = __task_pid_nr_ns(task, PIDTYPE_TGID, mappings->tasks->ns);

	raw_spin_lock(&mappings->lock);
	change.told.time_ns = ktime_get_mono_fast_ns();
	if (mappings->head - mappings->tail < QUEUE_SIZE && !mappings->overflow_ns) {
		hold(&change);
		mappings->queue[mappings->head++ % QUEUE_SIZE] = change;
	} else if (!change.told.was_there && !mappings->overflow_ns) {
		mappings->overflow_ns = change.told.time_ns;
	}
	raw_spin_unlock(&mappings->lock);
}

/*
 * What it takes to find, and to trust, the files in which a process names its generated code, once
 * /proc has forgotten it. @task is the current one, has not run yet, or is locked.
 */
static void identify(const struct kw_mappings *mappings, struct task_struct *task,
		     struct kwitness_mapping *told)
{
	const struct fs_struct *fs = task->fs;
	const struct pid *pid;

	rcu_read_lock();
	pid = pid_alive(task) ? task_tgid(task) : NULL;
	if (pid && fs) {
		told->started_ns = READ_ONCE(task->group_leader)->start_boottime;
		told->own_pid = pid->numbers[pid->level].nr;
		told->uid = from_kuid(&init_user_ns, __task_cred(task)->fsuid);
		told->has_own_root = READ_ONCE(fs->root.mnt) != mappings->root.mnt ||
				     READ_ONCE(fs->root.dentry) != mappings->root.dentry;
	}
	rcu_read_unlock();
}

static bool is_vdso(struct vm_area_struct *vma)
{
	return vma->vm_ops && vma->vm_ops->name && !strcmp(vma->vm_ops->name(vma) ?: "", "[vdso]");
}

static struct kwitness_mapping extent_of(const struct vm_area_struct *vma, u32 image)
{
	return (struct kwitness_mapping) {
		.image = image,
		.start = vma->vm_start,
		.end = vma->vm_end,
		.offset = (u64)vma->vm_pgoff << PAGE_SHIFT,
	};
}

/* What @vma maps is at @extent. The caller holds the mm's lock. */
static void add_mapping(struct kw_mappings *mappings, struct task_struct *task,
			struct vm_area_struct *vma, struct kwitness_mapping extent)
{
	struct inode *inode = vma->vm_file ? file_inode(vma->vm_file) : NULL;
	struct change change = { .told = extent };

	if (!(vma->vm_flags & VM_EXEC))
		return;
	change.told.change = KWITNESS_MAPPING_ANONYMOUS;
	change.told.offset = 0;
	if (inode && S_ISREG(inode->i_mode)) {
		struct timespec64 modified = kw_inode_mtime(inode);

		change.file = vma->vm_file;
		change.told.change = KWITNESS_MAPPING_FILE;
		change.told.offset = extent.offset;
		change.told.device = new_encode_dev(inode->i_sb->s_dev);
		change.told.inode = inode->i_ino;
		change.told.size = i_size_read(inode);
		change.told.modified_ns = timespec64_to_ns(&modified);
	} else if (!inode && is_vdso(vma)) {
		change.told.change = KWITNESS_MAPPING_VDSO;
	}
	/* Only a scan names another task, and only a scan may sleep on the lock. */
	if (task == current) {
		identify(mappings, task, &change.told);
	} else {
		task_lock(task);
		identify(mappings, task, &change.told);
		task_unlock(task);
	}
	add(mappings, task, change);
}

static bool follows_own(const struct kw_mappings *mappings, const struct vm_area_struct *vma)
{
	return !READ_ONCE(mappings->is_stuck) && vma->vm_mm == current->mm &&
	       follows(mappings, current);
}

/* perf_event_mmap(vma) */
static int on_mapping(struct kprobe *kp, struct pt_regs *regs)
{
	struct kw_mappings *mappings =
		container_of(kp, struct kw_mappings, listeners[ON_MAPPING].kp);
	struct vm_area_struct *vma = (void *)*kw_arch_argument(regs, 0);

	if (follows_own(mappings, vma))
		add_mapping(mappings, current, vma, extent_of(vma, current->self_exec_id));
	return 0;
}

/* copy_vma(&vma, address, length, page offset), which mremap() calls. */
static int on_move(struct kprobe *kp, struct pt_regs *regs)
{
	struct kw_mappings *mappings = container_of(kp, struct kw_mappings, listeners[ON_MOVE].kp);
	struct vm_area_struct *vma = *(struct vm_area_struct **)*kw_arch_argument(regs, 0);

	if (follows_own(mappings, vma))
		add_mapping(mappings, current, vma, (struct kwitness_mapping) {
			.image = current->self_exec_id,
			.start = *kw_arch_argument(regs, 1),
			.end = *kw_arch_argument(regs, 1) + *kw_arch_argument(regs, 2),
			.offset = (u64)*kw_arch_argument(regs, 3) << PAGE_SHIFT,
		});
	return 0;
}

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct kw_mappings *mappings = data;
	struct change change = { .told = {
		.change = KWITNESS_MAPPING_FORK,
		.image = child->self_exec_id,
		.parent = parent->tgid,
	} };

	if (child->tgid == parent->tgid || !follows(mappings, parent))
		return;
	identify(mappings, child, &change.told);
	add(mappings, child, change);
}

static void on_task_exit(void *data, KW_PROCESS_EXIT_ARGS)
{
	struct kw_mappings *mappings = data;

	if (!atomic_read(&task->signal->live) && follows(mappings, task))
		add(mappings, task, (struct change) { .told = {
			.change = KWITNESS_MAPPING_EXIT,
			.image = task->self_exec_id,
		} });
}

static const struct kw_event events[] = {
	{ "sched_process_exit", on_task_exit },
	{ "sched_process_fork", on_fork },
	{}
};

static void scan_process(struct kw_mappings *mappings, struct task_struct *task)
{
	struct mm_struct *mm = follows(mappings, task) ? get_task_mm(task) : NULL;
	struct vm_area_struct *vma;
	bool is_current;

	if (!mm)
		return;
	if (!mmap_read_lock_killable(mm)) {
		VMA_ITERATOR(iterator, mm, 0);
		u32 image = READ_ONCE(task->self_exec_id);

		/* An exec changes the mm, then counts the image, and only then maps code. */
		task_lock(task);
		is_current = task->mm == mm;
		task_unlock(task);
		for_each_vma(iterator, vma) {
			struct kwitness_mapping extent = extent_of(vma, image);

			extent.was_there = true;
			if (is_current)
				add_mapping(mappings, task, vma, extent);
		}
		mmap_read_unlock(mm);
	}
	mmput(mm);
}

static bool take(struct kw_mappings *mappings, struct change *change)
{
	unsigned long missed = READ_ONCE(mappings->listeners[ON_MAPPING].kp.nmissed) +
			       READ_ONCE(mappings->listeners[ON_MOVE].kp.nmissed);

	*change = (struct change) {};
	raw_spin_lock(&mappings->lock);
	if (mappings->head != mappings->tail) {
		*change = mappings->queue[mappings->tail++ % QUEUE_SIZE];
	} else if (mappings->overflow_ns || missed != mappings->missed) {
		change->told.change = KWITNESS_MAPPING_RESET;
		change->told.time_ns = mappings->overflow_ns;
		mappings->overflow_ns = 0;
		mappings->missed = missed;
		mappings->next_to_scan = mappings->is_following;
	}
	raw_spin_unlock(&mappings->lock);
	return change->told.change;
}

void kw_mappings_next(struct kw_mappings *mappings, struct kwitness_mapping *next)
{
	struct change change;

	while (!take(mappings, &change) && mappings->next_to_scan) {
		struct task_struct *task = kw_next_process(&mappings->next_to_scan);

		if (task) {
			scan_process(mappings, task);
			put_task_struct(task);
		}
		cond_resched();
	}
	let_go(&mappings->last);
	mappings->last = change;
	change.told.request = next->request;
	if (change.told.own_pid)
		change.told.started_ns += ktime_get_real_ns() - ktime_get_boottime_ns();
	*next = change.told;
}

bool kw_mappings_last_path(struct kw_mappings *mappings, struct path *path)
{
	*path = mappings->last.path;
	if (path->dentry)
		path_get(path);
	return path->dentry;
}

struct file *kw_mappings_open(struct path *path)
{
	/* Without leave, a user's FUSE server could hold the reader up; so could a lease. */
	int err = path_permission(path, MAY_READ);
	struct file *file = err ? ERR_PTR(err) :
			    dentry_open(path, O_RDONLY | O_LARGEFILE | O_NONBLOCK, current_cred());

	path_put(path);
	return file;
}

void kw_mappings_rescan(struct kw_mappings *mappings)
{
	mappings->next_to_scan = mappings->is_following;
}

struct kw_mappings *kw_mappings_new(const struct kw_tasks *tasks)
{
	struct kw_mappings *mappings = kvzalloc(sizeof(*mappings), GFP_KERNEL_ACCOUNT);
	int err;

	if (!mappings)
		return ERR_PTR(-ENOMEM);
	mappings->tasks = tasks;
	get_fs_root(current->fs, &mappings->root);
	raw_spin_lock_init(&mappings->lock);

	err = kw_events_attach(events, mappings);
	mappings->is_following = !err;
	err = err ?:
	      kw_listener_start(&mappings->listeners[ON_MAPPING], "perf_event_mmap", on_mapping) ?:
	      kw_listener_try(&mappings->listeners[ON_MOVE], "copy_vma", on_move);
	if (err) {
		kw_mappings_free(mappings);
		return ERR_PTR(err);
	}
	kw_mappings_rescan(mappings);
	return mappings;
}

void kw_mappings_stop(struct kw_mappings *mappings)
{
	if (!mappings || !mappings->is_following)
		return;
	kw_events_detach(events, mappings);
	if (!kw_listeners_stop(mappings->listeners, NR_LISTENERS)) {
		WRITE_ONCE(mappings->is_stuck, true);
		synchronize_rcu();
	}
	mappings->is_following = false;
	mappings->next_to_scan = 0;
}

void kw_mappings_free(struct kw_mappings *mappings)
{
	struct change change;

	if (!mappings)
		return;
	kw_mappings_stop(mappings);
	while (take(mappings, &change))
		let_go(&change);
	let_go(&mappings->last);
	path_put(&mappings->root);
	if (!mappings->is_stuck)
		kvfree(mappings);
}
