// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/e820/types.h>

#include "arch/arch.h"
#include "arch/page_tables.h"

bool kw_arch_maps_device(u64 entry)
{
	return entry & (_PAGE_PCD | _PAGE_PWT);
}

/* ioremap() shares this area with stacks and buffers. A hole beside RAM has valid frames too. */
static bool is_device_in_vmalloc(unsigned long address)
{
	unsigned int level;
	pte_t *at = lookup_address(address, &level);
	pte_t entry = at ? READ_ONCE(*at) : __pte(0);

	return !pte_present(entry) || kw_arch_maps_device(pte_val(entry)) ||
	       !pfn_valid(pte_pfn(entry));
}

bool kw_arch_is_device_memory(unsigned long address)
{
	unsigned long physical = address - PAGE_OFFSET;

	/* The direct map has the first megabyte whole, and the memory of some devices. */
	if (address >= PAGE_OFFSET && address < VMALLOC_START)
		return (physical >= ISA_START_ADDRESS && physical < ISA_END_ADDRESS) ||
		       !pfn_to_online_page(PHYS_PFN(physical));
	if (address >= VMALLOC_START && address < VMALLOC_END)
		return !object_is_on_stack((void *)address) && is_device_in_vmalloc(address);
	/* The firmware's mappings, during a call to it; and the fixmap, with the APICs. */
	return (address >= EFI_VA_END && address < EFI_VA_START) || address >= MODULES_END;
}

long kw_arch_read_user(void *to, const void __user *from, size_t size)
{
	/* In a switch of tasks, the freeing of the page tables no longer waits for this CPU. */
	if (!cpumask_test_cpu(smp_processor_id(), mm_cpumask(current->mm)))
		return -EFAULT;
	/* There, and while code is being patched, the CPU may have other tables than the task's. */
	if (read_cr3_pa() != __pa(current->mm->pgd))
		return -EFAULT;
	return kw_copy_from_user_ram(to, from, size);
}

/* in_compat_syscall() takes the -1 that a trap leaves in orig_ax for one of x32's numbers. */
bool kw_arch_in_32bit_call(void)
{
	return in_ia32_syscall();
}
