/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a perf map, "START SIZE NAME" in hex, with which a runtime names its code. */
#ifndef KW_PERF_MAP_H
#define KW_PERF_MAP_H

#include "base/map.h"
#include "output/stack.h"

#define PERF_MAP_LONGEST_LINE 1024

struct named_code {
	u64 start, last;
	/* Earlier code was here, and may have been until then; else 0. On CLOCK_REALTIME. */
	u64 replaced_ns;
	struct map sites;	/* by address */
	char name[];		/* empty for what is left of replaced code */
};

/* A zeroed map is empty. */
struct perf_map {
	void *tree;		/* of struct named_code, none of which overlap */
	size_t memory;
	/* The line whose end has not come yet. */
	char line[PERF_MAP_LONGEST_LINE + sizeof("...")];
	size_t length;
};

/* Takes the next bytes of the file, which had been written by @written_ns. */
void perf_map_feed(struct perf_map *map, const char *bytes, size_t size, u64 written_ns);
void perf_map_clear(struct perf_map *map);

/* NULL unless it is certain what was at @address at that time. It lasts until the map changes. */
struct named_code *perf_map_find(const struct perf_map *map, u64 address, u64 time_ns);

/* Likewise, unless it is held. */
const struct frame_site *named_code_site(struct named_code *code, u64 address, const char *module);

#endif
