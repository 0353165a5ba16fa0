/* SPDX-License-Identifier: GPL-2.0 */
/* Sends selected tasks' calls from a function's ftrace site to its stub. All of it sleeps. */
#ifndef KW_HOOKS_REDIRECT_H
#define KW_HOOKS_REDIRECT_H

#include "hooks/wrapper/wrapper.h"

/* Reserves the probe's site. False if another wrapper has it. */
bool kw_redirect_reserve(struct kw_probe *probe);
/* Gives up the site of a probe that is not redirected. */
void kw_redirect_release(struct kw_probe *probe);

/* Arms those wrapped probes that ftrace will take, and leaves the rest unarmed. */
void kw_redirect(struct kw_probe **probes, unsigned int count);
void kw_redirect_all(struct list_head *probes);

/* Enables the callback's fast path for a probe that has gone live. */
void kw_redirect_quicken(struct kw_probe *probe);
/* Disables it before a stop, since it would go on counting hits that could only be unfinished. */
void kw_redirect_slow_down(struct kw_probe *probe);

/* The probes are no longer live. Afterwards no call can be newly redirected to them. */
void kw_redirect_end_all(struct list_head *probes);

int kw_redirect_init(void);
void kw_redirect_exit(void);

#endif
