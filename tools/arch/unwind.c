// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "arch/unwind.h"
#include "base/pool.h"

struct cfi_expr cfi_expr_of(const Dwarf_Op *ops, size_t count, bool is_value)
{
	Dwarf_Op *copy = memcpy(pool_alloc(count * sizeof(*ops) + 1), ops, count * sizeof(*ops));

	return (struct cfi_expr) { copy, count, is_value };
}

struct cfi_expr cfi_register(unsigned int number, s64 offset)
{
	return cfi_expr_of(&(Dwarf_Op) { DW_OP_bregx, number, (u64)offset, 0 }, 1, true);
}

struct cfi_expr cfi_slot(s64 offset)
{
	const Dwarf_Op ops[] = {
		{ .atom = DW_OP_call_frame_cfa },
		{ .atom = DW_OP_plus_uconst, .number = (u64)offset },
	};

	return cfi_expr_of(ops, ARRAY_SIZE(ops), false);
}

void rules_save(struct rules *rules, unsigned int number, struct cfi_expr expr)
{
	*pool_append(rules->saved, rules->nr_saved) = (struct saved_register) { number, expr };
}
