/* SPDX-License-Identifier: GPL-2.0 */
/* A program can map a device's registers, and pass their address as any other pointer. */
#ifndef KW_PAGE_TABLES_H
#define KW_PAGE_TABLES_H

#include <linux/types.h>

/* A page table's entry, and the size of what it maps. */
struct kw_leaf {
	u64 entry;
	unsigned long size;
};

/* For the next two, interrupts must be off. That keeps the task's page tables from being freed. */

/* The entry is 0 if nothing is mapped there, or a device is. */
struct kw_leaf kw_user_ram_at(unsigned long address);

/* Copies a page's size at most, with no fault and never from a device. The CPU must have the mm. */
long kw_copy_from_user_ram(void *to, const void __user *from, size_t size);

/* In each architecture's memory.c: whether a page table's leaf, at any level, is uncached. */
bool kw_arch_maps_device(u64 entry);

#endif
