/* SPDX-License-Identifier: GPL-2.0 */
/* Reads from addresses that nobody vouches for. Any context, unless they may page in. */
#ifndef KW_MEMORY_H
#define KW_MEMORY_H

#include <linux/types.h>

/* An operation's flag that is not part of the ABI: user memory may be paged in, which sleeps. */
#define KW_OP_F_PAGE_IN (1U << 15)

bool kw_is_user_address(unsigned long address);

/* Returns 0 or -EFAULT. @flags are those of the operation. */
int kw_read_memory(void *to, unsigned long from, size_t size, u16 flags);

/* For the handler of a user probe. May sleep. */
bool kw_read_own_memory(void *to, unsigned long from, size_t size);

/*
 * Returns the length of the string, at most @max, or -EFAULT. No NUL is added,
 * and the rest of the @max bytes may be overwritten.
 */
long kw_read_string(char *to, unsigned long from, size_t max, u16 flags, bool *truncated);

#endif
