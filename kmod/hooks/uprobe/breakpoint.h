/* SPDX-License-Identifier: GPL-2.0 */
/* One uprobe, in the selected tasks. No return address is ever replaced. All of it sleeps. */
#ifndef KW_BREAKPOINT_H
#define KW_BREAKPOINT_H

#include "arch/user.h"
#include "compat.h"
#include "core/refusal.h"
#include "hooks/uprobe/bypass.h"
#include "hooks/uprobe/semaphore.h"

struct kw_uprobe_filter;
struct kw_tasks;

struct kw_breakpoint {
	/* The owner fills in the first five members. */
	const struct kw_tasks *tasks;		/* NULL for none */
	const struct kw_uprobe_filter *filter;	/* narrows where it is written; or NULL */
	/* In a selected task, before the instruction. It may sleep. */
	void (*handler)(struct kw_breakpoint *breakpoint, struct pt_regs *regs);
	/*
	 * It is kept out of a selected process, for a KWITNESS_STATE_* reason. With a @filter,
	 * the process 0 stands for all that the filter no longer matches. Must not sleep.
	 */
	void (*on_leave)(struct kw_breakpoint *breakpoint, pid_t process, u32 reason);
	bool may_be_entry;			/* of a function */

	struct file *file;
	struct kw_uprobe uprobe, spare;
	struct hlist_node by_place;
	struct kw_semaphore semaphore;
	/* The semaphore that the kernel counts at this place, whichever breakpoint wants it. */
	loff_t counter;
	/* While it registers, the filter is asked about each process, with its mm locked. */
	const struct task_struct *registrar;
	/* The file as it was when the place was chosen. */
	struct kw_instruction instruction;
	struct kw_bypass bypass;
	struct timespec64 modified;
	loff_t size;
	/* Gets the breakpoint whether it is selected or not, while that is being set. */
	const struct mm_struct *trial_mm;
	/* The kernel is known to accept the instruction. */
	bool is_familiar;
	bool is_set;
};

static inline bool kw_breakpoint_is_set(const struct kw_breakpoint *breakpoint)
{
	/* Pairs with the release that follows its registration. */
	return smp_load_acquire(&breakpoint->is_set);
}

/* Chooses the place, and reads the code there. The caller keeps @file until after the sync. */
int kw_breakpoint_aim(struct kw_breakpoint *breakpoint, struct file *file, u64 offset,
		      struct kw_code *code);
int kw_breakpoint_set(struct kw_breakpoint *breakpoint);

/* Aims it, or says why the place is refused. */
int kw_breakpoint_check(struct kw_breakpoint *breakpoint, struct file *file, u64 offset,
			struct kw_refusal *why);

/* Sets it, and fails if the kernel would later pass over the file or the instruction in silence. */
int kw_breakpoint_try(struct kw_breakpoint *breakpoint);

/* Gives the reason for an error from setting or trying. */
int kw_breakpoint_refuse(int err, struct kw_refusal *why);

/* Whether its file has been written to since aiming. No process gets it then. Never sleeps. */
bool kw_breakpoint_is_stale(const struct kw_breakpoint *breakpoint);

/* Writes it into running processes that were selected after it was set. A sync must follow. */
int kw_breakpoint_apply(struct kw_breakpoint *breakpoint);

/* Removes it. Its handler can run until kw_uprobe_sync(), one of which serves many removals. */
void kw_breakpoint_clear(struct kw_breakpoint *breakpoint);

/* Takes it out of all processes in which no tracer wants it. */
int kw_breakpoint_withdraw(struct kw_breakpoint *breakpoint);

/* A part of a file, as a process maps it. */
struct kw_text {
	unsigned long start, end;
	u64 offset;
	const struct inode *inode;	/* is only compared */
	bool is_executable;
};

static inline bool kw_may_have_breakpoints(const struct vm_area_struct *vma)
{
	return vma->vm_file && vma->anon_vma && vma->vm_flags & VM_MAYEXEC;
}

static inline struct kw_text kw_text_of(const struct vm_area_struct *vma, unsigned long start,
					unsigned long end)
{
	u64 offset = ((u64)vma->vm_pgoff << PAGE_SHIFT) + start - vma->vm_start;

	return (struct kw_text) {
		start, end, offset, file_inode(vma->vm_file), vma->vm_flags & VM_EXEC
	};
}

static inline unsigned long kw_text_address(const struct kw_text *text,
					    const struct kw_breakpoint *breakpoint)
{
	return text->start + breakpoint->uprobe.offset - text->offset;
}

/* Returns 1 if it took the breakpoint out of @task's process, 0 if it had no need, or an error. */
typedef int (*kw_remover)(struct kw_breakpoint *stand_in, const struct kw_text *text,
			  struct task_struct *task);

/*
 * Offers @remove a stand-in for each breakpoint in @text, of whichever session, and tells the
 * owners of those that it takes out. After an error, some may have been left in.
 */
int kw_breakpoints_leave(const struct kw_text *text, struct task_struct *task, u32 reason,
			 kw_remover remove);

#endif
