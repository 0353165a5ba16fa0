// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#include "arch/arch.h"
#include "core/tasks.h"
#include "hooks/breakpoint.h"
#include "hooks/debuggers.h"
#include "hooks/followup.h"

/* A tracer has looked at its memory as a debugger does. That counts while the task is traced. */
struct debuggee {
	struct list_head node;
	struct task_struct *task;
	struct mm_struct *mm;
};

static LIST_HEAD(debuggees);
/* Taken inside an mm's lock. */
static DEFINE_MUTEX(debuggees_lock);

static void forget(struct debuggee *debuggee)
{
	list_del(&debuggee->node);
	put_task_struct(debuggee->task);
	mmdrop(debuggee->mm);
	kfree(debuggee);
}

void kw_debuggers_forget(void)
{
	struct debuggee *debuggee, *next;

	mutex_lock(&debuggees_lock);
	list_for_each_entry_safe(debuggee, next, &debuggees, node)
		forget(debuggee);
	mutex_unlock(&debuggees_lock);
}

static struct debuggee *find_debuggee(const struct mm_struct *mm)
{
	struct debuggee *debuggee, *next;

	list_for_each_entry_safe(debuggee, next, &debuggees, node) {
		if (!READ_ONCE(debuggee->task->ptrace) ||
		    READ_ONCE(debuggee->task->mm) != debuggee->mm)
			forget(debuggee);
		else if (debuggee->mm == mm)
			return debuggee;
	}
	return NULL;
}

/* Returns whether it is news. */
static bool note_debuggee(struct task_struct *task, struct mm_struct *mm)
{
	struct debuggee *debuggee = kmalloc(sizeof(*debuggee), GFP_KERNEL_ACCOUNT);
	bool is_new;

	mutex_lock(&debuggees_lock);
	is_new = debuggee && !find_debuggee(mm);
	if (is_new) {
		mmgrab(mm);
		debuggee->mm = mm;
		debuggee->task = get_task_struct(task);
		list_add(&debuggee->node, &debuggees);
	}
	mutex_unlock(&debuggees_lock);
	if (!is_new)
		kfree(debuggee);
	return is_new;
}

/* strace seizes its tasks. gdb, lldb, delve and ltrace attach in the older way. */
static bool is_attached(const struct task_struct *task)
{
	return (READ_ONCE(task->ptrace) & (PT_PTRACED | PT_SEIZED)) == PT_PTRACED;
}

/* For a debugger that came before we listened. After an exec it will show itself again. */
static bool seems_debugged(struct task_struct *task)
{
	return is_attached(task) && !test_task_syscall_work(task, SYSCALL_TRACE) &&
	       !task->in_execve;
}

pid_t kw_debugged_process(struct mm_struct *mm)
{
	const struct debuggee *debuggee;
	struct task_struct *task;
	pid_t process;

	rcu_read_lock();
	task = mm == current->mm ? current : kw_owner_of(mm);
	process = task && seems_debugged(task) ? task->tgid : 0;
	rcu_read_unlock();
	if (process || list_empty(&debuggees))
		return process;
	mutex_lock(&debuggees_lock);
	debuggee = find_debuggee(mm);
	process = debuggee ? debuggee->task->tgid : 0;
	mutex_unlock(&debuggees_lock);
	return process;
}

/* A breakpoint is written into a private copy of its page. If in doubt, true. */
static bool has_private_pages(struct vm_area_struct *vma)
{
	unsigned long address;

	for (address = vma->vm_start; address < vma->vm_end; address += PAGE_SIZE) {
		struct page *page = kw_get_user_page(vma->vm_mm, address);
		bool is_private = !page || PageAnon(page);

		if (page)
			put_page(page);
		if (is_private)
			return true;
		cond_resched();
	}
	return false;
}

/*
 * While the mm's flag is set, the kernel takes a trap at a probed address for the probe's,
 * whoever wrote it. It would never clear the flag, as the file still has probes. Here that is
 * done once nobody's breakpoints can be left, and all that have trapped on ours are noted.
 */
static void give_traps_back(struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;
	bool has_others = false;

	synchronize_rcu();
	if (mmap_write_lock_killable(mm))
		return;
	for_each_vma(iterator, vma)
		has_others = has_others || (kw_may_have_breakpoints(vma) && has_private_pages(vma));
	if (!has_others)
		kw_mm_clear_flag(MMF_HAS_UPROBES, mm);
	mmap_write_unlock(mm);
}

static bool next_text(struct mm_struct *mm, struct kw_text *text)
{
	VMA_ITERATOR(iterator, mm, text->end);
	struct vm_area_struct *vma;

	if (mmap_read_lock_killable(mm))
		return false;
	for_each_vma(iterator, vma) {
		if (kw_may_have_breakpoints(vma)) {
			*text = kw_text_of(vma, vma->vm_start, vma->vm_end);
			break;
		}
	}
	mmap_read_unlock(mm);
	return vma;
}

static bool withdraw(struct kw_breakpoint *breakpoint, const struct kw_text *text,
		     struct task_struct *task)
{
	uprobe_opcode_t opcode;

	return access_process_vm(task, kw_text_address(text, breakpoint), &opcode, sizeof(opcode),
				 FOLL_FORCE) == sizeof(opcode) &&
	       opcode == UPROBE_SWBP_INSN && !kw_breakpoint_withdraw(breakpoint);
}

/* Returns whether there were breakpoints. */
static bool step_aside(struct task_struct *task)
{
	struct mm_struct *mm = get_task_mm(task);
	bool is_new, had_any = false;
	struct kw_text text = {};

	if (!mm)
		return false;
	is_new = note_debuggee(task, mm);
	while (kw_mm_has_flag(MMF_HAS_UPROBES, mm) && next_text(mm, &text))
		had_any |= kw_breakpoints_leave(&text, task, KWITNESS_STATE_DEBUGGED, withdraw);
	if ((is_new || had_any) && kw_arch_uprobes_take_any_trap &&
	    kw_mm_has_flag(MMF_HAS_UPROBES, mm))
		give_traps_back(mm);
	mmput(mm);
	return had_any;
}

static void after_access(const struct kw_followup *followup)
{
	step_aside(followup->other);
}

/* The word that it has just been given may have our breakpoint in it. */
static void after_peek(const struct kw_followup *followup)
{
	unsigned long word, __user *result = (void __user *)followup->arguments[1];

	if (step_aside(followup->other) && !syscall_get_error(current, task_pt_regs(current)) &&
	    access_process_vm(followup->other, followup->arguments[0], &word, sizeof(word),
			      FOLL_FORCE) == sizeof(word))
		put_user(word, result);
}

/* arch_ptrace(task, request, address, data). strace peeks only at data. */
int kw_on_ptrace(struct kprobe *kp, struct pt_regs *regs)
{
	struct task_struct *task = (void *)*kw_arch_argument(regs, 0);
	long request = *kw_arch_argument(regs, 1);

	if (request == PTRACE_PEEKTEXT || (request == PTRACE_PEEKDATA && is_attached(task)))
		kw_followup_add(&(struct kw_followup) {
			after_peek, task, { *kw_arch_argument(regs, 2), *kw_arch_argument(regs, 3) }
		});
	return 0;
}

/* mm_access(task, mode): to open /proc/PID/mem, or for process_vm_readv(), which strace uses. */
int kw_on_mm_access(struct kprobe *kp, struct pt_regs *regs)
{
	struct task_struct *task = (void *)*kw_arch_argument(regs, 0), *tracer;
	unsigned int mode = *kw_arch_argument(regs, 1);

	if (!(mode & PTRACE_MODE_ATTACH) || !(mode & PTRACE_MODE_FSCREDS || is_attached(task)))
		return 0;
	rcu_read_lock();
	tracer = ptrace_parent(task);
	if (tracer && same_thread_group(tracer, current))
		kw_followup_add(&(struct kw_followup) { .run = after_access, .other = task });
	rcu_read_unlock();
	return 0;
}
