// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/slab.h>

#include "core/identity.h"
#include "core/tasks.h"
#include "hooks/uprobe/breakpoint.h"
#include "hooks/uprobe/debuggers.h"
#include "hooks/uprobe/errand.h"
#include "hooks/uprobe/uprobe_filter.h"

/* Those of all sessions that are set, or are being set. */
static DEFINE_HASHTABLE(places, 12);
static DEFINE_MUTEX(places_lock);

static struct kw_breakpoint *breakpoint_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct kw_breakpoint, uprobe.consumer);
}

static __always_inline bool is_stale(const struct kw_breakpoint *breakpoint)
{
	const struct inode *inode = breakpoint->uprobe.inode;
	struct timespec64 modified = kw_inode_mtime(inode);

	return !timespec64_equal(&modified, &breakpoint->modified) ||
	       i_size_read(inode) != breakpoint->size;
}

bool kw_breakpoint_is_stale(const struct kw_breakpoint *breakpoint)
{
	return is_stale(breakpoint);
}

static bool belongs_in(struct kw_breakpoint *breakpoint, struct mm_struct *mm)
{
	pid_t debugged;

	/* While a semaphore is lowered no breakpoint is written, as a failure would end the round. */
	if (breakpoint->semaphore.is_set_by_module && READ_ONCE(breakpoint->registrar) == current &&
	    !kw_semaphore_update(breakpoint, mm))
		return false;
	if (!kw_tasks_may_use(breakpoint->tasks, mm) || kw_breakpoint_is_stale(breakpoint) ||
	    (breakpoint->filter && !kw_uprobe_filter_match_mm(breakpoint->filter, mm)))
		return false;
	debugged = kw_debugged_process(mm);
	if (debugged)
		breakpoint->on_leave(breakpoint, debugged, KWITNESS_STATE_DEBUGGED);
	return !debugged;
}

static bool wants(KW_UPROBE_FILTER_ARGS)
{
	struct kw_breakpoint *breakpoint = breakpoint_of(consumer);

	return mm == READ_ONCE(breakpoint->trial_mm) || belongs_in(breakpoint, mm);
}

/* Other tasks get here too: through a fork, or because another tracer wants the address. */
static int on_trap(KW_UPROBE_HANDLER_ARGS)
{
	struct kw_breakpoint *breakpoint = breakpoint_of(consumer);
	bool is_selected = breakpoint->tasks && kw_tasks_has_process(breakpoint->tasks, false);

	if (is_selected && !is_stale(breakpoint)) {
		breakpoint->handler(breakpoint, regs);
		/* A registration that fails half-way removes the uprobe, and closes no bypass. */
		if (kw_breakpoint_is_set(breakpoint))
			kw_bypass_take(&breakpoint->bypass, &breakpoint->uprobe, regs);
	}
	kw_arch_uprobe_hit(&breakpoint->instruction);
	return is_selected || kw_tasks_may_use(breakpoint->tasks, current->mm) ?
		0 : UPROBE_HANDLER_REMOVE;
}

int kw_breakpoint_aim(struct kw_breakpoint *breakpoint, struct file *file, u64 offset,
		      struct kw_code *code)
{
	struct inode *inode = kw_mapped_inode(file);
	size_t missing = offset < KW_CODE_BEFORE ? KW_CODE_BEFORE - offset : 0;
	loff_t position = offset + missing - KW_CODE_BEFORE;
	ssize_t got;

	breakpoint->file = file;
	breakpoint->uprobe = (struct kw_uprobe) {
		.consumer = { .handler = on_trap, .filter = wants },
		.inode = inode,
		.offset = offset,
	};
	breakpoint->modified = kw_inode_mtime(inode);
	breakpoint->size = i_size_read(inode);
	if (offset >= breakpoint->size)
		return -ERANGE;
	memset(code, 0, sizeof(*code));
	got = kernel_read(file, (void *)code + missing, sizeof(*code) - missing, &position);
	memcpy(&breakpoint->instruction, code->at, sizeof(breakpoint->instruction));
	kw_bypass_plan(&breakpoint->bypass, code, breakpoint->may_be_entry);
	return min_t(ssize_t, got, 0);
}

static u64 key_of(const struct kw_breakpoint *breakpoint)
{
	return (unsigned long)breakpoint->uprobe.inode + breakpoint->uprobe.offset;
}

static bool is_same_place(const struct kw_breakpoint *a, const struct kw_breakpoint *b)
{
	return a->uprobe.inode == b->uprobe.inode && a->uprobe.offset == b->uprobe.offset;
}

/*
 * The kernel keeps one copy of the instruction at a place, even if the file is rewritten. It keeps
 * one counter too, so the first breakpoint there decides that for the others.
 */
static int claim_place(struct kw_breakpoint *breakpoint)
{
	struct kw_semaphore *semaphore = &breakpoint->semaphore;
	u64 key = key_of(breakpoint);
	struct kw_breakpoint *other;
	int err = 0;

	breakpoint->counter = semaphore->is_set_by_module ? 0 : semaphore->offset;
	mutex_lock(&places_lock);
	hash_for_each_possible(places, other, by_place, key) {
		if (!is_same_place(other, breakpoint))
			continue;
		breakpoint->counter = other->counter;
		if (memcmp(&other->instruction, &breakpoint->instruction,
			   sizeof(other->instruction)))
			err = -ESTALE;
	}
	if (!err)
		hash_add(places, &breakpoint->by_place, key);
	mutex_unlock(&places_lock);
	semaphore->is_set_by_module = semaphore->offset && semaphore->offset != breakpoint->counter;
	return err;
}

static void release_place(struct kw_breakpoint *breakpoint)
{
	mutex_lock(&places_lock);
	hash_del(&breakpoint->by_place);
	mutex_unlock(&places_lock);
}

static int register_one(struct kw_breakpoint *breakpoint, struct kw_uprobe *uprobe)
{
	int err;

	WRITE_ONCE(breakpoint->registrar, current);
	err = kw_uprobe_register(uprobe, breakpoint->counter);
	WRITE_ONCE(breakpoint->registrar, NULL);
	return err;
}

static bool spare_wants(KW_UPROBE_FILTER_ARGS)
{
	return belongs_in(container_of(consumer, struct kw_breakpoint, spare.consumer), mm);
}

static int ignore_trap(KW_UPROBE_HANDLER_ARGS)
{
	return 0;
}

/* Only registering writes breakpoints, and they stay for as long as any consumer wants them. */
static int apply(void *data)
{
	struct kw_breakpoint *breakpoint = data;
	int err;

	breakpoint->spare = (struct kw_uprobe) {
		.consumer = { .handler = ignore_trap, .filter = spare_wants },
		.inode = breakpoint->uprobe.inode,
		.offset = breakpoint->uprobe.offset,
	};
	err = register_one(breakpoint, &breakpoint->spare);
	if (!err)
		kw_uprobe_unregister(&breakpoint->spare);
	cond_resched();
	return err;
}

/* Registering visits every process that maps the place, and keeps forks out meanwhile. */
static void lower_semaphore(struct kw_breakpoint *breakpoint)
{
	kw_semaphore_remove(breakpoint);
	if (!kw_breakpoint_is_stale(breakpoint))
		apply(breakpoint);
}

static int set(void *data)
{
	struct kw_breakpoint *breakpoint = data;
	int err = claim_place(breakpoint);

	if (err)
		return err;
	if (breakpoint->semaphore.is_set_by_module)
		kw_semaphore_add(breakpoint);
	err = register_one(breakpoint, &breakpoint->uprobe);
	if (err && breakpoint->semaphore.is_set_by_module) {
		lower_semaphore(breakpoint);
		kw_uprobe_sync();
	}
	if (err)
		release_place(breakpoint);
	/* Pairs with kw_breakpoint_is_set(). */
	smp_store_release(&breakpoint->is_set, !err);
	cond_resched();
	return err;
}

int kw_breakpoint_set(struct kw_breakpoint *breakpoint)
{
	return kw_in_worker(set, breakpoint);
}

int kw_breakpoint_refuse(int err, struct kw_refusal *why)
{
	switch (err) {
	case -EIO:
	case -ENODEV:
		return kw_refuse(why, -EINVAL, KWITNESS_REASON_FILE_SYSTEM);
	case -ESTALE:
		return kw_refuse(why, err, KWITNESS_REASON_FILE_REWRITTEN);
	case -ERANGE:
		return kw_refuse(why, err, KWITNESS_REASON_PAST_END);
	case -EINVAL:
	case -ENOEXEC:
	case -ENOTSUPP:
		return kw_refuse(why, -EINVAL, KWITNESS_REASON_INSTRUCTION);
	default:
		return kw_pass_on(why, err);
	}
}

int kw_breakpoint_check(struct kw_breakpoint *breakpoint, struct file *file, u64 offset,
			struct kw_refusal *why)
{
	struct kw_code code;
	int err;

	if (!IS_ALIGNED(offset, UPROBE_SWBP_INSN_SIZE))
		return kw_refuse(why, -EILSEQ, KWITNESS_REASON_MID_INSTRUCTION);
	err = kw_breakpoint_aim(breakpoint, file, offset, &code);
	if (err || !kw_arch_code_probeable(&code))
		return kw_breakpoint_refuse(err ?: -EINVAL, why);
	if (kw_arch_code_breaks_shadow_stack(&code))
		return kw_refuse(why, -EINVAL, KWITNESS_REASON_SHADOW_STACK);
	breakpoint->is_familiar = breakpoint->bypass.is_open || kw_arch_code_is_emulated(&code);
	return 0;
}

/*
 * The kernel first looks at the instruction when it writes the breakpoint, and
 * tells nobody if that fails in a later mmap(). So a trial maps it for a moment.
 */
int kw_breakpoint_try(struct kw_breakpoint *breakpoint)
{
	unsigned long mapping;
	int err;

	/*
	 * An exit closes its files after it has given up its memory. And the kernel would count a
	 * semaphore up for the trial's mapping, and never down.
	 */
	if (!current->mm || kw_semaphore_is_in_current(breakpoint))
		return kw_breakpoint_set(breakpoint);
	mapping = vm_mmap(breakpoint->file, 0, PAGE_SIZE, PROT_READ, MAP_PRIVATE,
			  breakpoint->uprobe.offset & PAGE_MASK);
	if (IS_ERR_VALUE(mapping))
		return mapping;
	breakpoint->trial_mm = current->mm;
	err = kw_breakpoint_set(breakpoint);
	WRITE_ONCE(breakpoint->trial_mm, NULL);
	vm_munmap(mapping, PAGE_SIZE);
	return err;
}

int kw_breakpoint_apply(struct kw_breakpoint *breakpoint)
{
	return breakpoint->is_set && !kw_breakpoint_is_stale(breakpoint) ?
		kw_in_worker(apply, breakpoint) : 0;
}

static int clear(void *data)
{
	struct kw_breakpoint *breakpoint = data;

	kw_bypass_close(&breakpoint->bypass);
	if (breakpoint->semaphore.is_set_by_module)
		lower_semaphore(breakpoint);
	kw_uprobe_unregister(&breakpoint->uprobe);
	release_place(breakpoint);
	WRITE_ONCE(breakpoint->is_set, false);
	cond_resched();
	return 0;
}

void kw_breakpoint_clear(struct kw_breakpoint *breakpoint)
{
	if (breakpoint->is_set)
		kw_in_worker(clear, breakpoint);
}

/* Unregistering asks all the other consumers anew, about each process. */
int kw_breakpoint_withdraw(struct kw_breakpoint *breakpoint)
{
	return kw_in_worker(apply, breakpoint);
}

static bool is_in(const struct kw_breakpoint *breakpoint, const struct kw_text *text)
{
	return breakpoint->uprobe.inode == text->inode &&
	       breakpoint->uprobe.offset - text->offset < text->end - text->start;
}

/* The lock cannot be kept while registering: a handler may wait for a worker that wants it. */
static size_t make_stand_ins(const struct kw_text *text, struct kw_breakpoint **stand_ins)
{
	struct kw_breakpoint *breakpoint;
	size_t room = 0, count = 0;
	int bucket;

	mutex_lock(&places_lock);
	hash_for_each(places, bucket, breakpoint, by_place)
		room += is_in(breakpoint, text);
	*stand_ins = kvcalloc(room, sizeof(**stand_ins), GFP_KERNEL);
	hash_for_each(places, bucket, breakpoint, by_place)
		if (*stand_ins && is_in(breakpoint, text))
			(*stand_ins)[count++] = (struct kw_breakpoint) {
				.file = get_file(breakpoint->file),
				.uprobe.inode = breakpoint->uprobe.inode,
				.uprobe.offset = breakpoint->uprobe.offset,
				.counter = breakpoint->counter,
			};
	mutex_unlock(&places_lock);
	return count;
}

static void tell_owners(const struct kw_breakpoint *stand_in, struct task_struct *task, u32 reason)
{
	struct kw_breakpoint *breakpoint;

	mutex_lock(&places_lock);
	hash_for_each_possible(places, breakpoint, by_place, key_of(stand_in)) {
		if (!is_same_place(breakpoint, stand_in) || !breakpoint->tasks)
			continue;
		if (kw_tasks_may_trace(breakpoint->tasks, task))
			breakpoint->on_leave(breakpoint, task->tgid, reason);
		/* A withdrawal has asked anew about every process. */
		if (breakpoint->filter && stand_in->spare.inode)
			breakpoint->on_leave(breakpoint, 0, reason);
	}
	mutex_unlock(&places_lock);
}

int kw_breakpoints_leave(const struct kw_text *text, struct task_struct *task, u32 reason,
			 kw_remover remove)
{
	struct kw_breakpoint *stand_ins;
	size_t i, count = make_stand_ins(text, &stand_ins);
	int err = stand_ins ? 0 : -ENOMEM;
	bool has_registered = false;

	for (i = 0; i < count; i++) {
		int outcome = remove(&stand_ins[i], text, task);

		if (outcome > 0)
			tell_owners(&stand_ins[i], task, reason);
		err = min(err, outcome);
		has_registered |= !!stand_ins[i].spare.inode;
		cond_resched();
	}
	if (has_registered)
		kw_uprobe_sync();
	for (i = 0; i < count; i++)
		fput(stand_ins[i].file);
	kvfree(stand_ins);
	return err;
}
