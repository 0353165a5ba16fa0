// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>

#include "arch/arch.h"

/* Devices have the region between these two to themselves. */
bool kw_arch_is_device_memory(unsigned long address)
{
	return address >= VMALLOC_END && address < (unsigned long)vmemmap;
}
