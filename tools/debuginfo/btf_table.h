/* SPDX-License-Identifier: GPL-2.0 */
/* BTF's entries and strings, where they lie. libbpf would first copy the kernel's megabytes. */
#ifndef KW_BTF_TABLE_H
#define KW_BTF_TABLE_H

#include <bpf/btf.h>

#include "base/base.h"

/* A module's ids and string offsets go on where those of its base end. */
struct btf_table {
	const struct btf_table *base;
	u32 first_id, end_id;
	const char *entries;
	u32 *offsets;		/* in @entries, by id from @first_id on */
	const char *strings;
	u64 first_string, end_string;
};

/* @data is borrowed, and of this machine's byte order. False if it is damaged. */
bool btf_table_open(struct btf_table *table, const char *data, size_t size,
		    const struct btf_table *base);

/* @id must be one of this table's own, and not its base's. */
static inline const struct btf_type *btf_table_entry(const struct btf_table *table, u32 id)
{
	return (const struct btf_type *)(table->entries + table->offsets[id - table->first_id]);
}

/* Returns NULL for the empty string, and for an offset outside the table. */
static inline const char *btf_table_name(const struct btf_table *table, u32 offset)
{
	const char *name;

	if (offset < table->first_string)
		table = table->base;
	if (offset >= table->end_string)
		return NULL;
	name = table->strings + (offset - table->first_string);
	return *name ? name : NULL;
}

#endif
