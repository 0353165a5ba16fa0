/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Most kernel pointers lead into RAM's direct map, or the task's stack. No device is there, so
 * these can be read in line, after a compare or two. kw_read_memory() is for all others.
 */
#ifndef KW_ARCH_RAM_H
#define KW_ARCH_RAM_H

#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

/* An unbroken stretch of the direct map. RAM goes on for at least a page after its end. */
struct kw_ram_window {
	unsigned long start, size;
};

/* The longest is first. There are two, as most machines have their devices just below 4 GiB. */
#define KW_NR_RAM_WINDOWS 2
extern struct kw_ram_window kw_ram_windows[KW_NR_RAM_WINDOWS];

static __always_inline bool kw_is_in_window(unsigned long address, unsigned int window)
{
	/* Either size will do: whoever shrinks it then waits for this handler. */
	return address - kw_ram_windows[window].start < data_race(kw_ram_windows[window].size);
}

/* True only if a page's length from there is no device's. Needs interrupts off. */
static __always_inline bool kw_is_surely_ram(unsigned long address)
{
	return likely(kw_is_in_window(address, 0)) || kw_is_in_window(address, 1);
}

static __always_inline bool kw_word_is_surely_ram(unsigned long address)
{
	return likely(kw_is_in_window(address, 0)) ||
	       address - (unsigned long)task_stack_page(current) <= THREAD_SIZE - sizeof(u64) ||
	       kw_is_in_window(address, 1);
}

/*
 * For an address that one of those has passed. False if its page is taken out of the map, as a
 * secret one is. No fault is ever served there, so page faults need not be turned off.
 */
static __always_inline bool kw_load_ram(unsigned long address, u64 *word)
{
	__get_kernel_nofault(word, (const u64 *)address, u64, fault);
	return true;
fault:
	return false;
}

int kw_ram_init(void);
void kw_ram_exit(void);

#endif
