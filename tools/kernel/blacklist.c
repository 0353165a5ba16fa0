// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/pool.h"
#include "kernel/blacklist.h"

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
	return blacklist;
}

bool blacklist_spares(const struct blacklist *blacklist, const struct site *site)
{
	const struct symbol *symbol = site->kernel_symbol;

	if (!blacklist->count || site->kind == SITE_TRACEPOINT)
		return false;
	/* The kernel also refuses a clone whose original is on the blacklist. */
	if (!symbol->address || strchr(symbol->name, '.'))
		return false;
	for (size_t i = 0; i < blacklist->count; i++)
		if (symbol->address >= blacklist->ranges[i].start &&
		    symbol->address < blacklist->ranges[i].end)
			return false;
	return true;
}
