// SPDX-License-Identifier: GPL-2.0
#include <linux/memory.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/nodemask.h>
#include <linux/sizes.h>

#include "arch/arch.h"
#include "arch/ram.h"

/* The kernel tells RAM from a device's memory in pieces of this size, or larger ones. */
#define PIECE_PAGES (SZ_2M / PAGE_SIZE)

struct kw_ram_window kw_ram_windows[KW_NR_RAM_WINDOWS] __read_mostly;

/* Keeps memory from leaving while the windows are being found. */
static DEFINE_MUTEX(lock);

static unsigned long address_of(unsigned long pfn)
{
	return (unsigned long)pfn_to_kaddr(pfn);
}

static void keep_if_longer(unsigned long first_pfn, unsigned long end_pfn)
{
	struct kw_ram_window found = { address_of(first_pfn), PFN_PHYS(end_pfn - first_pfn - 1) };
	unsigned int i;

	for (i = 0; first_pfn < end_pfn && i < KW_NR_RAM_WINDOWS; i++)
		if (found.size > kw_ram_windows[i].size)
			swap(found, kw_ram_windows[i]);
}

static void find_windows(void)
{
	/* A PC has devices within the first piece. */
	unsigned long first = PIECE_PAGES, pfn = first;
	int node;

	for_each_online_node(node) {
		unsigned long start = ALIGN(node_start_pfn(node), PIECE_PAGES);

		if (start > pfn) {
			keep_if_longer(first, pfn);
			pfn = start;
			first = start;
		}
		for (; pfn + PIECE_PAGES <= node_end_pfn(node); pfn += PIECE_PAGES) {
			if (!kw_arch_is_device_memory(address_of(pfn)))
				continue;
			keep_if_longer(first, pfn);
			first = pfn + PIECE_PAGES;
			cond_resched();
		}
	}
	keep_if_longer(first, pfn);
}

/* A device may take the place of memory that leaves. Readers see a size change, and no more. */
static int on_memory_change(struct notifier_block *block, unsigned long event, void *data)
{
	const struct memory_notify *change = data;
	struct kw_ram_window *window;
	unsigned long start, end;

	if (event != MEM_OFFLINE)
		return NOTIFY_OK;
	start = address_of(change->start_pfn) - PAGE_SIZE;
	end = address_of(change->start_pfn + change->nr_pages);
	mutex_lock(&lock);
	for (window = kw_ram_windows; window < kw_ram_windows + KW_NR_RAM_WINDOWS; window++)
		if (start < window->start + window->size && end > window->start)
			WRITE_ONCE(window->size, max(start, window->start) - window->start);
	mutex_unlock(&lock);
	synchronize_rcu();
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = on_memory_change };

int kw_ram_init(void)
{
	int err = register_memory_notifier(&notifier);

	if (err)
		return err;
	mutex_lock(&lock);
	find_windows();
	mutex_unlock(&lock);
	return 0;
}

void kw_ram_exit(void)
{
	unregister_memory_notifier(&notifier);
}
