// SPDX-License-Identifier: GPL-2.0
/* Operands: i5 is a constant, 9 a register, and 8(31) and 9,10 are memory. */
#include "arch/assembly.h"
#include "debuginfo/formula.h"

#define NR_GENERAL 32

/* With -mregnames, 9 is written %r9. */
static bool take_register(struct assembly *assembly, struct piece *reg)
{
	u64 number = NR_GENERAL;

	if (!assembly_take(assembly, "%r"))
		assembly_take(assembly, "r");
	assembly_take_number(assembly, &number);
	*reg = (struct piece) { .reg = (u32)number };
	return number < NR_GENERAL;
}

/* As the base of an address, r0 reads as zero. */
static struct piece as_base(struct piece reg)
{
	return reg.reg ? reg : formula_number(0);
}

bool read_operand_ppc64le(struct assembly *assembly)
{
	const char *start = assembly->at;
	struct piece first, second;
	u64 number;

	if (assembly_take(assembly, "i"))
		return assembly_take_number(assembly, &number) &&
		       assembly_is_number(assembly, formula_number(number));
	if (assembly_take_number(assembly, &number) && assembly_take(assembly, "("))
		return take_register(assembly, &first) && assembly_take(assembly, ")") &&
		       assembly_is_in_memory(assembly, formula_plus(as_base(first), number));
	assembly->at = start;
	if (!take_register(assembly, &first))
		return false;
	if (!assembly_take(assembly, ","))
		return assembly_is_number(assembly, first);
	return take_register(assembly, &second) &&
	       assembly_is_in_memory(assembly, assembly_sum(as_base(first), second));
}
