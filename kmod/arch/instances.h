/* SPDX-License-Identifier: GPL-2.0 */
/* Sees through the return addresses that kretprobes, ours or anyone's, have replaced. */
#ifndef KW_INSTANCES_H
#define KW_INSTANCES_H

#include <linux/types.h>

void kw_instances_init(void);

/* Whether kretprobes puts this in the place of a return address. */
bool kw_is_trampoline(unsigned long address);

/*
 * Given the link register of the innermost function, returns what it would
 * hold with no kretprobe in place, or 0 if that is not known. Any context.
 */
unsigned long kw_real_return_address(unsigned long link, bool at_entry);

#endif
