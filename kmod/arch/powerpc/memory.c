// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "core/page_tables.h"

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

/* A touch could need the entry of the hash table that the probed code is busy with. */
static long read_by_page_tables(void *to, unsigned long from, size_t size)
{
	while (size) {
		size_t part = min(size, PAGE_SIZE - offset_in_page(from));
		struct page *page;

		if (!get_user_page_fast_only(from, 0, &page))
			return -EFAULT;
		memcpy(to, page_address(page) + offset_in_page(from), part);
		put_page(page);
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
