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

bool table_add(struct table *table, u32 id, char *key, const struct kwitness_tally *tally)
{
	const struct row wanted = { .id = id, .key = key };
	struct row **node = tfind(&wanted, &table->index, compare_keys);
	struct row *row = node ? *node : NULL;

	if (!row && (!*key || table->nr_keyed < MAX_KEYED_ROWS))
		row = append(table, &wanted);
	else
		free(key);
	if (row)
		histogram_add(&row->histogram, tally);
	return row;
}

static int compare_rows(const void *one, const void *other)
{
	const struct row *a = *(struct row *const *)one, *b = *(struct row *const *)other;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	if (a->histogram.count != b->histogram.count)
		return a->histogram.count > b->histogram.count ? -1 : 1;
	return strverscmp(a->key, b->key);
}

void table_sort(struct table *table)
{
	if (table->nr_rows)
		qsort(table->rows, table->nr_rows, sizeof(struct row *), compare_rows);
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
