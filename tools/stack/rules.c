// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "stack/rules.h"

enum { X86_REGISTERS = 16, PPC_DWARF_LINK = 65 };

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

static unsigned int own_number(u16 machine, u64 dwarf)
{
	if (machine == EM_PPC64 && dwarf == PPC_DWARF_LINK)
		return LINK_REGISTER;
	return dwarf < (machine == EM_X86_64 ? X86_REGISTERS + 1 : LINK_REGISTER) ? (u32)dwarf :
										    NR_UNWOUND;
}

enum rule_kind { RULE_SAME, RULE_UNDEFINED, RULE_RECIPE };

static enum rule_kind read_rule(Dwarf_Frame *frame, u16 machine, int column, struct recipe *recipe)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	/* An empty recipe cannot be followed, as is right for a damaged one. */
	*recipe = (struct recipe) {};
	if (dwarf_frame_register(frame, column, room, &ops, &count))
		return RULE_RECIPE;
	if (!count)
		return ops ? RULE_UNDEFINED : RULE_SAME;
	if (count == 1 && ops->atom == DW_OP_regx)
		*recipe = recipe_of_register(own_number(machine, ops->number), 0);
	else if (ops[count - 1].atom == DW_OP_stack_value)
		*recipe = recipe_of(ops, count - 1, true);
	else
		*recipe = recipe_of(ops, count, false);
	return RULE_RECIPE;
}

static void read_registers(struct rules *rules, Dwarf_Frame *frame, u16 machine)
{
	int count = machine == EM_X86_64 ? X86_REGISTERS : LINK_REGISTER;
	struct recipe recipe;

	/* libdw's defaults call some registers undefined that the ABIs preserve. */
	for (int column = 0; column < count; column++)
		if (read_rule(frame, machine, column, &recipe) == RULE_RECIPE)
			rules_save(rules, (unsigned int)column, recipe);
	if (machine == EM_PPC64 && rules->is_signal_frame &&
	    read_rule(frame, machine, PPC_DWARF_LINK, &recipe) == RULE_RECIPE)
		rules_save(rules, LINK_REGISTER, recipe);
}

struct rules *rules_from_cfi(Dwarf_CFI *cfi, u16 machine, u64 address)
{
	struct rules *rules;
	Dwarf_Frame *frame;
	Dwarf_Op *ops;
	size_t count;
	int column;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return NULL;
	rules = pool_new(struct rules);
	column = dwarf_frame_info(frame, NULL, NULL, &rules->is_signal_frame);
	if (!dwarf_frame_cfa(frame, &ops, &count) && count)
		rules->frame_address = recipe_of(ops, count, true);
	switch (read_rule(frame, machine, column, &rules->return_address)) {
	case RULE_SAME:
		if (machine != EM_X86_64)
			rules->return_address = recipe_of_register(own_number(machine, (u64)column),
								   0);
		break;
	case RULE_UNDEFINED:
		rules->is_outermost = true;
		break;
	case RULE_RECIPE:
		break;
	}
	read_registers(rules, frame, machine);
	free(frame);
	return rules;
}
