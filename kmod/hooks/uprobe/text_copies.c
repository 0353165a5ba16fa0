// SPDX-License-Identifier: GPL-2.0
#include <linux/cacheflush.h>
#include <linux/highmem.h>
#include <linux/magic.h>
#include <linux/mm.h>

#include "arch/arch.h"
#include "core/followup.h"
#include "hooks/uprobe/breakpoint.h"
#include "hooks/uprobe/text_copies.h"

/* Few programs unmap code at all, and a copy follows within a few system calls. */
#define NR_VACANCIES 256

/*
 * Where code that may have had breakpoints was unmapped lately. Its pointers are only compared,
 * and may be stale: what makes a copy is its bytes.
 */
static struct vacancy {
	const struct mm_struct *mm;
	struct kw_text text;
} vacancies[NR_VACANCIES];

static unsigned long nr_added;
/* Never taken in an interrupt. */
static DEFINE_RAW_SPINLOCK(vacancies_lock);

/* uprobe_munmap(vma, start, end). A mapping that is only being split comes here too. */
int kw_on_unmapping(struct kprobe *kp, struct pt_regs *regs)
{
	struct vm_area_struct *vma = (void *)*kw_arch_argument(regs, 0);

	if (vma->vm_mm != current->mm || !kw_may_have_breakpoints(vma) ||
	    !(vma->vm_flags & VM_EXEC) || !kw_mm_has_flag(MMF_HAS_UPROBES, vma->vm_mm))
		return 0;
	raw_spin_lock(&vacancies_lock);
	vacancies[nr_added % NR_VACANCIES] = (struct vacancy) {
		vma->vm_mm, kw_text_of(vma, *kw_arch_argument(regs, 1), *kw_arch_argument(regs, 2))
	};
	WRITE_ONCE(nr_added, nr_added + 1);
	raw_spin_unlock(&vacancies_lock);
	return 0;
}

/* From *@index on, the current process's next vacancy in that range, cut to it. */
static bool next_vacancy(unsigned int *index, unsigned long start, unsigned long end,
			 struct kw_text *text)
{
	bool found = false;

	if (!READ_ONCE(nr_added))
		return false;
	raw_spin_lock(&vacancies_lock);
	for (; !found && *index < NR_VACANCIES; ++*index) {
		const struct vacancy *vacancy = &vacancies[*index];

		found = vacancy->mm == current->mm && vacancy->text.start < end &&
			vacancy->text.end > start;
		if (found) {
			*text = vacancy->text;
			text->start = max(text->start, start);
			text->end = min(text->end, end);
			text->offset += text->start - vacancy->text.start;
		}
	}
	raw_spin_unlock(&vacancies_lock);
	return found;
}

/* Whether the memory around it is the file's code, but for breakpoints, and has this one. */
static bool is_copied(const struct kw_code *code, const struct kw_text *text, unsigned long address)
{
	const uprobe_opcode_t *original = (const void *)code;
	uprobe_opcode_t copy[sizeof(*code) / sizeof(*original)];
	const size_t unit = sizeof(*copy), own = KW_CODE_BEFORE / unit;
	size_t first = own - min_t(size_t, address - text->start, KW_CODE_BEFORE) / unit;
	size_t count = own - first + min_t(size_t, text->end - address, KW_CODE_AFTER) / unit;
	size_t i, nr_changed = 0;

	if (access_process_vm(current, address - (own - first) * unit, copy + first, count * unit,
			      FOLL_FORCE) != count * unit || copy[own] == original[own])
		return false;
	for (i = first; i < first + count; i++) {
		if (copy[i] != original[i] && copy[i] != UPROBE_SWBP_INSN)
			return false;
		nr_changed += copy[i] != original[i];
	}
	/* Padding is made of traps too. */
	return nr_changed <= count / 2;
}

static bool is_still_from_file(const struct kw_text *text, unsigned long address)
{
	struct vm_area_struct *vma;
	bool is_from_file;

	mmap_read_lock(current->mm);
	vma = vma_lookup(current->mm, address);
	is_from_file = vma && vma->vm_file && file_inode(vma->vm_file) == text->inode;
	mmap_read_unlock(current->mm);
	return is_from_file;
}

/* Whether the process could write to that page itself, after an mprotect(), and no disk has it. */
static bool may_write(const struct vm_area_struct *vma, struct page *page)
{
	struct inode *inode = file_inode(vma->vm_file);
	unsigned long kind = inode->i_sb->s_magic;

	if (!S_ISREG(inode->i_mode) || !(vma->vm_flags & VM_MAYWRITE))
		return false;
	if (vma->vm_flags & VM_SHARED)
		return kind == HUGETLBFS_MAGIC || kind == TMPFS_MAGIC;
	if (kind != HUGETLBFS_MAGIC)
		return false;
	if (PageAnon(page))
		return PageAnonExclusive(compound_head(page));
	return vma->vm_file->f_mode & FMODE_WRITE &&
	       !(kw_hugetlb_seals(inode) & (F_SEAL_WRITE | F_SEAL_FUTURE_WRITE));
}

/*
 * A debugger's way of writing reaches neither a shared mapping nor, before 6.14, hugetlb. Another
 * thread may have changed the mapping meanwhile, so all is checked under one hold of the lock.
 */
static bool write_in_place(unsigned long address, const void *opcode)
{
	struct vm_area_struct *vma;
	struct page *page = NULL;
	uprobe_opcode_t *trap;
	bool is_written = false;

	mmap_read_lock(current->mm);
	vma = vma_lookup(current->mm, address);
	if (vma && vma->vm_file && vma->vm_flags & VM_EXEC)
		page = kw_get_user_page(current->mm, address, FOLL_FORCE);
	if (page) {
		trap = page_address(page) + offset_in_page(address);
		is_written = may_write(vma, page) && *trap == UPROBE_SWBP_INSN;
		if (is_written) {
			memcpy(trap, opcode, sizeof(*trap));
			flush_icache_range((unsigned long)trap, (unsigned long)(trap + 1));
			set_page_dirty_lock(page);
		}
		put_page(page);
	}
	mmap_read_unlock(current->mm);
	return is_written;
}

static int mend(struct kw_breakpoint *breakpoint, const struct kw_text *text,
		struct task_struct *task)
{
	unsigned long address = kw_text_address(text, breakpoint);
	struct kw_code code;

	if (is_still_from_file(text, address) ||
	    kw_breakpoint_aim(breakpoint, breakpoint->file, breakpoint->uprobe.offset, &code) ||
	    !is_copied(&code, text, address))
		return 0;
	return access_process_vm(task, address, code.at, UPROBE_SWBP_INSN_SIZE,
				 FOLL_FORCE | FOLL_WRITE) || write_in_place(address, code.at);
}

static void mend_all(const struct kw_followup *followup)
{
	unsigned int index = 0;
	struct kw_text text;

	while (next_vacancy(&index, followup->arguments[0], followup->arguments[1], &text))
		kw_breakpoints_leave(&text, current, KWITNESS_STATE_COPIED, mend);
}

static void on_code(const struct vm_area_struct *vma, unsigned long start, unsigned long end)
{
	const struct kw_followup followup = { .run = mend_all, .arguments = { start, end } };
	unsigned int index = 0;
	struct kw_text text;

	if (vma->vm_flags & VM_EXEC && vma->vm_mm == current->mm &&
	    next_vacancy(&index, start, end, &text))
		kw_followup_add(&followup);
}

/* perf_event_mmap(vma), which mmap() and mprotect() call. */
int kw_on_mapping(struct kprobe *kp, struct pt_regs *regs)
{
	struct vm_area_struct *vma = (void *)*kw_arch_argument(regs, 0);

	on_code(vma, vma->vm_start, vma->vm_end);
	return 0;
}

/* copy_vma(&vma, address, length), which mremap() calls. */
int kw_on_move(struct kprobe *kp, struct pt_regs *regs)
{
	unsigned long address = *kw_arch_argument(regs, 1);

	on_code(*(struct vm_area_struct **)*kw_arch_argument(regs, 0), address,
		address + *kw_arch_argument(regs, 2));
	return 0;
}
