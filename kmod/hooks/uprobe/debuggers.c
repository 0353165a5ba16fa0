// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/ptrace.h>
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#include "arch/arch.h"
#include "core/followup.h"
#include "core/tasks.h"
#include "hooks/uprobe/breakpoint.h"
#include "hooks/uprobe/debuggers.h"

/* A tracer has looked at its memory as a debugger does. That counts while the task is traced. */
struct debuggee {
	struct list_head node;
	struct task_struct *task;
	struct mm_struct *mm;
	/* Ours are all out, so any trap that is there now is somebody else's. */
	bool is_clear;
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

static void note_debuggee(struct task_struct *task, struct mm_struct *mm)
{
	struct debuggee *debuggee = kzalloc(sizeof(*debuggee), GFP_KERNEL_ACCOUNT);

	mutex_lock(&debuggees_lock);
	if (debuggee && !find_debuggee(mm)) {
		mmgrab(mm);
		debuggee->mm = mm;
		debuggee->task = get_task_struct(task);
		list_add(&debuggee->node, &debuggees);
		debuggee = NULL;
	}
	mutex_unlock(&debuggees_lock);
	kfree(debuggee);
}

static bool is_clear(const struct mm_struct *mm)
{
	const struct debuggee *debuggee;
	bool answer;

	mutex_lock(&debuggees_lock);
	debuggee = find_debuggee(mm);
	answer = debuggee && debuggee->is_clear;
	mutex_unlock(&debuggees_lock);
	return answer;
}

static void mark_clear(const struct mm_struct *mm)
{
	struct debuggee *debuggee;

	mutex_lock(&debuggees_lock);
	debuggee = find_debuggee(mm);
	if (debuggee)
		debuggee->is_clear = true;
	mutex_unlock(&debuggees_lock);
}

/* strace seizes its tasks. gdb, lldb, delve and ltrace attach in the older way. */
static bool is_attached(const struct task_struct *task)
{
	return (READ_ONCE(task->ptrace) & (PT_PTRACED | PT_SEIZED)) == PT_PTRACED;
}

/* Detects a debugger that attached before the guards were set. After an exec they will see it. */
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

/* Whether a private page has a trap where the file has none. If in doubt, true. */
static bool has_added_trap(struct page *page, struct address_space *file, pgoff_t index)
{
	struct folio *folio = filemap_get_folio(file, index);
	const uprobe_opcode_t *own = page_address(page), *original;
	bool has_trap;
	size_t i;

	if (IS_ERR_OR_NULL(folio))
		return true;
	has_trap = !folio_test_uptodate(folio);
	original = page_address(folio_file_page(folio, index));
	for (i = 0; !has_trap && i < PAGE_SIZE / sizeof(*own); i++)
		has_trap = own[i] == UPROBE_SWBP_INSN && original[i] != UPROBE_SWBP_INSN;
	folio_put(folio);
	return has_trap;
}

static bool has_breakpoints(struct vm_area_struct *vma)
{
	unsigned long i;
	bool found = false;

	for (i = 0; !found && i < vma_pages(vma); i++) {
		struct page *page = kw_get_user_page(vma->vm_mm, vma->vm_start + i * PAGE_SIZE,
						     FOLL_FORCE);

		if (!page)
			return true;
		found = PageAnon(page) &&
			has_added_trap(page, vma->vm_file->f_mapping, vma->vm_pgoff + i);
		put_page(page);
		cond_resched();
	}
	return found;
}

static bool has_trap_at(struct task_struct *task, unsigned long address)
{
	uprobe_opcode_t opcode;

	return access_process_vm(task, address, &opcode, sizeof(opcode), FOLL_FORCE) &&
	       opcode == UPROBE_SWBP_INSN;
}

/* A registration that waits for this mm's lock holds up every fork, so no disk is read under it. */
static void page_code_in(struct task_struct *task, struct mm_struct *mm)
{
	struct kw_text text = {};
	unsigned long address;

	while (next_text(mm, &text)) {
		for (address = text.start; text.is_executable && address < text.end &&
		     !fatal_signal_pending(current); address += PAGE_SIZE) {
			has_trap_at(task, address);
			cond_resched();
		}
	}
}

/*
 * While the mm's flag is set, the kernel takes a trap at a probed address for the probe's,
 * whoever wrote it. It would never clear the flag, as the file still has probes. Here that is
 * done once nobody's breakpoints can be left, and all that have trapped on ours are noted.
 */
static void give_traps_back(struct task_struct *task, struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;
	bool has_others = false;

	page_code_in(task, mm);
	synchronize_rcu();
	if (mmap_write_lock_killable(mm))
		return;
	for_each_vma(iterator, vma)
		if (!has_others && kw_may_have_breakpoints(vma) && vma->vm_flags & VM_EXEC)
			has_others = has_breakpoints(vma);
	if (!has_others)
		kw_mm_clear_flag(MMF_HAS_UPROBES, mm);
	mmap_write_unlock(mm);
}

/* The breakpoint stays if another tool wants it too. */
static int withdraw(struct kw_breakpoint *breakpoint, const struct kw_text *text,
		    struct task_struct *task)
{
	unsigned long address = kw_text_address(text, breakpoint);
	struct kw_code code;

	if (!has_trap_at(task, address))
		return 0;
	/* This reads the file's page in, without which the process would keep a private one. */
	kw_breakpoint_aim(breakpoint, breakpoint->file, breakpoint->uprobe.offset, &code);
	return kw_breakpoint_withdraw(breakpoint) ?: !has_trap_at(task, address);
}

static void step_aside(struct task_struct *task)
{
	struct mm_struct *mm = get_task_mm(task);
	struct kw_text text = {};
	int err = 0;

	if (!mm)
		return;
	if (!is_clear(mm)) {
		note_debuggee(task, mm);
		/* The mm's lock comes first, to wait for a breakpoint that is being written. */
		while (next_text(mm, &text) && kw_mm_has_flag(MMF_HAS_UPROBES, mm))
			err |= kw_breakpoints_leave(&text, task, KWITNESS_STATE_DEBUGGED, withdraw);
		if (kw_arch_uprobes_take_any_trap && kw_mm_has_flag(MMF_HAS_UPROBES, mm))
			give_traps_back(task, mm);
		if (!err && !fatal_signal_pending(current))
			mark_clear(mm);
	}
	mmput(mm);
}

static void after_access(const struct kw_followup *followup)
{
	step_aside(followup->other);
}

/* The word that the debugger has just read may have our breakpoint in it, so it is read again. */
static void after_peek(const struct kw_followup *followup)
{
	unsigned long word, __user *result = (void __user *)followup->arguments[1];

	step_aside(followup->other);
	if (!syscall_get_error(current, task_pt_regs(current)) &&
	    access_process_vm(followup->other, followup->arguments[0], &word, sizeof(word),
			      FOLL_FORCE) == sizeof(word))
		put_user(word, result);
}

/* arch_ptrace(task, request, address, data). strace peeks only at data. */
int kw_on_ptrace(struct kprobe *kp, struct pt_regs *regs)
{
	struct task_struct *task = (void *)*kw_arch_argument(regs, 0);
	long request = *kw_arch_argument(regs, 1);
	const struct kw_followup followup = {
		after_peek, task, { *kw_arch_argument(regs, 2), *kw_arch_argument(regs, 3) }
	};

	if (request == PTRACE_PEEKTEXT || (request == PTRACE_PEEKDATA && is_attached(task)))
		kw_followup_add(&followup);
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
