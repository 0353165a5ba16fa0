// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "arch/unwind.h"
#include "base/pool.h"

struct recipe recipe_of(const Dwarf_Op *ops, size_t count, bool is_value)
{
	Dwarf_Op *copy = memcpy(pool_alloc(count * sizeof(*ops) + 1), ops, count * sizeof(*ops));

	return (struct recipe) { copy, count, is_value };
}

struct recipe recipe_of_register(unsigned int number, s64 offset)
{
	return recipe_of(&(Dwarf_Op) { DW_OP_bregx, number, (u64)offset, 0 }, 1, true);
}

struct recipe recipe_of_slot(s64 offset)
{
	const Dwarf_Op ops[] = {
		{ .atom = DW_OP_call_frame_cfa },
		{ .atom = DW_OP_plus_uconst, .number = (u64)offset },
	};

	return recipe_of(ops, ARRAY_SIZE(ops), false);
}

void rules_save(struct rules *rules, unsigned int number, struct recipe recipe)
{
	*pool_append(rules->saved, rules->nr_saved) = (struct saved_register) { number, recipe };
}
