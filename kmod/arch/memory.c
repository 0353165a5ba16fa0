// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <linux/userfaultfd_k.h>

#include "arch/arch.h"
#include "arch/memory.h"
#include "arch/words.h"
#include "uapi/kwitness.h"

/* Divides a page, so a string that ends before an unmapped one is read whole. */
#define STRING_CHUNK 64

bool kw_is_user_address(unsigned long address)
{
	return untagged_addr(address) < TASK_SIZE_MAX;
}

/* A fault that userfaultfd serves may never end, and stopping waits for every handler. */
static bool may_fault_at(unsigned long address)
{
	struct vm_area_struct *vma;
	bool may;

	if (mmap_read_lock_killable(current->mm))
		return false;
	vma = vma_lookup(current->mm, address);
	may = vma && !(vma->vm_flags & (VM_IO | VM_PFNMAP)) && !userfaultfd_armed(vma);
	mmap_read_unlock(current->mm);
	return may;
}

static bool read_resident(void *to, unsigned long from, size_t size)
{
	unsigned long irq_flags;
	long err;

	local_irq_save(irq_flags);
	err = kw_arch_read_user(to, (const void __user *)from, size);
	local_irq_restore(irq_flags);
	return !err;
}

static int read_user(void *to, unsigned long from, size_t size, u16 flags)
{
	/* A task with no mm still has some other process's memory mapped. */
	if (!current->mm)
		return -EFAULT;
	from = untagged_addr(from);
	if (read_resident(to, from, size))
		return 0;
	/* access_process_vm() would hold the mm's lock during I/O, and so stall every fork. */
	return flags & KW_OP_F_PAGE_IN && may_fault_at(from) && may_fault_at(from + size - 1) &&
	       !copy_from_user(to, (const void __user *)from, size) ? 0 : -EFAULT;
}

static int read_kernel(void *to, unsigned long from, size_t size)
{
	unsigned long last = from + size - 1;

	/* A record is no larger than a page, so a read touches two pages at most. */
	if (last < from || kw_arch_is_device_memory(from) ||
	    ((from ^ last) & PAGE_MASK && kw_arch_is_device_memory(last)))
		return -EFAULT;
	return copy_from_kernel_nofault(to, (const void *)from, size) ? -EFAULT : 0;
}

/* A user probe has interrupts on, and so would not hold up the removal of memory. */
static int read_only_kernel(void *to, unsigned long from, size_t size)
{
	unsigned long irq_flags;
	int err;

	local_irq_save(irq_flags);
	err = kw_is_user_address(from) ? -EFAULT : read_kernel(to, from, size);
	local_irq_restore(irq_flags);
	return err;
}

int kw_read_memory(void *to, unsigned long from, size_t size, u16 flags)
{
	if (!size)
		return 0;
	if (unlikely(flags & KWITNESS_OP_F_KERNEL))
		return read_only_kernel(to, from, size);
	if (kw_is_user_address(from))
		return read_user(to, from, size, flags);
	return flags & KWITNESS_OP_F_USER ? -EFAULT : read_kernel(to, from, size);
}

bool kw_read_own_memory(void *to, unsigned long from, size_t size)
{
	return !kw_read_memory(to, from, size, KWITNESS_OP_F_USER | KW_OP_F_PAGE_IN);
}

long kw_read_string(char *to, unsigned long from, size_t max, u16 flags, bool *truncated)
{
	size_t length = 0;
	char next;

	*truncated = false;
	while (length < max) {
		size_t chunk = min(max - length, STRING_CHUNK - (from + length) % STRING_CHUNK);
		size_t end = length + chunk;

		if (kw_read_memory(to + length, from + length, chunk, flags))
			return -EFAULT;
		while (length + sizeof(u64) <= end && !kw_nuls_in(kw_get_word(to + length)))
			length += sizeof(u64);
		for (; length < end; length++)
			if (!to[length])
				return length;
	}
	*truncated = kw_read_memory(&next, from + max, 1, flags) || next;
	return max;
}
