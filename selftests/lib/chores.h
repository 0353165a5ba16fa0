/* SPDX-License-Identifier: GPL-2.0 */
/* A load that reaches many parts of the kernel. It gives up on any wrong result. */
#ifndef KW_CHORES_H
#define KW_CHORES_H

#include <stdbool.h>

/* Two processes do all of them, each in an order of its own. */
void do_chores(void);

/* Those that change the whole machine: CPU hot-plug, modules, other tracers, dropped caches. */
void do_heavy_chores(void);

/* Nothing happens where that CPU cannot go offline. */
void plug_cpu(bool in);
void replug_cpu(void);

#endif
