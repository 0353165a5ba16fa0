// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "core/page_tables.h"

/*
 * 0 if nothing is mapped there. get_user_pages_fast_only() would refuse the zero page,
 * and giving a page back could free it in the middle of the allocator.
 */
static u64 leaf_of(unsigned long address)
{
	pgd_t *at_pgd = pgd_offset(current->mm, address), pgd = READ_ONCE(*at_pgd);
	p4d_t *at_p4d, p4d;
	pud_t *at_pud, pud;
	pmd_t pmd;
	pte_t pte;

	if (!pgd_present(pgd))
		return 0;
	at_p4d = p4d_offset_lockless(at_pgd, pgd, address);
	p4d = READ_ONCE(*at_p4d);
	if (!p4d_present(p4d))
		return 0;
	at_pud = pud_offset_lockless(at_p4d, p4d, address);
	pud = READ_ONCE(*at_pud);
	if (!pud_present(pud) || pud_leaf(pud))
		return pud_present(pud) ? pud_val(pud) : 0;
	pmd = READ_ONCE(*pmd_offset_lockless(at_pud, pud, address));
	if (!pmd_present(pmd) || pmd_leaf(pmd))
		return pmd_present(pmd) ? pmd_val(pmd) : 0;
	pte = READ_ONCE(*pte_offset_kernel(&pmd, address));
	return pte_present(pte) ? pte_val(pte) : 0;
}

static bool is_ram(unsigned long address)
{
	u64 entry = address < TASK_SIZE_MAX ? leaf_of(address) : 0;

	return entry && !kw_arch_maps_device(entry);
}

long kw_copy_from_user_ram(void *to, const void __user *from, size_t size)
{
	unsigned long first = (unsigned long)from, last = first + size - 1;

	if (!is_ram(first) || ((first ^ last) & PAGE_MASK && !is_ram(last)))
		return -EFAULT;
	return copy_from_user_nofault(to, from, size);
}
