/* SPDX-License-Identifier: GPL-2.0 */
/* Names addresses from the files of followed modules, by where each load has put them. */
#ifndef KW_LOAD_HISTORY_H
#define KW_LOAD_HISTORY_H

#include "kernel/kernel.h"

struct load_history {
	struct object *files;
	/* Asks for the loads that a follower has seen. */
	bool (*read)(void *context, u32 probe, struct kwitness_loads *loads);
	void *context;
	struct symbol found;
};

/* The symbol that held @address at that time, or NULL. It lasts until the next call. */
const struct symbol *load_history_find(struct load_history *history, u64 address, u64 time_ns);

#endif
