// SPDX-License-Identifier: GPL-2.0
#include "commands/routes.h"

#include "base/pool.h"

void routes_add(struct routes *routes, u32 probe, u32 place_id, enum kwitness_role role,
		u32 first_id)
{
	struct route *route;

	while (routes->count < probe)
		(void)pool_append(routes->items, routes->count);
	route = &routes->items[probe - 1];
	route->role = role;
	route->first_id = first_id;
	*pool_append(route->place_ids, route->count) = place_id;
}

static void add_counts(struct kwitness_counts *sum, const struct kwitness_counts *counts)
{
	sum->hook = sum->hook ?: counts->hook;
	sum->state |= counts->state;
	sum->hits += counts->hits;
	sum->delivered += counts->delivered;
	sum->filtered += counts->filtered;
	sum->missed += counts->missed;
	for (unsigned int cause = 0; cause < KWITNESS_MAX_LOSSES; cause++)
		sum->lost[cause] += counts->lost[cause];
}

/* Moves @count of a span's hits from its first place, where they would be unfinished. */
static void take_from_first(const struct session *session, struct kwitness_counts *first, u64 count)
{
	first->hits -= count;
	first->lost[KWITNESS_LOSS_UNFINISHED] -= session->is_stopped ? count : 0;
}

static void count_route(const struct route *route, const struct session *session,
			struct kwitness_counts counts, struct place *places)
{
	struct kwitness_counts *first = &places[route->first_id - 1].counts;
	struct kwitness_counts *own = &places[*route->place_ids - 1].counts;

	if (route->role == KWITNESS_ROLE_END) {
		counts.hook = 0;
		add_counts(own, &counts);
		take_from_first(session, first, counts.hits);
	} else if (route->role == KWITNESS_ROLE_START) {
		for (size_t i = 0; i < route->count; i++)
			add_counts(&places[route->place_ids[i] - 1].counts,
				   &(struct kwitness_counts) { .hook = counts.hook });
		/* A start delivers to the table of open spans. */
		counts.lost[KWITNESS_LOSS_UNFINISHED] += session->is_stopped ? counts.delivered : 0;
		counts.delivered = 0;
		add_counts(first, &counts);
		own->hits += route->nr_unfinished;
		own->delivered += route->nr_unfinished;
		take_from_first(session, first, route->nr_unfinished);
	} else {
		counts.delivered += route->nr_unfinished;
		counts.lost[KWITNESS_LOSS_UNFINISHED] -= route->nr_unfinished;
		for (size_t i = 0; i < route->count; i++)
			add_counts(&places[route->place_ids[i] - 1].counts, &counts);
	}
}

static bool count_routes(const struct routes *routes, struct session *session, bool of_ends,
			 struct place *places)
{
	for (u32 probe = 1; probe <= routes->count; probe++) {
		const struct route *route = routes_find(routes, probe);
		struct kwitness_counts counts;

		if (!route || (route->role == KWITNESS_ROLE_END) != of_ends)
			continue;
		if (!session_counts(session, probe, &counts))
			return false;
		count_route(route, session, counts, places);
	}
	return true;
}

bool routes_read_counts(const struct routes *routes, struct session *session, struct place *places,
			size_t nr_places)
{
	for (size_t i = 0; i < nr_places; i++)
		places[i].counts = (struct kwitness_counts) {};
	/* In this order, no end is counted without its start. */
	return count_routes(routes, session, true, places) &&
	       count_routes(routes, session, false, places);
}
