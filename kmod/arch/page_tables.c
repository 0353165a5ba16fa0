// SPDX-License-Identifier: GPL-2.0
#include <linux/hugetlb.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "arch/page_tables.h"

/* Some POWER kernels keep huge pages in tables of another form, which are not read. */
static bool is_huge_table(u64 entry)
{
#ifdef CONFIG_ARCH_HAS_HUGEPD
	return is_hugepd(__hugepd(entry));
#else
	return false;
#endif
}

static struct kw_leaf leaf(u64 entry, unsigned long size)
{
	return (struct kw_leaf) { entry, size };
}

/*
 * get_user_pages_fast_only() would refuse the zero page, and giving a page back could free it in
 * the middle of the allocator.
 */
static struct kw_leaf leaf_of(unsigned long address)
{
	pgd_t *at_pgd = pgd_offset(current->mm, address), pgd = READ_ONCE(*at_pgd);
	p4d_t *at_p4d, p4d;
	pud_t *at_pud, pud;
	pmd_t pmd;
	pte_t pte;

	if (!pgd_present(pgd))
		return leaf(0, 0);
	at_p4d = p4d_offset_lockless(at_pgd, pgd, address);
	p4d = READ_ONCE(*at_p4d);
	if (!p4d_present(p4d) || is_huge_table(p4d_val(p4d)))
		return leaf(0, 0);
	at_pud = pud_offset_lockless(at_p4d, p4d, address);
	pud = READ_ONCE(*at_pud);
	if (!pud_present(pud) || is_huge_table(pud_val(pud)))
		return leaf(0, 0);
	if (pud_leaf(pud))
		return leaf(pud_val(pud), PUD_SIZE);
	pmd = READ_ONCE(*pmd_offset_lockless(at_pud, pud, address));
	if (!pmd_present(pmd) || is_huge_table(pmd_val(pmd)))
		return leaf(0, 0);
	if (pmd_leaf(pmd))
		return leaf(pmd_val(pmd), PMD_SIZE);
	pte = READ_ONCE(*pte_offset_kernel(&pmd, address));
	return leaf(pte_present(pte) ? pte_val(pte) : 0, PAGE_SIZE);
}

struct kw_leaf kw_user_ram_at(unsigned long address)
{
	struct kw_leaf found = address < TASK_SIZE_MAX ? leaf_of(address) : leaf(0, 0);

	return kw_arch_maps_device(found.entry) ? leaf(0, 0) : found;
}

long kw_copy_from_user_ram(void *to, const void __user *from, size_t size)
{
	unsigned long first = (unsigned long)from, last = first + size - 1, left;

	if (!kw_user_ram_at(first).entry ||
	    ((first ^ last) & PAGE_MASK && !kw_user_ram_at(last).entry))
		return -EFAULT;
	/*
	 * In some kernels, HARDENED_USERCOPY has copy_from_user_nofault() look @to up under
	 * vmalloc's lock, which the traced code may hold.
	 */
	pagefault_disable();
	left = raw_copy_from_user(to, from, size);
	pagefault_enable();
	return left ? -EFAULT : 0;
}
