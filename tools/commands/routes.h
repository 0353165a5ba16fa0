/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which places get the records of each of the module's probes. Probes on one function share
 * one of those, and a system call has one more for each entry of 32-bit programs.
 */
#ifndef KW_ROUTES_H
#define KW_ROUTES_H

#include "output/output.h"
#include "session/session.h"

struct route {
	u32 *place_ids;
	size_t count;
	enum kwitness_role role;
	u32 first_id;		/* of its span, which is where the starts are counted */
	u64 nr_unfinished;	/* records that have been read after the stop */
};

/* By the module's id, from 1. */
struct routes {
	struct route *items;
	size_t count;
};

void routes_add(struct routes *routes, u32 probe, u32 place_id, enum kwitness_role role,
		u32 first_id);

/* NULL if that probe has no place. */
static inline const struct route *routes_find(const struct routes *routes, u32 probe)
{
	return probe - 1 < routes->count && routes->items[probe - 1].count ?
		&routes->items[probe - 1] : NULL;
}

/* Sets the counts of all places. If it fails, the session has the refusal. */
bool routes_read_counts(const struct routes *routes, struct session *session, struct place *places,
			size_t nr_places);

#endif
