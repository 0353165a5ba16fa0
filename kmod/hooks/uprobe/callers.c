// SPDX-License-Identifier: GPL-2.0
#include <linux/completion.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "arch/memory.h"
#include "arch/user.h"
#include "core/limits.h"
#include "hooks/uprobe/callers.h"
#include "hooks/uprobe/uprobe_filter.h"

/* Registering can itself wait for handlers, so this is what ends such a deadlock. */
#define PATIENCE (5 * HZ)

/* A process tries any breakpoint at the address, then one set for its peers, then its own. */
enum reach { ANYONES, ITS_PEERS, ITS_OWN };

struct caller {
	struct hlist_node node;
	struct file *file;
	u64 offset;			/* of the return address */
	unsigned int filler;		/* from there to the breakpoint */
	struct kw_callers *callers;
	struct kw_uprobe_filter filter;
	struct kw_breakpoint breakpoint;
	/* A handler holds locks that registering takes, so a worker does that. */
	struct work_struct work;
	struct completion settled;
	bool is_overdue;
};

static void on_breakpoint(struct kw_breakpoint *breakpoint, struct pt_regs *regs)
{
	struct caller *caller = container_of(breakpoint, struct caller, breakpoint);

	caller->callers->on_arrival(caller->callers, regs,
				    instruction_pointer(regs) - caller->filler);
}

static void on_leave(struct kw_breakpoint *breakpoint, pid_t process, u32 reason)
{
	struct kw_callers *callers = container_of(breakpoint, struct caller, breakpoint)->callers;

	callers->on_leave(callers, process);
}

static void set_breakpoint(struct work_struct *work)
{
	struct caller *caller = container_of(work, struct caller, work);

	kw_breakpoint_set(&caller->breakpoint);
	complete_all(&caller->settled);
}

/* What looks like a return address may be data, or a signal's way back, which unwinders read. */
static bool find_instruction(struct caller *caller)
{
	struct kw_breakpoint *breakpoint = &caller->breakpoint;
	struct kw_code code;
	int tries;

	if (kw_breakpoint_aim(breakpoint, caller->file, caller->offset, &code) ||
	    !IS_ALIGNED(caller->offset, UPROBE_SWBP_INSN_SIZE) || !kw_arch_code_follows_call(&code))
		return false;
	for (tries = 0; tries < 8 && kw_arch_code_filler(&code); tries++) {
		caller->filler += kw_arch_code_filler(&code);
		if (kw_breakpoint_aim(breakpoint, caller->file, caller->offset + caller->filler,
				      &code))
			return false;
	}
	return kw_arch_code_probeable(&code) && !kw_arch_code_breaks_shadow_stack(&code);
}

static bool has_reach(const struct caller *caller, enum reach reach)
{
	return reach == ANYONES || ((reach == ITS_OWN) == !!caller->filter.process &&
				    kw_uprobe_filter_match(&caller->filter, current));
}

static struct caller *find(struct kw_callers *callers, const struct file *file, u64 offset,
			   enum reach reach)
{
	struct caller *caller;

	hash_for_each_possible_rcu(callers->table, caller, node, offset, true)
		if (caller->offset == offset && file_inode(caller->file) == file_inode(file) &&
		    !kw_breakpoint_is_stale(&caller->breakpoint) && has_reach(caller, reach))
			return caller;
	return NULL;
}

static struct caller *add(struct kw_callers *callers, struct file *file, u64 offset,
			  enum reach reach, const struct kw_charge *charge)
{
	struct caller *caller =
		kw_charge_alloc(charge, sizeof(*caller), KW_GFP_IN_HANDLER | __GFP_ZERO);
	struct caller *earlier;
	bool is_probeable, is_added;

	if (!caller)
		return NULL;
	caller->file = file;
	caller->offset = offset;
	caller->callers = callers;
	caller->breakpoint.tasks = callers->tasks;
	caller->breakpoint.filter = &caller->filter;
	caller->breakpoint.handler = on_breakpoint;
	caller->breakpoint.on_leave = on_leave;
	INIT_WORK(&caller->work, set_breakpoint);
	init_completion(&caller->settled);
	is_probeable = find_instruction(caller);

	mutex_lock(&callers->lock);
	earlier = find(callers, file, offset, reach);
	is_added = !earlier && callers->count < KW_MAX_CALLERS;
	if (is_added) {
		get_file(file);
		kw_uprobe_filter_get(&caller->filter, reach == ITS_OWN);
		WRITE_ONCE(callers->count, callers->count + 1);
		hash_add_rcu(callers->table, &caller->node, offset);
		if (is_probeable)
			queue_work(system_long_wq, &caller->work);
		else
			complete_all(&caller->settled);
	}
	mutex_unlock(&callers->lock);
	if (is_added)
		return caller;
	kfree(caller);
	return earlier;
}

/*
 * Under the mm's lock: the file that is mapped at @address, or NULL. The kernel writes no
 * breakpoint into a shared or writable mapping, and does not say so.
 */
static struct file *file_at(unsigned long address, u64 *offset)
{
	const unsigned long looked_at = VM_EXEC | VM_WRITE | VM_MAYSHARE | VM_HUGETLB;
	struct vm_area_struct *vma = vma_lookup(current->mm, address);

	if (!vma || (vma->vm_flags & looked_at) != VM_EXEC)
		return NULL;
	*offset = ((u64)vma->vm_pgoff << PAGE_SHIFT) + address - vma->vm_start;
	return vma->vm_file;
}

static bool await_breakpoint(struct caller *caller)
{
	unsigned long patience = READ_ONCE(caller->is_overdue) ? 0 : PATIENCE;
	long left = wait_for_completion_killable_timeout(&caller->settled, patience);

	if (!left)
		WRITE_ONCE(caller->is_overdue, true);
	return left > 0 && caller->breakpoint.is_set;
}

static bool has_breakpoint_at(unsigned long address, bool if_unreadable)
{
	uprobe_opcode_t opcode;

	return kw_read_own_memory(&opcode, address, sizeof(opcode)) ? opcode == UPROBE_SWBP_INSN :
								      if_unreadable;
}

/* A process lacks its peers' breakpoint if it was selected, or became their peer, only later. */
static bool watch(struct kw_callers *callers, struct file *file, u64 offset, unsigned long address,
		  const struct kw_charge *charge)
{
	enum reach reach;

	for (reach = ANYONES; reach <= ITS_OWN; reach++) {
		struct caller *caller = find(callers, file, offset, reach) ?:
					add(callers, file, offset, reach, charge);

		if (!caller || !await_breakpoint(caller))
			return false;
		if (has_breakpoint_at(address + caller->filler, reach == ITS_OWN))
			return true;
	}
	return false;
}

/* The usual call finds its breakpoint in place, and writes nothing that other processes use. */
static bool is_watched_already(struct kw_callers *callers, struct file *file, u64 offset,
			       unsigned long address)
{
	struct caller *caller = find(callers, file, offset, ANYONES);
	uprobe_opcode_t opcode;

	return caller && kw_breakpoint_is_set(&caller->breakpoint) &&
	       !kw_read_memory(&opcode, address + caller->filler, sizeof(opcode),
			       KWITNESS_OP_F_USER) && opcode == UPROBE_SWBP_INSN;
}

bool kw_callers_watch(struct kw_callers *callers, unsigned long address,
		      const struct kw_charge *charge)
{
	struct file *file;
	bool is_watched;
	u64 offset;

	if (mmap_read_lock_killable(current->mm))
		return false;
	file = file_at(address, &offset);
	is_watched = file && is_watched_already(callers, file, offset, address);
	file = file && !is_watched ? get_file(file) : NULL;
	mmap_read_unlock(current->mm);
	if (file) {
		is_watched = watch(callers, file, offset, address, charge);
		fput(file);
	}
	return is_watched;
}

/* Without the lock: a handler may wait for it, while it holds what registering takes. */
int kw_callers_apply(struct kw_callers *callers)
{
	struct caller *caller;
	int bucket, err = 0;

	for (bucket = 0; bucket < HASH_SIZE(callers->table); bucket++)
		hlist_for_each_entry_rcu(caller, &callers->table[bucket], node, true)
			if (completion_done(&caller->settled))
				err = kw_breakpoint_apply(&caller->breakpoint) ?: err;
	return err;
}

/* The kernel does not export the address; it is the start of the mapping called [uprobes]. */
bool kw_is_return_trampoline(unsigned long address)
{
	const unsigned long flags = VM_EXEC | VM_DONTCOPY | VM_IO;
	struct vm_area_struct *vma;
	bool found;

	if (offset_in_page(address) || mmap_read_lock_killable(current->mm))
		return false;
	vma = vma_lookup(current->mm, address);
	found = vma && !vma->vm_file && vma->vm_start == address &&
		(vma->vm_flags & flags) == flags;
	mmap_read_unlock(current->mm);
	return found;
}

void kw_callers_destroy(struct kw_callers *callers)
{
	struct hlist_node *next;
	struct caller *caller;
	int bucket;

	hash_for_each(callers->table, bucket, caller, node) {
		flush_work(&caller->work);
		kw_breakpoint_clear(&caller->breakpoint);
	}
	if (callers->count)
		kw_uprobe_sync();
	hash_for_each_safe(callers->table, bucket, next, caller, node) {
		kw_uprobe_filter_put(&caller->filter);
		fput(caller->file);
		kfree(caller);
	}
	mutex_destroy(&callers->lock);
}
