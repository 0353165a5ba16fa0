/* SPDX-License-Identifier: GPL-2.0 */
/* The hook for the tracepoints of the kernel and of modules. All of it sleeps. */
#ifndef KW_TRACEPOINT_HOOK_H
#define KW_TRACEPOINT_HOOK_H

#include "core/probe.h"

/* Finds the tracepoint "NAME" or "MODULE:NAME". With @probe NULL, that is all it does. */
int kw_tracepoint_hook(struct kw_probe *probe, const char *name, struct kw_refusal *why);
int kw_tracepoint_arm(struct kw_probe *probe, struct kw_refusal *why);

/* Returns once no handler of these probes runs. */
void kw_tracepoint_unhook_all(struct list_head *probes);

int kw_tracepoints_init(void);
void kw_tracepoints_exit(void);

#endif
