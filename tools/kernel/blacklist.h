/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that kprobes refuses. */
#ifndef KW_BLACKLIST_H
#define KW_BLACKLIST_H

#include "kernel/match.h"

/* Reading it all is quicker than asking the module about this many functions. */
#define BLACKLIST_PAYS_FROM 12

struct blacklist {
	struct barred_range { u64 start, end; } *ranges;	/* in order, and apart */
	size_t count;		/* 0 if it is not known */
};

struct blacklist blacklist_read(void);
/* Whether the site is certain not to be on the kprobes blacklist. */
bool blacklist_spares(const struct blacklist *blacklist, const struct site *site);

#endif
