// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "kernel/btf_entry.h"

/*
 * How many functions on each side are compared. Fewer would doubt sound entries, and more would
 * accept wrong ones.
 */
#define NEIGHBOURS 32

/* Later versions of pahole sort the entries by name, and omit those whose prototypes disagree. */
static bool is_sorted(const char *const *names, size_t count)
{
	size_t descents = 0;

	for (size_t i = 1; i < count; i++)
		descents += strcmp(names[i - 1], names[i]) > 0;
	return descents <= count / 16;
}

static bool is_among(const struct symbol *symbol, const char *const *names, size_t count)
{
	size_t length = strcspn(symbol->name, ".");

	for (size_t i = 0; i < count; i++)
		if (!strncmp(names[i], symbol->name, length) && !names[i][length])
			return true;
	return false;
}

static bool shares_a_neighbour(const struct symbols *symbols, const struct symbol *symbol, int step,
			       const char *const *names, size_t count)
{
	size_t index = (size_t)(symbol - symbols->all);

	for (int seen = 0; seen < NEIGHBOURS;) {
		index += (size_t)step;
		if (index >= symbols->count)
			break;
		if (!symbol_is_function(&symbols->all[index]))
			continue;
		if (is_among(&symbols->all[index], names, count))
			return true;
		seen++;
	}
	return false;
}

static bool is_foreign(struct btf_file *file, const struct symbols *symbols,
		       const struct symbol *symbol, u32 id)
{
	const char *names[2 * NEIGHBOURS];
	size_t count = btf_file_neighbours(file, id, NEIGHBOURS, names);

	return count >= NEIGHBOURS && !shares_a_neighbour(symbols, symbol, 1, names, count) &&
	       !shares_a_neighbour(symbols, symbol, -1, names, count) && !is_sorted(names, count);
}

static bool same_declaration(struct type *a, struct type *b)
{
	return !strcmp(type_declaration(a, ""), type_declaration(b, ""));
}

static void add_candidate(struct lookup *lookup, struct type *prototype)
{
	lookup->ambiguous |= lookup->type && !same_declaration(lookup->type, prototype);
	lookup->type = lookup->type ?: prototype;
}

struct lookup btf_prototype_of(struct btf_file *file, const struct symbols *symbols,
			       const struct symbol *symbol, const char *name)
{
	const u32 *ids = NULL;
	size_t count = file ? btf_file_functions(file, name, &ids) : 0;
	/* An external name with one entry has no namesake. */
	bool is_trusted = count == 1 && symbol_is_external(symbol);
	struct lookup any = {}, own = {};

	for (size_t i = 0; i < count; i++) {
		struct type *prototype = btf_file_prototype(file, ids[i]);

		if (!prototype)
			continue;
		add_candidate(&any, prototype);
		if (is_trusted || !is_foreign(file, symbols, symbol, ids[i]))
			add_candidate(&own, prototype);
	}
	if (own.type)
		return own;
	any.ambiguous |= any.type && !symbol_is_external(symbol);
	return any;
}
