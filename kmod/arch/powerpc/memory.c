// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "arch/arch.h"

/* Devices have the region between these two to themselves. */
bool kw_arch_is_device_memory(unsigned long address)
{
	return address >= VMALLOC_END && address < (unsigned long)vmemmap;
}

/* The copy ends by closing user access, and an optimised kprobe does not restore it. */
long kw_arch_read_user(void *to, const void __user *from, size_t size)
{
	unsigned long access = user_access_save();
	long err = copy_from_user_nofault(to, from, size);

	user_access_restore(access);
	return err;
}
