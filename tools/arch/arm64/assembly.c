// SPDX-License-Identifier: GPL-2.0
/* Operands: 5, x0, d1, [sp, 12], [x0, w1, sxtw 2], [x0, #:lo12:total]. The # is optional. */
#include <string.h>

#include "arch/assembly.h"
#include "debuginfo/formula.h"

#define LOW_12_BITS 0xfff

static bool take_immediate(struct assembly *assembly, u64 *number)
{
	assembly_take(assembly, "#");
	return assembly_take_number(assembly, number);
}

/* Returns its size, or 0. */
static unsigned int take_register(struct assembly *assembly, struct piece *reg)
{
	*reg = (struct piece) {};
	return arch_find_register(assembly->arch, assembly_take_name(assembly), &reg->reg);
}

static bool take_index(struct assembly *assembly, struct piece *index)
{
	unsigned int size = take_register(assembly, index);
	const char *extension = assembly_take(assembly, ",") ? assembly_take_name(assembly) : "lsl";
	bool is_signed = !strcmp(extension, "sxtw");
	u64 shift = 0;

	if (size == sizeof(u32) && (is_signed || !strcmp(extension, "uxtw")))
		*index = formula_low_bits(*index, 32, is_signed);
	else if (size != sizeof(u64) || strcmp(extension, "lsl") != 0)
		return false;
	if (take_immediate(assembly, &shift))
		*index = formula_with(*index, KWITNESS_OP_SHL, shift);
	return true;
}

static bool take_offset(struct assembly *assembly, struct piece *offset)
{
	struct displacement sum;

	*offset = formula_number(0);
	if (take_immediate(assembly, &offset->offset))
		return true;
	if (!assembly_take(assembly, ":lo12:"))
		return take_index(assembly, offset);
	if (!assembly_take_sum(assembly, &sum) || sum.value.formula)
		return false;
	*offset = formula_number(sum.value.offset & LOW_12_BITS);
	return true;
}

bool read_operand_arm64(struct assembly *assembly)
{
	struct piece base, offset = formula_number(0);

	if (take_immediate(assembly, &offset.offset) || assembly_take(assembly, "xzr") ||
	    assembly_take(assembly, "wzr"))
		return assembly_is_number(assembly, offset);
	if (!assembly_take(assembly, "["))
		return assembly_is_in_register(assembly, assembly_take_name(assembly));
	return take_register(assembly, &base) == sizeof(u64) &&
	       (!assembly_take(assembly, ",") || take_offset(assembly, &offset)) &&
	       assembly_take(assembly, "]") &&
	       assembly_is_in_memory(assembly, assembly_sum(base, offset));
}
