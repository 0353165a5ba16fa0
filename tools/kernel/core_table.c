// SPDX-License-Identifier: GPL-2.0
/*
 * An entry is the number of its tokens, in one byte or two, and a byte for each. Together the
 * tokens spell the symbol's kind and then its name. The addresses are in an array of their own.
 */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "kernel/core_table.h"

#define NR_TOKENS 256
/* Most are copied at this size, which takes no loop. Only Rust's names make longer ones. */
#define SHORT_TOKEN 32
#define MAX_TOKEN 256
#define MAX_TOKENS_SIZE (8 << 10)
#define MAX_SYMBOLS (1 << 22)
#define MAX_ENTRY (2 + MAX_SYMBOL_LENGTH)
#define MAX_TEXT (MAX_TOKEN * MAX_SYMBOL_LENGTH + 1)
#define READ_SIZE (64 << 10)
#define TEXT_BLOCK_SIZE (1 << 20)

/* How an offset of 32 bits stands for an address. */
enum addressing {
	FROM_BASE,
	BELOW_ZERO_FROM_BASE,	/* x86 before 6.15: the others are per-CPU offsets */
	FROM_ITSELF,		/* since 7.0 */
};

struct core_table {
	u32 count;
	char tokens[NR_TOKENS][MAX_TOKEN];
	size_t token_lengths[NR_TOKENS];
	u8 *entries;
	int32_t *offsets;
	u64 base;
	enum addressing addressing;
};

static bool read_tokens(const struct kcore *kcore, struct core_table *table)
{
	u64 text_at = kcore_symbol(kcore, "kallsyms_token_table");
	u64 index_at = kcore_symbol(kcore, "kallsyms_token_index"), size = index_at - text_at;
	char text[MAX_TOKENS_SIZE] = {};
	u16 index[NR_TOKENS];

	if (size >= sizeof(text) || !kcore_read(kcore, text_at, text, size) ||
	    !kcore_read(kcore, index_at, index, sizeof(index)))
		return false;
	for (size_t i = 0; i < NR_TOKENS; i++) {
		if (index[i] >= size || strlen(text + index[i]) > MAX_TOKEN)
			return false;
		table->token_lengths[i] = strlen(text + index[i]);
		memcpy(table->tokens[i], text + index[i], table->token_lengths[i]);
	}
	return true;
}

static bool read_offsets(const struct kcore *kcore, struct core_table *table)
{
	u64 offsets_at = kcore_symbol(kcore, "kallsyms_offsets");
	u64 base_at = kcore_symbol(kcore, "kallsyms_relative_base");

	if (!kcore_read(kcore, kcore_symbol(kcore, "kallsyms_num_syms"), &table->count,
			sizeof(table->count)) ||
	    !table->count || table->count > MAX_SYMBOLS)
		return false;
	table->offsets = pool_reserve(table->count * sizeof(int32_t));
	if (!kcore_read(kcore, offsets_at, table->offsets, table->count * sizeof(int32_t)))
		return false;
	if (!base_at) {
		table->addressing = FROM_ITSELF;
		table->base = offsets_at;
		return true;
	}
	table->addressing = table->offsets[table->count - 1] < 0 ? BELOW_ZERO_FROM_BASE : FROM_BASE;
	return kcore_read(kcore, base_at, &table->base, sizeof(table->base));
}

static u64 address_of(const struct core_table *table, size_t index)
{
	s64 offset = table->offsets[index];

	if (table->addressing == BELOW_ZERO_FROM_BASE)
		return offset < 0 ? table->base - 1 - (u64)offset : (u64)offset;
	if (table->addressing == FROM_BASE)
		return table->base + (u32)offset;
	return table->base + index * sizeof(int32_t) + (u64)offset;
}

/* Returns where its tokens start. */
static inline const u8 *open_entry(const u8 *entry, size_t *nr_tokens)
{
	*nr_tokens = *entry++;
	if (*nr_tokens & 0x80)
		*nr_tokens = (*nr_tokens & 0x7f) | (size_t)*entry++ << 7;
	return entry;
}

/* Their size is not told: it shows only by going through them. */
static bool read_entries(const struct kcore *kcore, struct core_table *table)
{
	u64 address = kcore_symbol(kcore, "kallsyms_names");
	size_t size = 0, at = 0, nr_tokens;

	for (u32 left = table->count; left;) {
		u8 *entries = must_realloc(table->entries, size + READ_SIZE);

		table->entries = entries;
		size += kcore_read_some(kcore, address + size, entries + size, READ_SIZE);
		if (at + MAX_ENTRY > size)
			return false;
		for (; left && at + MAX_ENTRY <= size; left--) {
			at = (size_t)(open_entry(entries + at, &nr_tokens) - entries);
			if (!nr_tokens || nr_tokens > MAX_SYMBOL_LENGTH)
				return false;
			at += nr_tokens;
		}
	}
	return true;
}

struct core_table *core_table_read(const struct kcore *kcore)
{
	struct core_table *table = pool_new(struct core_table);

	if (read_tokens(kcore, table) && read_offsets(kcore, table) && read_entries(kcore, table))
		return table;
	free(table->entries);
	return NULL;
}

size_t core_table_count(const struct core_table *table)
{
	return table->count;
}

size_t core_table_index(const struct core_table *table, u64 address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (address_of(table, middle) < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Returns the length of the text, which starts with the kind and is given a NUL. */
static inline size_t spell(const struct core_table *table, const u8 *tokens, size_t count,
			   char *text)
{
	char *at = text;

	for (const u8 *end = tokens + count; tokens < end; tokens++) {
		size_t token = *tokens, length = table->token_lengths[token];

		memcpy(at, table->tokens[token], SHORT_TOKEN);
		if (length > SHORT_TOKEN)
			memcpy(at, table->tokens[token], length);
		at += length;
	}
	*at = '\0';
	return (size_t)(at - text);
}

void core_table_list(const struct core_table *table, size_t first, size_t end,
		     struct symbols *symbols)
{
	const u8 *entry = table->entries;
	size_t room = 0, nr_tokens;
	char *text = NULL;

	end = min_u64(end, table->count);
	for (size_t i = 0; i < min_u64(first, end); i++, entry += nr_tokens)
		entry = open_entry(entry, &nr_tokens);
	for (size_t i = first; i < end; i++, entry += nr_tokens) {
		size_t length;

		if (room < MAX_TEXT) {
			room = TEXT_BLOCK_SIZE;
			text = pool_reserve(room);
		}
		entry = open_entry(entry, &nr_tokens);
		length = spell(table, entry, nr_tokens, text);
		if (length > 1)
			symbols_add(symbols, address_of(table, i), text[0], text + 1, NULL);
		text += length + 1;
		room -= length + 1;
	}
}

struct selection {
	const char *const *prefixes;
	size_t nr_prefixes;
	/* By an entry's first two tokens, which nearly always rule it out. */
	u8 verdicts[NR_TOKENS * NR_TOKENS];
	char *text;	/* of MAX_TEXT bytes */
};

enum verdict { UNDECIDED, UNWANTED, MAY_BE_WANTED };

/* With @is_partial, whether it could be once the rest of the name follows. */
static bool is_wanted(const struct selection *selection, const char *name, bool is_partial)
{
	for (size_t i = 0; i < selection->nr_prefixes; i++) {
		const char *prefix = selection->prefixes[i];
		size_t same = 0;

		while (prefix[same] && prefix[same] == name[same])
			same++;
		if (!prefix[same] || (is_partial && !name[same]))
			return true;
	}
	return false;
}

static enum verdict judge(const struct core_table *table, struct selection *selection,
			  const u8 *tokens)
{
	return !spell(table, tokens, 2, selection->text) ||
	       is_wanted(selection, selection->text + 1, true) ? MAY_BE_WANTED : UNWANTED;
}

void core_table_select(const struct core_table *table, const char *const *prefixes,
		       size_t nr_prefixes, struct symbols *symbols)
{
	struct selection selection = {
		.prefixes = prefixes,
		.nr_prefixes = nr_prefixes,
		.text = must_realloc(NULL, MAX_TEXT),
	};
	const u8 *entry = table->entries;
	const char *text = selection.text;
	size_t nr_tokens, length;

	for (size_t i = 0, count = table->count; i < count; i++, entry += nr_tokens) {
		u16 pair;

		entry = open_entry(entry, &nr_tokens);
		memcpy(&pair, entry, sizeof(pair));
		if (selection.verdicts[pair] == UNDECIDED)
			selection.verdicts[pair] = judge(table, &selection, entry);
		/* What follows a lone token cannot spoil a prefix that it has. */
		if (selection.verdicts[pair] == UNWANTED)
			continue;
		length = spell(table, entry, nr_tokens, selection.text);
		if (length > 1 && is_wanted(&selection, text + 1, false))
			symbols_add(symbols, address_of(table, i), text[0],
				    pool_strndup(text + 1, length - 1), NULL);
	}
	free(selection.text);
}
