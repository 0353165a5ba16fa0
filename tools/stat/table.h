/* SPDX-License-Identifier: GPL-2.0 */
/* The histograms of all CPUs, by place and key. A zeroed table is empty. */
#ifndef KW_TABLE_H
#define KW_TABLE_H

#include "stat/histogram.h"

/* A row takes a little over 1K. */
#define MAX_KEYED_ROWS 100000

struct row {
	u32 id;		/* of its place */
	char *key;	/* as the format writes it, so no two rows look the same; or "" */
	struct histogram histogram;
};

struct table {
	void *index;	/* for tsearch() */
	struct row **rows;
	size_t nr_rows, nr_keyed, capacity;
};

/* Takes over @key, which is from malloc(). False if there is no room for another row. */
bool table_add(struct table *table, u32 id, char *key, const struct kwitness_tally *tally);

/* Sorts the rows by place, and then from the highest count down. */
void table_sort(struct table *table);
void table_clear(struct table *table);

#endif
