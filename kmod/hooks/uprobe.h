/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hook for programs and libraries: breakpoints on a function's entry and on
 * its return instructions. The kernel's return probes are not used, because the
 * return address that they replace kills a program that unwinds or switches stacks.
 */
#ifndef KW_UPROBE_H
#define KW_UPROBE_H

#include "core/probe.h"

/* What the user probes of one owner share. */
struct kw_uprobes;

/* An ERR_PTR on failure. @tasks outlives it. */
struct kw_uprobes *kw_uprobes_new(const struct kw_tasks *tasks);

/* After a change to the selection that may have left tasks out. A spreading must follow. */
int kw_uprobes_reselect(struct kw_uprobes *shared);

/* After kw_probes_stop() for all of them. It settles the calls that never returned. */
void kw_uprobes_free(struct kw_uprobes *shared);

/* Sets the breakpoints. On failure too, kw_probes_stop() must follow. */
int kw_uprobe_hook(struct kw_probe *probe, const struct kw_description *description,
		   struct kw_uprobes *shared, struct kw_refusal *why);

/* After more processes were selected: gives them the breakpoints. */
int kw_uprobe_spread_all(struct list_head *probes);

/* Whether its file has been written to, while it is hooked. */
bool kw_uprobe_is_stale(const struct kw_probe *probe);

/* Returns once no handler of these probes runs. */
void kw_uprobe_unhook_all(struct list_head *probes);
void kw_uprobe_free(struct kw_probe *probe);

#endif
