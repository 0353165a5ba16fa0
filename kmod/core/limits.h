/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_LIMITS_H
#define KW_LIMITS_H

#include <linux/mm.h>
#include <linux/sizes.h>

#define KW_MAX_PROBES		131072
#define KW_MAX_OPS		1024
#define KW_MAX_SLOTS		256
#define KW_MAX_KEYS		32
/* A record is built in a kretprobe instance, which holds 4096 bytes. */
#define KW_MAX_RECORD_SIZE	4064
#define KW_MAX_CALLS		65536
#define KW_DEFAULT_CALLS	2048
#define KW_MAX_RETURNS		1024
/* In a session: the storage of user calls in progress, and the callers that are watched. */
#define KW_MAX_FRAME_BYTES	SZ_256M
#define KW_MAX_CALLERS		65536
/* On PREEMPT_RT: the storage of those calls that forked children have inherited. */
#define KW_FORK_RESERVE		SZ_4M
#define KW_MAX_USER_STACK	SZ_1M
#define KW_MIN_RING_SIZE	PAGE_SIZE
#define KW_MAX_RING_SIZE	SZ_1G

/* Of all sessions, debugfs and the API together: see core/charge.h. */
static inline u64 kw_max_memory(void)
{
	return (u64)totalram_pages() / 2 << PAGE_SHIFT;
}

/* A large table is refused, before the OOM killer is woken for it. */
#define KW_GFP_TABLE		(GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
/* A traced task does not wake the OOM killer for this memory. */
#define KW_GFP_IN_HANDLER	(GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN)

/* Whether that much can be allocated with no risk of waking the OOM killer. */
static inline bool kw_memory_to_spare(u64 bytes)
{
	long reserve = totalram_pages() / 32;

	return bytes >> PAGE_SHIFT <= max(si_mem_available() - reserve, 0L) / 2;
}

#endif
