// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/pool.h"
#include "stack/perf_map.h"

/* What the tree and malloc() add to each entry. */
#define OVERHEAD 48

struct known_site {
	u64 address;
	const struct frame_site *site;
};

/* Ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct named_code *a = left, *b = right;

	return (a->start > b->last) - (a->last < b->start);
}

static struct named_code *find_overlap(const struct perf_map *map, u64 start, u64 last)
{
	const struct named_code wanted = { .start = start, .last = last };
	struct named_code **node = tfind(&wanted, &map->tree, compare_ranges);

	return node ? *node : NULL;
}

static void insert(struct perf_map *map, u64 start, u64 last, const char *name, u64 replaced_ns)
{
	size_t size = strlen(name) + 1;
	struct named_code *code = must_realloc(NULL, sizeof(*code) + size);

	*code = (struct named_code) { .start = start, .last = last, .replaced_ns = replaced_ns };
	memcpy(code->name, name, size);
	if (!tsearch(code, &map->tree, compare_ranges))
		exit_out_of_memory();
	map->memory += sizeof(*code) + size + OVERHEAD;
}

static bool release_site(void *entry, void *context)
{
	site_put(((struct known_site *)entry)->site);
	free(entry);
	return true;
}

static void release(void *code)
{
	map_sweep(&((struct named_code *)code)->sites, release_site, NULL);
	free(code);
}

/* Code that is partly overwritten is dead. Its rest stays, to tell that the place was in use. */
static void add_code(struct perf_map *map, u64 start, u64 last, const char *name, u64 written_ns)
{
	struct named_code *old = find_overlap(map, start, last);
	u64 replaced_ns = old ? written_ns : 0;

	if (old && old->start == start && old->last == last && !strcmp(old->name, name))
		return;
	for (; old; old = find_overlap(map, start, last)) {
		tdelete(old, &map->tree, compare_ranges);
		map->memory -= sizeof(*old) + strlen(old->name) + 1 + OVERHEAD;
		if (old->start < start)
			insert(map, old->start, start - 1, "", 0);
		if (old->last > last)
			insert(map, last + 1, old->last, "", 0);
		release(old);
	}
	insert(map, start, last, name, replaced_ns);
}

/* The JVM writes 0x before it, and others do not. */
static bool take_number(char **at, u64 *number)
{
	if (!isxdigit((u8)**at))
		return false;
	errno = 0;
	*number = strtoull(*at, at, 16);
	if (errno || **at != ' ')
		return false;
	*at += strspn(*at, " ");
	return true;
}

static void end_line(struct perf_map *map, u64 written_ns)
{
	bool is_cut = map->length > PERF_MAP_LONGEST_LINE;
	size_t length = is_cut ? utf8_whole_length(map->line, PERF_MAP_LONGEST_LINE) : map->length;
	bool has_nul = memchr(map->line, 0, length);
	char *at = map->line;
	u64 start, size;

	memcpy(map->line + length, is_cut ? "..." : "", is_cut ? sizeof("...") : 1);
	map->length = 0;
	if (take_number(&at, &start) && take_number(&at, &size) && size &&
	    size - 1 <= UINT64_MAX - start)
		add_code(map, start, start + (size - 1), has_nul ? "" : at, written_ns);
}

void perf_map_feed(struct perf_map *map, const char *bytes, size_t size, u64 written_ns)
{
	for (const char *end = bytes + size; bytes < end;) {
		const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
		size_t kept = min_u64((size_t)((newline ?: end) - bytes),
				      PERF_MAP_LONGEST_LINE + 1 - map->length);

		memcpy(map->line + map->length, bytes, kept);
		map->length += kept;
		if (!newline)
			return;
		end_line(map, written_ns);
		bytes = newline + 1;
	}
}

void perf_map_clear(struct perf_map *map)
{
	tdestroy(map->tree, release);
	*map = (struct perf_map) {};
}

struct named_code *perf_map_find(const struct perf_map *map, u64 address, u64 time_ns)
{
	struct named_code *code = find_overlap(map, address, address);

	return code && *code->name && code->replaced_ns <= time_ns ? code : NULL;
}

const struct frame_site *named_code_site(struct named_code *code, u64 address, const char *module)
{
	struct known_site *known = map_find(&code->sites, address);
	const struct source source = { .function = code->name };

	if (known)
		return known->site;
	known = must_realloc(NULL, sizeof(*known));
	known->address = address;
	known->site = site_copy(&(struct frame_site) {
		.module = module, .offset = address - code->start, .sources = &source,
		.nr_sources = 1,
	});
	map_put(&code->sites, known);
	return known->site;
}
