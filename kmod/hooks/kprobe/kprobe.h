/* SPDX-License-Identifier: GPL-2.0 */
/* The hook that works everywhere: a kretprobe for a call, a kprobe for a point. */
#ifndef KW_KPROBE_H
#define KW_KPROBE_H

#include <linux/kprobes.h>

#include "arch/replaced.h"
#include "hooks/hook.h"

struct kw_kprobe {
	struct kw_probe probe;
	struct kretprobe rp;		/* a point uses only rp.kp */
	struct kw_site site;
	u64 pool_misses;
	struct kw_replaced replaced;
	struct kw_kprobe_batch *batch;		/* NULL unless it was armed with others */
	struct hlist_node in_batch;
};

static inline struct kw_kprobe *kw_kprobe_of(struct kw_probe *probe)
{
	return container_of(probe, struct kw_kprobe, probe);
}

/* These are operations of kw_kprobe_hook, for a hook that falls back on it. */
int kw_kprobe_prepare(struct kw_probe *probe, const struct kw_description *description,
		      struct kw_refusal *why);
int kw_kprobe_dry_run(struct kw_probe *probe, const struct kw_description *description,
		      struct kw_refusal *why);
/* Registers a disabled kprobe or kretprobe. On success the probe belongs to kw_kprobe_hook. */
int kw_kprobe_register(struct kw_probe *probe, struct kw_refusal *why);

/* Estimates the bytes that the instances of a kretprobe take. */
u64 kw_pool_footprint(u32 nr_calls, size_t data_size);

#endif
