/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own symbols, in the compressed table that /proc/kallsyms is printed from. */
#ifndef KW_CORE_TABLE_H
#define KW_CORE_TABLE_H

#include "kernel/kcore.h"
#include "kernel/symbols.h"

struct core_table;

/* A copy of it, or NULL unless it is of a known form. */
struct core_table *core_table_read(const struct kcore *kcore);
size_t core_table_count(const struct core_table *table);
/* Of the first symbol that is not below @address. */
size_t core_table_index(const struct core_table *table, u64 address);

/* These add to @symbols: those from @first up to @end, or those that begin with a prefix. */
void core_table_list(const struct core_table *table, size_t first, size_t end,
		     struct symbols *symbols);
void core_table_select(const struct core_table *table, const char *const *prefixes,
		       size_t nr_prefixes, struct symbols *symbols);

#endif
