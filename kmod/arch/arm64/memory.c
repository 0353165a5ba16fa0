// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "arch/page_tables.h"

bool kw_arch_maps_device(u64 entry)
{
	entry &= PTE_ATTRINDX_MASK;
	return entry != PTE_ATTRINDX(MT_NORMAL) && entry != PTE_ATTRINDX(MT_NORMAL_TAGGED);
}

/* ioremap() shares the vmalloc area with the kernel itself. A bad read there is fatal. */
bool kw_arch_is_device_memory(unsigned long address)
{
	struct page *page;

	/* With CONFIG_ARM64_MTE the CPU ignores the top byte. */
	address |= GENMASK(63, 56);
	if (__is_lm_address(address))
		return !pfn_to_online_page(PHYS_PFN(__lm_to_phys(address)));
	/* The rest up there is the fixmap, and PCI's ports. */
	if (address >= VMALLOC_END)
		return address < VMEMMAP_START || address >= VMEMMAP_END;
	if (address < VMALLOC_START || object_is_on_stack((void *)address))
		return false;
	page = vmalloc_to_page((void *)address);
	return !page || !pfn_is_map_memory(page_to_pfn(page));
}

/* A switch of tasks changes the page tables before it changes current. */
static bool has_own_tables(void)
{
	u64 own = phys_to_ttbr(virt_to_phys(current->mm->pgd));

	return system_uses_ttbr0_pan() || !((read_sysreg(ttbr0_el1) ^ own) & GENMASK(47, 1));
}

long kw_arch_read_user(void *to, const void __user *from, size_t size)
{
	return has_own_tables() ? kw_copy_from_user_ram(to, from, size) : -EFAULT;
}

bool kw_arch_in_32bit_call(void)
{
	return in_compat_syscall();
}
