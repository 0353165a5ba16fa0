// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "stat/table.h"

static int compare_keys(const void *one, const void *other)
{
	const struct row *a = one, *b = other;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	return strcmp(a->key, b->key);
}

static struct row *append(struct table *table, const struct row *empty)
{
	struct row *row = must_realloc(NULL, sizeof(*row));

	*row = *empty;
	if (!tsearch(row, &table->index, compare_keys))
		exit_out_of_memory();
	if (table->nr_rows == table->capacity) {
		table->capacity = 2 * table->capacity + 1;
		table->rows = must_realloc(table->rows, table->capacity * sizeof(struct row *));
	}
	table->rows[table->nr_rows++] = row;
	table->nr_keyed += !!*row->key;
	return row;
}

static struct row *row_of(struct table *table, u32 id, char *key)
{
	const struct row wanted = { .id = id, .key = key };
	struct row **node = tfind(&wanted, &table->index, compare_keys);

	if (!node && (!*key || table->nr_keyed < MAX_KEYED_ROWS))
		return append(table, &wanted);
	free(key);
	return node ? *node : NULL;
}

bool table_add(struct table *table, u32 id, char *key, const struct kwitness_tally *tally)
{
	struct row *row = row_of(table, id, key);

	if (row)
		histogram_add(&row->histogram, tally);
	return row;
}

bool table_count(struct table *table, u32 id, char *key, __int128 value)
{
	struct row *row = row_of(table, id, key);

	if (row)
		histogram_count(&row->histogram, value);
	return row;
}

static __int128 figure_of(const struct row *row, enum sort sort)
{
	if (sort == SORT_BY_SUM)
		return row->histogram.sum;
	return sort == SORT_BY_MAX ? row->histogram.max : row->histogram.count;
}

static int compare_rows(const void *one, const void *other, void *context)
{
	const struct row *a = *(struct row *const *)one, *b = *(struct row *const *)other;
	enum sort sort = *(enum sort *)context;

	if (sort != SORT_BY_PLACE && figure_of(a, sort) != figure_of(b, sort))
		return figure_of(a, sort) > figure_of(b, sort) ? -1 : 1;
	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	if (a->histogram.count != b->histogram.count)
		return a->histogram.count > b->histogram.count ? -1 : 1;
	return strverscmp(a->key, b->key);
}

void table_sort(struct table *table, enum sort sort)
{
	if (table->nr_rows)
		qsort_r(table->rows, table->nr_rows, sizeof(struct row *), compare_rows, &sort);
}

static void free_row(void *row)
{
	free(((struct row *)row)->key);
	free(row);
}

void table_clear(struct table *table)
{
	tdestroy(table->index, free_row);
	free(table->rows);
	*table = (struct table) {};
}
