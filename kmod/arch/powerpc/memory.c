// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "arch/page_tables.h"

bool kw_arch_maps_device(u64 entry)
{
	return pte_ci(__pte(entry));
}

bool kw_arch_is_device_memory(unsigned long address)
{
	if (address < VMALLOC_START)
		return !pfn_to_online_page(PHYS_PFN(address - PAGE_OFFSET));
	/* Devices have the region between these two to themselves. */
	return address >= VMALLOC_END && address < (unsigned long)vmemmap;
}

/* -1 unless the task itself may read there. */
static long frame_at(unsigned long address)
{
	struct kw_leaf leaf = kw_user_ram_at(address);
	pte_t pte = __pte(leaf.entry);

	if (!pte_present(pte) || !pte_user(pte) || !pte_read(pte))
		return -1;
	return pte_pfn(pte) + PFN_DOWN(address & (leaf.size - 1));
}

/* A touch could need the entry of the hash table that the probed code is busy with. */
static long read_by_page_tables(void *to, unsigned long from, size_t size)
{
	while (size) {
		size_t part = min(size, PAGE_SIZE - offset_in_page(from));
		long frame = frame_at(from);

		if (frame < 0 || !pfn_to_online_page(frame) ||
		    copy_from_kernel_nofault(to, pfn_to_kaddr(frame) + offset_in_page(from), part))
			return -EFAULT;
		/* Nothing holds the page, so the bytes count only if it is still mapped. */
		smp_rmb();
		if (frame_at(from) != frame)
			return -EFAULT;
		to += part;
		from += part;
		size -= part;
	}
	return 0;
}

long kw_arch_read_user(void *to, const void __user *from, size_t size)
{
	unsigned long access;
	long err;

	if (!radix_enabled())
		return read_by_page_tables(to, (unsigned long)from, size);
	/* A switch of tasks changes the page tables before it changes current. */
	if (mfspr(SPRN_PID) != current->mm->context.id)
		return -EFAULT;
	/* The copy ends by closing user access, and an optimised kprobe does not restore it. */
	access = user_access_save();
	err = kw_copy_from_user_ram(to, from, size);
	user_access_restore(access);
	return err;
}

bool kw_arch_in_32bit_call(void)
{
	return in_compat_syscall();
}
