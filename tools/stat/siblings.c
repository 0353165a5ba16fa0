// SPDX-License-Identifier: GPL-2.0
#include "stat/siblings.h"

#include <search.h>
#include <string.h>

#include "base/pool.h"

static int compare_numbers(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int compare_places(const void *left, const void *right)
{
	const struct place *a = left, *b = right;
	int order = compare_numbers((uintptr_t)a->probe, (uintptr_t)b->probe) ?:
		    strcmp(a->title, b->title) ?: strcmp(a->group ?: "", b->group ?: "");

	if (order || place_is_usdt(a))
		return order;
	return strcmp(a->symbol, b->symbol) ?: compare_numbers(a->line, b->line) ?:
	       compare_numbers(a->offset, b->offset);
}

static u32 find_first(struct siblings *siblings, const struct place *place)
{
	struct place **first;

	if (place->copies.first_id)
		return place->copies.first_id;
	if (!place_is_usdt(place) && !(place->binary && siblings->joins_files))
		return place->id;
	/* The array of places grows by copying, so the old one stays good. */
	first = tsearch(place, &siblings->firsts, compare_places);
	if (!first)
		exit_out_of_memory();
	return (*first)->id;
}

u32 siblings_first(struct siblings *siblings, const struct output *output,
		   const struct place *place)
{
	while (siblings->count < place->id) {
		u32 id = find_first(siblings, &output->places[siblings->count]);

		*pool_append(siblings->first_ids, siblings->count) = id;
	}
	return siblings->first_ids[place->id - 1];
}
