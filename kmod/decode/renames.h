/* SPDX-License-Identifier: GPL-2.0 */
/* Whether any dentry was renamed during a walk. This never waits for a rename to end. */
#ifndef KW_DECODE_RENAMES_H
#define KW_DECODE_RENAMES_H

#include <linux/dcache.h>

/* It reads the bare count: on PREEMPT_RT, a reader of the outer one takes the writer's lock. */
static __always_inline unsigned int kw_renames_begin(void)
{
	return raw_seqcount_begin(&rename_lock.seqcount.seqcount);
}

static __always_inline bool kw_renames_since(unsigned int begun)
{
	return read_seqcount_retry(&rename_lock.seqcount.seqcount, begun);
}

#endif
