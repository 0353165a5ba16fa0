/* SPDX-License-Identifier: GPL-2.0 */
/* The hook that works everywhere: a kretprobe for a call, a kprobe for a point. */
#ifndef KW_KPROBE_H
#define KW_KPROBE_H

#include "core/probe.h"

/* Registers the hook, disabled. */
int kw_kprobe_register(struct kw_probe *probe, struct kw_refusal *why);
int kw_kprobe_arm(struct kw_probe *probe, struct kw_refusal *why);
/* For any armed probe, before it goes live: refuses a kretprobe that another tracer would break. */
int kw_kprobe_check_rivals(struct kw_probe *probe, struct kw_refusal *why);

/* Returns once no handler runs. Calls in progress return unnoticed. */
void kw_kprobe_unregister_all(struct list_head *probes);

/* The kernel's own count. It is right if this is called at least once per 2^32 misses. */
u64 kw_kprobe_missed(struct kw_probe *probe);

int kw_kprobe_init(void);
void kw_kprobe_exit(void);

#endif
