/* SPDX-License-Identifier: GPL-2.0 */
/* Indexes the caller's entries, each of which begins with its u64 key. A zeroed map is empty. */
#ifndef KW_MAP_H
#define KW_MAP_H

#include "base/base.h"

struct map {
	void *root;
	size_t count;
};

void *map_find(const struct map *map, u64 key);
/* Adds @entry, replacing any entry with the same key. */
void map_put(struct map *map, void *entry);
void map_remove(struct map *map, u64 key);
/* Forgets all entries, and frees none. */
void map_clear(struct map *map);
size_t map_count(const struct map *map);

/* Removes each entry for which @drop is true. @drop may free the entry, but not use the map. */
void map_sweep(struct map *map, bool (*drop)(void *entry, void *context), void *context);

#endif
