// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/fixmap.h>

#include "arch/arch.h"

/* ioremap() shares the vmalloc area with the kernel itself. A bad read there is fatal. */
bool kw_arch_is_device_memory(unsigned long address)
{
	struct page *page;

	if (address < VMALLOC_START || address >= VMALLOC_END)
		return (address >= FIXADDR_START && address <= FIXADDR_TOP) ||
		       (address >= PCI_IO_START && address < PCI_IO_END);
	if (object_is_on_stack((void *)address))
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
	return has_own_tables() ? copy_from_user_nofault(to, from, size) : -EFAULT;
}
