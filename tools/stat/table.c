// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
/* It needs size_t. */
#include <libiberty/hashtab.h>

#include "base/pool.h"
#include "stat/table.h"

static hashval_t hash_of(const void *entry)
{
	const struct row *row = entry;

	return iterative_hash(row->key, strlen(row->key), row->id);
}

static int are_same(const void *one, const void *other)
{
	const struct row *a = one, *b = other;

	return a->id == b->id && !strcmp(a->key, b->key);
}

static struct row *append(struct table *table, const struct row *empty)
{
	struct row *row = must_realloc(NULL, sizeof(*row));
	void **slot = htab_find_slot(table->index, empty, INSERT);

	if (!slot)
		exit_out_of_memory();
	if (table->nr_rows == table->capacity) {
		table->capacity = 2 * table->capacity + 1;
		table->rows = must_realloc(table->rows, table->capacity * sizeof(struct row *));
	}
	*row = *empty;
	*slot = row;
	table->rows[table->nr_rows++] = row;
	table->nr_keyed += !!*row->key;
	return row;
}

bool table_add(struct table *table, u32 id, char *key, const struct kwitness_tally *tally)
{
	const struct row wanted = { .id = id, .key = key };
	struct row *row;

	table->index = table->index ?: htab_try_create(0, hash_of, are_same, NULL);
	if (!table->index)
		exit_out_of_memory();
	row = htab_find(table->index, &wanted);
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

void table_clear(struct table *table)
{
	for (size_t i = 0; i < table->nr_rows; i++) {
		free(table->rows[i]->key);
		free(table->rows[i]);
	}
	free(table->rows);
	if (table->index)
		htab_delete(table->index);
	*table = (struct table) {};
}
