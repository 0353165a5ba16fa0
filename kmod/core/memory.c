// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "core/memory.h"

/* Divides a page, so a string that ends before an unmapped one is read whole. */
#define STRING_CHUNK 64

bool kw_is_user_address(unsigned long address)
{
	return untagged_addr(address) < TASK_SIZE_MAX;
}

static int read_user(void *to, unsigned long from, size_t size)
{
	/* A task with no mm still has some other process's memory mapped. */
	if (!current->mm)
		return -EFAULT;
	return kw_arch_read_user(to, (const void __user *)untagged_addr(from), size) ? -EFAULT : 0;
}

static int read_kernel(void *to, unsigned long from, size_t size)
{
	unsigned long last = from + size - 1;

	/* A record is no larger than a page, so a read touches two pages at most. */
	if (last < from || kw_arch_is_device_memory(from) ||
	    ((from ^ last) & PAGE_MASK && kw_arch_is_device_memory(last)))
		return -EFAULT;
	return copy_from_kernel_nofault(to, (const void *)from, size) ? -EFAULT : 0;
}

int kw_read_memory(void *to, unsigned long from, size_t size, bool user_only)
{
	if (!size)
		return 0;
	if (kw_is_user_address(from))
		return read_user(to, from, size);
	return user_only ? -EFAULT : read_kernel(to, from, size);
}

long kw_read_string(char *to, unsigned long from, size_t max, bool user_only, bool *truncated)
{
	size_t length = 0;
	char next;

	*truncated = false;
	while (length < max) {
		size_t chunk = min(max - length, STRING_CHUNK - (from + length) % STRING_CHUNK);
		size_t end = length + chunk;

		if (kw_read_memory(to + length, from + length, chunk, user_only))
			return -EFAULT;
		for (; length < end; length++)
			if (!to[length])
				return length;
	}
	*truncated = kw_read_memory(&next, from + max, 1, user_only) || next;
	return max;
}
