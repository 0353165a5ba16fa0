// SPDX-License-Identifier: GPL-2.0
#include "commands/routes.h"

#include "base/pool.h"

void routes_add(struct routes *routes, u32 probe, u32 place_id)
{
	struct route *route;

	while (routes->count < probe)
		(void)pool_append(routes->items, routes->count);
	route = &routes->items[probe - 1];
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

bool routes_read_counts(const struct routes *routes, struct session *session, struct place *places,
			size_t nr_places)
{
	for (size_t i = 0; i < nr_places; i++)
		places[i].counts = (struct kwitness_counts) {};
	for (u32 probe = 1; probe <= routes->count; probe++) {
		const struct route *route = &routes->items[probe - 1];
		struct kwitness_counts counts;

		if (!session_counts(session, probe, &counts))
			return false;
		for (size_t i = 0; i < route->count; i++)
			add_counts(&places[route->place_ids[i] - 1].counts, &counts);
	}
	return true;
}
