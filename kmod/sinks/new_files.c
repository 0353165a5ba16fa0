// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/kref.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "core/followup.h"
#include "core/identity.h"
#include "core/listener.h"
#include "core/tasks.h"
#include "core/tracepoint.h"
#include "sinks/new_files.h"

/* A reader that is stopped or stuck holds a task up for so long, and then no others. */
#define PATIENCE (5 * HZ)
#define MAX_KNOWN 16384

struct known_file {
	struct hlist_node by_key;
	u64 key;
	u64 ticket;
	/* While it is queued. */
	struct list_head in_queue;
	struct path path;
	pid_t pid;
};

/* What the reader has to do before it may find the queue empty. */
enum { MUST_SCAN, HAS_NEWCOMERS };

struct kw_new_files {
	struct kref users;
	struct list_head node;
	u64 serial;
	pid_t reader;
	struct kw_listener listener;
	bool is_following, is_stuck;
	unsigned long missed;
	pid_t next_to_scan;	/* or 0 */
	wait_queue_head_t changed;
	unsigned long chores;
	atomic64_t nr_unheld;

	/* Guards the rest. Taken inside an mm's lock. */
	struct mutex lock;
	const struct kw_tasks *tasks;
	bool is_stopped, is_stalled;
	u64 last_ticket, released;
	unsigned int nr_known;
	struct list_head queue;
	DECLARE_HASHTABLE(known, 10);
};

/* A follow-up may outlive its queue, so it has only a serial number to look for here. */
static LIST_HEAD(queues);
static DEFINE_MUTEX(queues_lock);

static struct kw_new_files *get_queue(u64 serial)
{
	struct kw_new_files *files, *found = NULL;

	mutex_lock(&queues_lock);
	list_for_each_entry(files, &queues, node)
		if (files->serial == serial)
			found = files;
	if (found)
		kref_get(&found->users);
	mutex_unlock(&queues_lock);
	return found;
}

static void free_queue(struct kref *users)
{
	kvfree(container_of(users, struct kw_new_files, users));
}

static bool follows(const struct kw_tasks *tasks, struct task_struct *task)
{
	return kw_tasks_may_trace(tasks, task) && kw_tasks_cgroup_has(tasks, task);
}

static bool is_private_code(const struct vm_area_struct *vma)
{
	return (vma->vm_flags & (VM_EXEC | VM_MAYSHARE)) == VM_EXEC && vma->vm_file &&
	       S_ISREG(file_inode(vma->vm_file)->i_mode);
}

/* The task runs on, and its files are found by a scan of all. */
static void give_up(struct kw_new_files *files)
{
	atomic64_inc(&files->nr_unheld);
	set_bit(MUST_SCAN, &files->chores);
}

/* A file that is forgotten is only told again. */
static void forget_taken(struct kw_new_files *files)
{
	struct known_file *known;
	struct hlist_node *next;
	int bucket;

	hash_for_each_safe(files->known, bucket, next, known, by_key) {
		if (!list_empty(&known->in_queue))
			continue;
		hash_del(&known->by_key);
		kfree(known);
		files->nr_known--;
	}
}

/* Returns the file's ticket, or 0 if there is no room for it. */
static u64 add_file(struct kw_new_files *files, struct task_struct *task, struct file *file)
{
	u64 key = kw_mapping_identity(file);
	struct known_file *known;

	hash_for_each_possible(files->known, known, by_key, key)
		if (known->key == key)
			return known->ticket;
	if (files->nr_known == MAX_KNOWN && list_empty(&files->queue))
		forget_taken(files);
	known = files->nr_known < MAX_KNOWN ? kzalloc(sizeof(*known), GFP_KERNEL) : NULL;
	if (!known) {
		/* A scan that asked for another could go on for ever. */
		if (task == current)
			give_up(files);
		return 0;
	}
	known->key = key;
	known->ticket = ++files->last_ticket;
	known->path = *kw_file_user_path(file);
	known->pid = __task_pid_nr_ns(task, PIDTYPE_TGID, files->tasks->ns);
	path_get(&known->path);
	hash_add(files->known, &known->by_key, key);
	list_add_tail(&known->in_queue, &files->queue);
	files->nr_known++;
	return known->ticket;
}

/* Queues the code that starts before @end and ends after @start. Returns the latest ticket. */
static u64 add_files(struct kw_new_files *files, struct task_struct *task, struct mm_struct *mm,
		     unsigned long start, unsigned long end)
{
	VMA_ITERATOR(iterator, mm, start);
	struct vm_area_struct *vma;
	u64 ticket = 0;

	if (mmap_read_lock_killable(mm))
		return 0;
	mutex_lock(&files->lock);
	for_each_vma_range(iterator, vma, end)
		if (!files->is_stopped && is_private_code(vma))
			ticket = max(ticket, add_file(files, task, vma->vm_file));
	mutex_unlock(&files->lock);
	mmap_read_unlock(mm);
	return ticket;
}

static bool is_released(const struct kw_new_files *files, u64 ticket)
{
	return READ_ONCE(files->released) >= ticket || READ_ONCE(files->is_stopped);
}

static void await_reader(struct kw_new_files *files, u64 ticket)
{
	if (is_released(files, ticket))
		return;
	wake_up_all(&files->changed);
	if (current->tgid == files->reader)
		return;
	if (!READ_ONCE(files->is_stalled) &&
	    wait_event_killable_timeout(files->changed, is_released(files, ticket), PATIENCE))
		return;
	WRITE_ONCE(files->is_stalled, true);
	atomic64_inc(&files->nr_unheld);
}

static void after_mapping(const struct kw_followup *followup)
{
	struct kw_new_files *files = get_queue(followup->arguments[0]);

	if (!files)
		return;
	await_reader(files, add_files(files, current, current->mm, followup->arguments[1],
				      followup->arguments[2]));
	kref_put(&files->users, free_queue);
}

/* perf_event_mmap(vma), which mmap() and mprotect() call. */
static int on_mapping(struct kprobe *kp, struct pt_regs *regs)
{
	struct kw_new_files *files = container_of(kp, struct kw_new_files, listener.kp);
	struct vm_area_struct *vma = (void *)*kw_arch_argument(regs, 0);
	const struct kw_followup followup = {
		.run = after_mapping, .arguments = { files->serial, vma->vm_start, vma->vm_end },
		.may_wait = true,
	};

	if (!READ_ONCE(files->is_stuck) && is_private_code(vma) && vma->vm_mm == current->mm &&
	    follows(files->tasks, current) && !kw_followup_add(&followup))
		give_up(files);
	return 0;
}

static void after_entering(const struct kw_followup *followup)
{
	struct kw_new_files *files = get_queue(followup->arguments[0]);
	u64 ticket;

	if (!files)
		return;
	mutex_lock(&files->lock);
	set_bit(MUST_SCAN, &files->chores);
	set_bit(HAS_NEWCOMERS, &files->chores);
	ticket = ++files->last_ticket;
	mutex_unlock(&files->lock);
	await_reader(files, ticket);
	kref_put(&files->users, free_queue);
}

static void hold_for_newcomer(struct kw_new_files *files, struct task_struct *task)
{
	const struct kw_followup followup = {
		.run = after_entering, .arguments = { files->serial }, .may_wait = true
	};

	if (kw_followup_add_to(task, &followup))
		return;
	set_bit(HAS_NEWCOMERS, &files->chores);
	give_up(files);
}

/* It is the writer to cgroup.procs that waits: the move counts from when that write returns. */
static void on_move(void *data, struct cgroup *cgroup, const char *path, struct task_struct *task,
		    bool is_whole_process)
{
	struct kw_new_files *files = data;

	if (follows(files->tasks, task))
		hold_for_newcomer(files, current);
}

/* clone3() can start a child in another cgroup than its parent's. */
static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct kw_new_files *files = data;

	if (follows(files->tasks, child) && !kw_tasks_cgroup_has(files->tasks, parent))
		hold_for_newcomer(files, child);
}

static const struct kw_event events[] = {
	{ "cgroup_attach_task", on_move },
	{ "sched_process_fork", on_fork },
	{}
};

static void scan_next(struct kw_new_files *files)
{
	struct task_struct *task = kw_next_process(&files->next_to_scan);
	struct mm_struct *mm = task && follows(files->tasks, task) ? get_task_mm(task) : NULL;

	if (mm) {
		add_files(files, task, mm, 0, ULONG_MAX);
		mmput(mm);
	}
	if (task)
		put_task_struct(task);
	cond_resched();
}

static bool take_queued(struct kw_new_files *files, struct kw_new_file *taken)
{
	struct known_file *known;

	mutex_lock(&files->lock);
	WRITE_ONCE(files->is_stalled, false);
	known = list_first_entry_or_null(&files->queue, struct known_file, in_queue);
	if (known) {
		list_del_init(&known->in_queue);
		taken->path = known->path;
		taken->pid = known->pid;
	}
	mutex_unlock(&files->lock);
	return known;
}

void kw_new_files_take(struct kw_new_files *files, struct kw_new_file *taken)
{
	unsigned long missed = READ_ONCE(files->listener.kp.nmissed);

	if (missed != files->missed)
		give_up(files);
	files->missed = missed;
	*taken = (struct kw_new_file) { .nr_unheld = atomic64_read(&files->nr_unheld) };
	if (!files->next_to_scan)
		files->next_to_scan = test_and_clear_bit(MUST_SCAN, &files->chores);
	while (!take_queued(files, taken) && files->next_to_scan)
		scan_next(files);
	if (taken->path.dentry)
		return;
	mutex_lock(&files->lock);
	/* What has come meanwhile keeps the poll ready, and its tasks waiting. */
	if (list_empty(&files->queue) && !test_bit(MUST_SCAN, &files->chores)) {
		taken->ticket = files->last_ticket;
		taken->has_newcomers = test_and_clear_bit(HAS_NEWCOMERS, &files->chores);
	}
	mutex_unlock(&files->lock);
}

void kw_new_files_release(struct kw_new_files *files, const struct kw_new_file *empty)
{
	if (empty->ticket <= files->released)
		return;
	WRITE_ONCE(files->released, empty->ticket);
	wake_up_all(&files->changed);
}

__poll_t kw_new_files_poll(struct kw_new_files *files, struct file *file, poll_table *table)
{
	poll_wait(file, &files->changed, table);
	return is_released(files, READ_ONCE(files->last_ticket)) ? 0 : EPOLLPRI;
}

struct kw_new_files *kw_new_files_new(struct kw_tasks *tasks)
{
	struct kw_new_files *files = kvzalloc(sizeof(*files), GFP_KERNEL_ACCOUNT);
	int err;

	if (!files)
		return ERR_PTR(-ENOMEM);
	kref_init(&files->users);
	mutex_init(&files->lock);
	init_waitqueue_head(&files->changed);
	INIT_LIST_HEAD(&files->queue);
	files->tasks = tasks;
	files->serial = tasks->serial;
	files->reader = current->tgid;
	files->chores = BIT(MUST_SCAN);
	mutex_lock(&queues_lock);
	list_add(&files->node, &queues);
	mutex_unlock(&queues_lock);

	err = tasks->cgroup ? kw_events_attach(events, files) : 0;
	files->is_following = !err && tasks->cgroup;
	err = err ?: kw_listener_start(&files->listener, "perf_event_mmap", on_mapping);
	if (err) {
		kw_new_files_free(files);
		return ERR_PTR(err);
	}
	kw_tasks_confine(tasks);
	return files;
}

void kw_new_files_stop(struct kw_new_files *files)
{
	struct kw_new_file taken;

	if (!files || files->is_stopped)
		return;
	if (files->is_following)
		kw_events_detach(events, files);
	if (!kw_listeners_stop(&files->listener, 1)) {
		WRITE_ONCE(files->is_stuck, true);
		synchronize_rcu();
	}
	mutex_lock(&queues_lock);
	list_del(&files->node);
	mutex_unlock(&queues_lock);
	mutex_lock(&files->lock);
	WRITE_ONCE(files->is_stopped, true);
	mutex_unlock(&files->lock);
	wake_up_all(&files->changed);
	while (take_queued(files, &taken))
		path_put(&taken.path);
	forget_taken(files);
}

void kw_new_files_free(struct kw_new_files *files)
{
	kw_new_files_stop(files);
	if (files && !files->is_stuck)
		kref_put(&files->users, free_queue);
}
