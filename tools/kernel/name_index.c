// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "kernel/name_index.h"

struct entry {
	const char *name;
	size_t position;
};

struct name_index {
	const struct symbols *symbols;
	struct entry entries[];
};

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct entry *)left)->name, ((const struct entry *)right)->name);
}

struct name_index *name_index_new(const struct symbols *symbols)
{
	struct name_index *index = pool_reserve(sizeof(*index) +
						symbols->count * sizeof(struct entry));

	index->symbols = symbols;
	for (size_t i = 0; i < symbols->count; i++)
		index->entries[i] = (struct entry) { symbols->all[i].name, i };
	qsort(index->entries, symbols->count, sizeof(struct entry), compare_names);
	return index;
}

static size_t first_not_before(const struct name_index *index, const char *name)
{
	size_t low = 0, high = index->symbols->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(index->entries[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct symbols *name_index_run(const struct name_index *index, const char *prefix)
{
	const struct symbols *symbols = index->symbols;
	size_t length = strlen(prefix), first = symbols->count, end = 0;
	struct symbols *run = pool_new(struct symbols);

	for (size_t i = first_not_before(index, prefix);
	     i < symbols->count && !strncmp(index->entries[i].name, prefix, length); i++) {
		first = min_u64(first, index->entries[i].position);
		end = max_u64(end, index->entries[i].position + 1);
	}
	run->all = symbols->all + first;
	run->count = first < end ? end - first : 0;
	run->text = symbols->text;
	run->init_text = symbols->init_text;
	return run;
}
