/* SPDX-License-Identifier: GPL-2.0 */
/* The state of a wrapped probe. Handlers only read it. */
#ifndef KW_HOOKS_WRAPPING_H
#define KW_HOOKS_WRAPPING_H

#include "hooks/kprobe/kprobe.h"

struct kw_cells {
	struct kw_cell_cache __percpu *caches;
	struct kw_cell_pool *pool;
};

/* What is left for the return of a call whose entry only keeps the argument registers. */
enum kw_route {
	KW_ROUTE_GENERAL,
	KW_ROUTE_COPY_TO_RING,		/* arguments, and then at most the result */
	KW_ROUTE_TALLY_DURATION,	/* with no key */
};

/* Their statuses are one word. */
#define KW_MAX_COPIED_SLOTS 8

struct kw_wrapping {
	/* It becomes a kretprobe in place if the function turns out not to be wrappable. */
	struct kw_kprobe kprobe;

	unsigned long quick_site;	/* @site while it is live, unless its tasks are narrowed */
	unsigned long site;		/* 0 once the function has gone */
	unsigned long stub, body;
	struct kw_cells cells;

	bool is_deferred;		/* all of its program can wait for the return */
	enum kw_route route;
	struct kw_ring __percpu *ring;
	u64 head;			/* the first 8 bytes of a record from a task's context */
	u8 arguments[KW_MAX_COPIED_SLOTS];	/* by slot */
	unsigned long nr_arguments, nr_slots, record_size;

	struct hlist_node by_site;
	struct kw_redirection *redirection;
	struct kw_fallback *fallback;
	/* Once it has stopped. Stragglers are hits that have not reached the stub. */
	enum { KW_UNEXAMINED, KW_NO_STRAGGLERS, KW_AWAITING_STRAGGLERS, KW_BYPASSED } stragglers;
};

static __always_inline struct kw_wrapping *kw_wrapping(const struct kw_probe *probe)
{
	return container_of(probe, struct kw_wrapping, kprobe.probe);
}

#endif
