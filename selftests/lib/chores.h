/* SPDX-License-Identifier: GPL-2.0 */
/* A load that reaches many parts of the kernel. It gives up on any wrong result. */
#ifndef KW_CHORES_H
#define KW_CHORES_H

#include <stdbool.h>

/* Two processes do all of them, each in an order of its own. */
void do_chores(void);

/* Those that change the whole machine: a module comes and goes, and caches are dropped. */
void do_heavy_chores(void);

/* Another tracer patches code, and its probe fires, while ours are on the functions that do so. */
void use_tracefs(void);

/* Nothing happens where that CPU cannot go offline. */
void plug_cpu(bool in);
void replug_cpu(void);

#endif
