/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a probe that only the wrapper's files use. Handlers only read it. */
#ifndef KW_HOOKS_WRAPPING_H
#define KW_HOOKS_WRAPPING_H

#include <linux/types.h>

struct kw_cells {
	struct kw_cell_cache __percpu *caches;
	struct kw_cell_pool *pool;
};

/* A plain probe has the first arguments in its first slots, and then at most the result. */
enum kw_route { KW_NOT_PLAIN, KW_PLAIN_TO_RING, KW_PLAIN_TO_TALLY };

struct kw_wrapping {
	unsigned long site;		/* 0 once the function has gone */
	unsigned long stub, body;	/* 0 unless the probe is wrapped */
	struct kw_cells cells;

	enum kw_route route;
	struct kw_ring __percpu *ring;
	u64 head;			/* the first 8 bytes of a record from a task's context */
	unsigned long nr_arguments, nr_slots, record_size;

	struct hlist_node by_site;
	struct kw_redirection *redirection;
};

#endif
