// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/pool.h"
#include "kernel/blacklist.h"
#include "kernel/kernel.h"

static int compare_starts(const void *left, const void *right)
{
	const struct barred_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void join_ranges(struct blacklist *blacklist)
{
	struct barred_range *last = blacklist->ranges;

	qsort(last, blacklist->count, sizeof(*last), compare_starts);
	for (size_t i = 1; i < blacklist->count; i++) {
		if (blacklist->ranges[i].start > last->end)
			*++last = blacklist->ranges[i];
		else
			last->end = max_u64(last->end, blacklist->ranges[i].end);
	}
	blacklist->count = (size_t)(last - blacklist->ranges) + 1;
}

/* Its lines are "0xSTART-0xEND NAME", with zeros where addresses are hidden. */
struct blacklist blacklist_read(void)
{
	char *file = read_file("/sys/kernel/debug/kprobes/blacklist", NULL);
	struct blacklist blacklist = {};

	for (char *at = file; at && *at; at++) {
		u64 start = strtoull(at, &at, 16), end = *at == '-' ? strtoull(at + 1, &at, 16) : 0;

		at = strchr(at, '\n');
		if (!start || !end || !at) {
			blacklist.count = 0;
			break;
		}
		*pool_append(blacklist.ranges, blacklist.count) =
			(struct barred_range) { start, end };
	}
	free(file);
	if (blacklist.count)
		join_ranges(&blacklist);
	return blacklist;
}

static int compare_with_range(const void *key, const void *element)
{
	const struct barred_range *range = element;
	u64 address = *(const u64 *)key;

	return address < range->start ? -1 : address >= range->end;
}

bool blacklist_spares(const struct blacklist *blacklist, const struct site *site)
{
	const struct symbol *symbol = site->kernel_symbol;

	if (!blacklist->count || site->kind == SITE_TRACEPOINT || site->object->file)
		return false;
	/* The kernel also refuses a clone whose original is on the blacklist. */
	if (!symbol->address || strchr(symbol->name, '.'))
		return false;
	return !bsearch(&symbol->address, blacklist->ranges, blacklist->count,
			sizeof(*blacklist->ranges), compare_with_range);
}
