// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/pool.h"

static int compare_keys(const void *one, const void *other)
{
	u64 a = *(const u64 *)one, b = *(const u64 *)other;

	return (a > b) - (a < b);
}

void *map_find(const struct map *map, u64 key)
{
	void **node = tfind(&key, &map->root, compare_keys);

	return node ? *node : NULL;
}

void map_put(struct map *map, void *entry)
{
	void **node = tfind(entry, &map->root, compare_keys);

	if (node)
		*node = entry;
	else if (tsearch(entry, &map->root, compare_keys))
		map->count++;
	else
		exit_out_of_memory();
}

void map_remove(struct map *map, u64 key)
{
	map->count -= !!tdelete(&key, &map->root, compare_keys);
}

size_t map_count(const struct map *map)
{
	return map->count;
}

struct sweep {
	struct map kept;
	bool (*drop)(void *entry, void *context);
	void *context;
};

static void sweep_node(const void *node, VISIT visit, void *data)
{
	void *entry = *(void *const *)node;
	struct sweep *sweep = data;

	if ((visit == leaf || visit == postorder) && !sweep->drop(entry, sweep->context))
		map_put(&sweep->kept, entry);
}

static void keep_entry(void *entry)
{
}

void map_clear(struct map *map)
{
	tdestroy(map->root, keep_entry);
	*map = (struct map) {};
}

/* A tree cannot change while it is walked, nor be searched once an entry has been freed. */
void map_sweep(struct map *map, bool (*drop)(void *entry, void *context), void *context)
{
	struct sweep sweep = { .drop = drop, .context = context };

	twalk_r(map->root, sweep_node, &sweep);
	tdestroy(map->root, keep_entry);
	*map = sweep.kept;
}
