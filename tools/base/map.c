// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
/* It needs size_t. */
#include <libiberty/hashtab.h>

#include "base/map.h"
#include "base/pool.h"

static hashval_t hash_of(const void *entry)
{
	return (hashval_t)(*(const u64 *)entry * HASH_FACTOR >> 32);
}

static int have_same_key(const void *a, const void *b)
{
	return *(const u64 *)a == *(const u64 *)b;
}

static void *allocate(size_t count, size_t size)
{
	return memset(must_realloc(NULL, count * size), 0, count * size);
}

void *map_find(const struct map *map, u64 key)
{
	return map->table ? htab_find(map->table, &key) : NULL;
}

void map_put(struct map *map, void *entry)
{
	if (!map->table)
		map->table = htab_create_alloc(0, hash_of, have_same_key, NULL, allocate, free);
	*htab_find_slot(map->table, entry, INSERT) = entry;
}

void map_remove(struct map *map, u64 key)
{
	if (map_find(map, key))
		htab_remove_elt(map->table, &key);
}

size_t map_count(const struct map *map)
{
	return map->table ? htab_elements(map->table) : 0;
}

struct sweep {
	htab_t table;
	bool (*drop)(void *entry, void *context);
	void *context;
};

static int sweep_slot(void **slot, void *data)
{
	const struct sweep *sweep = data;

	if (sweep->drop(*slot, sweep->context))
		htab_clear_slot(sweep->table, slot);
	return true;
}

void map_sweep(struct map *map, bool (*drop)(void *entry, void *context), void *context)
{
	if (map->table)
		htab_traverse(map->table, sweep_slot,
			      &(struct sweep) { map->table, drop, context });
}
