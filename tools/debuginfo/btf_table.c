// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "debuginfo/btf_table.h"
#include "uapi/btf_tails.h"

static bool index_entries(struct btf_table *table, size_t size)
{
	u32 *offsets = pool_reserve(size / sizeof(struct btf_type) * sizeof(u32)), count = 0;
	size_t at = 0;

	while (at + sizeof(struct btf_type) <= size) {
		const struct btf_type *entry = (const struct btf_type *)(table->entries + at);
		size_t kind = btf_kind(entry);

		if (!kind || kind >= ARRAY_SIZE(kwitness_btf_tails))
			return false;
		offsets[count++] = (u32)at;
		at += sizeof(*entry) + kwitness_btf_tails[kind].once;
		at += (size_t)kwitness_btf_tails[kind].each * btf_vlen(entry);
	}
	table->offsets = offsets;
	table->end_id = table->first_id + count;
	return at == size;
}

bool btf_table_open(struct btf_table *table, const char *data, size_t size,
		    const struct btf_table *base)
{
	const struct btf_header *header = (const struct btf_header *)data;
	u64 entries_at, strings_at;

	if (size < sizeof(*header) || header->magic != BTF_MAGIC)
		return false;
	entries_at = (u64)header->hdr_len + header->type_off;
	strings_at = (u64)header->hdr_len + header->str_off;
	if (entries_at % sizeof(u32) || entries_at + header->type_len > size ||
	    strings_at + header->str_len > size ||
	    (header->str_len && data[strings_at + header->str_len - 1]))
		return false;
	/* Only a module's strings do not start with the empty one. */
	if (!base && (!header->str_len || data[strings_at]))
		return false;
	*table = (struct btf_table) {
		.base = base,
		.first_id = base ? base->end_id : 1,
		.entries = data + entries_at,
		.strings = data + strings_at,
		.first_string = base ? base->end_string : 0,
	};
	table->end_string = table->first_string + header->str_len;
	return index_entries(table, header->type_len);
}
