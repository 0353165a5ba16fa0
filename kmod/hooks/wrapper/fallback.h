/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A wrapped function's calls while its ftrace site is shared with another tracer or a live patch,
 * which could overrule a redirection. One kretprobe, which is never armed, serves many probes:
 * their ftrace callback runs its entry. The calls have slots and end as wrapped calls do.
 */
#ifndef KW_HOOKS_FALLBACK_H
#define KW_HOOKS_FALLBACK_H

#include "core/probe.h"

struct ftrace_regs;

/* Gives the probes one shared kretprobe. Each puts it after its last call. Both sleep. */
int kw_fallback_get(struct kw_probe **probes, unsigned int count);
void kw_fallback_put(struct kw_probe *probe);

/* Hooks the return instead of redirecting. Counts the hit or miss. Needs kw_kprobe_batch_get(). */
void kw_fallback_hook(struct kw_probe *probe, struct ftrace_regs *regs);

/* Under RCU: the slot of one of the current task's hooked returns, or NULL. */
struct kw_call_slot *kw_fallback_slot(struct llist_node *node);

#endif
