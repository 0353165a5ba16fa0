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

enum sort { SORT_BY_PLACE, SORT_BY_COUNT, SORT_BY_SUM, SORT_BY_MAX };

struct ranking {
	enum sort sort;
	u64 top;	/* how many rows are shown; 0 for all */
};

/* Takes over @key, which is from malloc(). False if there is no room for another row. */
bool table_add(struct table *table, u32 id, char *key, const struct kwitness_tally *tally);
/* The same for one value. */
bool table_count(struct table *table, u32 id, char *key, __int128 value);

/* From the highest down. Within a place, that is by count. */
void table_sort(struct table *table, enum sort sort);
void table_clear(struct table *table);

#endif
