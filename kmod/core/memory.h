/* SPDX-License-Identifier: GPL-2.0 */
/* Reads from addresses that nobody vouches for. Any context; nothing faults or sleeps. */
#ifndef KW_MEMORY_H
#define KW_MEMORY_H

#include <linux/types.h>

bool kw_is_user_address(unsigned long address);

/* Returns 0 or -EFAULT. With @user_only, a kernel address fails. */
int kw_read_memory(void *to, unsigned long from, size_t size, bool user_only);

/*
 * Returns the length of the string, at most @max, or -EFAULT. No NUL is added,
 * and the rest of the @max bytes may be overwritten.
 */
long kw_read_string(char *to, unsigned long from, size_t max, bool user_only, bool *truncated);

#endif
