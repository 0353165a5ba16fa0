// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "decode/constants.h"

static const struct constant_set *const tables[] = { kernel_constants, library_constants };

const struct constant_set *constant_set_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct constant_set *set = tables[i]; set->name; set++)
			if (!strcmp(set->name, name))
				return set;
	return NULL;
}

const struct enumerator *constant_named(const char *name, const struct constant_set **set)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (*set = tables[i]; (*set)->name; ++*set)
			for (size_t j = 0; j < (*set)->count; j++)
				if (!strcmp((*set)->items[j].name, name))
					return &(*set)->items[j];
	return NULL;
}

struct type *constant_type(const struct constant_set *set, u64 size)
{
	struct type *type = type_styled(size, set->style);

	type->is_signed = set->style == STYLE_NAMED;
	type->enumerators = (struct enumerator *)set->items;
	type->nr_enumerators = set->count;
	/* Its names are literals, and read-only. */
	type->is_detached = true;
	return type;
}

struct type *signal_type(enum type_style style, u64 size)
{
	const struct constant_set *signals = constant_set_named("SIG");
	struct type *type = constant_type(signals, size);

	type->style = style;
	if (style != STYLE_SET)
		return type;
	type->enumerators = pool_alloc(signals->count * sizeof(*type->enumerators));
	for (size_t i = 0; i < signals->count; i++) {
		u64 bit = 1ULL << (signals->items[i].value - 1);

		type->enumerators[i] = (struct enumerator) { signals->items[i].name, bit, bit };
	}
	return type;
}
