// SPDX-License-Identifier: GPL-2.0
#include <linux/elf.h>
#include <linux/hash.h>
#include <linux/mm.h>

#include "core/followup.h"
#include "core/tasks.h"
#include "hooks/uprobe/breakpoint.h"

/* Other tracers count in the bits below, and the kernel takes the one above for a sign. */
#define OWN_BIT 14
#define INODE_HASH_BITS 8

static LIST_HEAD(semaphores);
/* Taken inside an mm's lock. */
static DEFINE_MUTEX(semaphores_lock);
/* How many of those are in the files with each hash, for a handler that cannot take the lock. */
static atomic_t nr_by_inode[1 << INODE_HASH_BITS];

static atomic_t *count_of(const struct inode *inode)
{
	return &nr_by_inode[hash_ptr(inode, INODE_HASH_BITS)];
}

static bool read_file(struct file *file, void *to, size_t size, loff_t position)
{
	return kernel_read(file, to, size, &position) == size;
}

/* The segments of one kind, code or data, that map a certain byte of the file. */
struct segments {
	u64 offset;
	unsigned int count;
	bool has_address;
	u64 address;	/* as linked */
	u64 first_shift;	/* from an offset to an address, in the first segment of any kind */
};

static void offer_segment(struct segments *found, const struct elf64_phdr *segment)
{
	if (found->offset < round_down(segment->p_offset, PAGE_SIZE) ||
	    found->offset >= round_up(segment->p_offset + segment->p_filesz, PAGE_SIZE))
		return;
	found->count++;
	if (found->offset - segment->p_offset >= segment->p_filesz)
		return;
	found->has_address = true;
	found->address = segment->p_vaddr + found->offset - segment->p_offset;
}

static bool find_segments(struct file *file, struct segments *code, struct segments *data)
{
	struct elf64_phdr segment;
	struct elf64_hdr header;
	bool is_first = true;
	unsigned int i;

	if (!read_file(file, &header, sizeof(header), 0))
		return false;
	for (i = 0; i < header.e_phnum; i++) {
		if (!read_file(file, &segment, sizeof(segment),
			       header.e_phoff + i * sizeof(segment)))
			return false;
		cond_resched();
		if (segment.p_type != PT_LOAD)
			continue;
		if (is_first)
			code->first_shift = segment.p_vaddr - segment.p_offset;
		is_first = false;
		offer_segment(segment.p_flags & PF_W ? data : code, &segment);
	}
	return code->has_address && data->has_address;
}

int kw_semaphore_aim(struct kw_breakpoint *breakpoint, u64 offset, struct kw_refusal *why)
{
	struct segments code = { breakpoint->uprobe.offset }, data = { offset };
	u16 initial;

	if (!IS_ALIGNED(offset, sizeof(initial)) || !find_segments(breakpoint->file, &code, &data) ||
	    !IS_ALIGNED(data.address, sizeof(initial)) ||
	    !read_file(breakpoint->file, &initial, sizeof(initial), offset) ||
	    initial >= BIT(OWN_BIT))
		return kw_refuse(why, -EINVAL, KWITNESS_REASON_NO_SEMAPHORE);
	breakpoint->semaphore = (struct kw_semaphore) {
		.offset = offset,
		.distance = data.address - code.address,
		/* ld.so maps the whole file like its first segment, and leaves that in the holes. */
		.is_set_by_module = code.count > 1 || data.count > 1 ||
				    code.address - code.offset != code.first_shift,
	};
	return 0;
}

/* Where a private mapping has that byte of the breakpoint's file, or 0. */
static unsigned long address_in(const struct vm_area_struct *vma,
				const struct kw_breakpoint *breakpoint, loff_t offset,
				unsigned long needed_flag)
{
	u64 inside = offset - ((u64)vma->vm_pgoff << PAGE_SHIFT);

	if (!vma->vm_file || file_inode(vma->vm_file) != breakpoint->uprobe.inode ||
	    (vma->vm_flags & (needed_flag | VM_MAYSHARE)) != needed_flag ||
	    inside >= vma->vm_end - vma->vm_start)
		return 0;
	return vma->vm_start + inside;
}

bool kw_semaphore_is_in_current(const struct kw_breakpoint *breakpoint)
{
	VMA_ITERATOR(iterator, current->mm, 0);
	struct vm_area_struct *vma;

	if (!breakpoint->semaphore.offset)
		return false;
	mmap_read_lock(current->mm);
	for_each_vma(iterator, vma)
		if (address_in(vma, breakpoint, breakpoint->semaphore.offset, VM_WRITE))
			break;
	mmap_read_unlock(current->mm);
	return vma;
}

void kw_semaphore_add(struct kw_breakpoint *breakpoint)
{
	mutex_lock(&semaphores_lock);
	list_add(&breakpoint->semaphore.node, &semaphores);
	atomic_inc(count_of(breakpoint->uprobe.inode));
	mutex_unlock(&semaphores_lock);
}

void kw_semaphore_remove(struct kw_breakpoint *breakpoint)
{
	mutex_lock(&semaphores_lock);
	list_del_init(&breakpoint->semaphore.node);
	atomic_dec(count_of(breakpoint->uprobe.inode));
	mutex_unlock(&semaphores_lock);
}

static bool is_wanted(const struct kw_breakpoint *breakpoint, struct mm_struct *mm)
{
	const struct kw_breakpoint *other;

	list_for_each_entry(other, &semaphores, semaphore.node)
		if (other->uprobe.inode == breakpoint->uprobe.inode &&
		    other->semaphore.offset == breakpoint->semaphore.offset &&
		    kw_tasks_may_use(other->tasks, mm))
			return true;
	return false;
}

/* Reading first spares a process that is not traced a private copy of the page. */
static void write_bit(struct mm_struct *mm, unsigned long address, bool value)
{
	unsigned int bit = offset_in_page(address) * BITS_PER_BYTE + OWN_BIT;
	struct page *page = kw_get_user_page(mm, address, 0);
	bool is_right;

	if (!page)
		return;
	is_right = test_bit(bit, (unsigned long *)page_address(page)) == value;
	put_page(page);
	page = is_right ? NULL : kw_get_user_page(mm, address, FOLL_WRITE);
	if (!page)
		return;
	assign_bit(bit, (unsigned long *)page_address(page), value);
	set_page_dirty_lock(page);
	put_page(page);
}

static void update(const struct kw_breakpoint *breakpoint, struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	const struct kw_semaphore *semaphore = &breakpoint->semaphore;
	struct vm_area_struct *code, *data;

	/* A file that was rewritten may have anything at that offset. */
	if (kw_breakpoint_is_stale(breakpoint))
		return;
	for_each_vma(iterator, code) {
		unsigned long pc = address_in(code, breakpoint, breakpoint->uprobe.offset, VM_EXEC);
		unsigned long address = pc + semaphore->distance;

		data = pc ? vma_lookup(mm, address) : NULL;
		if (data && address_in(data, breakpoint, semaphore->offset, VM_WRITE) == address)
			write_bit(mm, address, is_wanted(breakpoint, mm));
	}
}

bool kw_semaphore_update(const struct kw_breakpoint *breakpoint, struct mm_struct *mm)
{
	bool is_listed;

	mutex_lock(&semaphores_lock);
	update(breakpoint, mm);
	is_listed = !list_empty(&breakpoint->semaphore.node);
	mutex_unlock(&semaphores_lock);
	return is_listed;
}

static void after_mapping(const struct kw_followup *followup)
{
	const struct kw_breakpoint *breakpoint;

	if (mmap_read_lock_killable(current->mm))
		return;
	mutex_lock(&semaphores_lock);
	list_for_each_entry(breakpoint, &semaphores, semaphore.node)
		if ((unsigned long)breakpoint->uprobe.inode == followup->arguments[0] &&
		    kw_tasks_may_use(breakpoint->tasks, current->mm))
			update(breakpoint, current->mm);
	mutex_unlock(&semaphores_lock);
	mmap_read_unlock(current->mm);
}

void kw_semaphores_on_mapping(const struct vm_area_struct *vma)
{
	const struct inode *inode = vma->vm_file ? file_inode(vma->vm_file) : NULL;
	const struct kw_followup followup = {
		.run = after_mapping, .arguments = { (unsigned long)inode }
	};

	if (inode && vma->vm_flags & (VM_WRITE | VM_EXEC) && vma->vm_mm == current->mm &&
	    atomic_read(count_of(inode)))
		kw_followup_add(&followup);
}
