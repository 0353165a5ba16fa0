/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A wrapped function's calls while its ftrace site is shared with another tracer or a live patch,
 * which could overrule a redirection. One kretprobe, which is never armed, serves many probes:
 * their ftrace callback runs its entry. The calls have cells and end as wrapped calls do.
 */
#ifndef KW_HOOKS_FALLBACK_H
#define KW_HOOKS_FALLBACK_H

#include "core/probe.h"

struct ftrace_regs;

/* Both sleep. The probes share one, and each puts it once its last call has ended. */
int kw_fallback_get(struct kw_probe **probes, unsigned int count);
void kw_fallback_put(struct kw_probe *probe);

/* In the place of a redirection. Counts the hit or the miss. Needs kw_relay_get(). */
void kw_fallback_hook(struct kw_probe *probe, struct ftrace_regs *regs);

/* Under RCU: the cell of one of the current task's hooked returns, or NULL. */
struct kw_cell *kw_fallback_cell(struct llist_node *node);

#endif
