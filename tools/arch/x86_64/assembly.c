// SPDX-License-Identifier: GPL-2.0
/* Operands in AT&T's syntax: $5, %edi, 8(%rbx,%rax,4), total+4(%rip), %fs:count@tpoff. */
#include <string.h>

#include "arch/assembly.h"
#include "debuginfo/formula.h"

static bool read_register(struct assembly *assembly)
{
	const char *name = assembly_take_name(assembly);
	size_t length = strlen(name);
	u32 number;

	/* %ah and its like are the second byte. */
	if (length == 2 && name[1] == 'h')
		return assembly->size == 1 &&
		       arch_find_register(assembly->arch, pool_printf("%cx", *name), &number) &&
		       assembly_is_number(assembly, formula_with((struct piece) { .reg = number },
								 KWITNESS_OP_SHR, 8));
	if (length > 2 && *name == 'r' && name[length - 1] == 'w')
		name = pool_strndup(name, length - 1);
	return assembly_is_in_register(assembly, name);
}

static bool take_address_register(struct assembly *assembly, struct piece *reg)
{
	*reg = (struct piece) {};
	return assembly_take(assembly, "%") &&
	       arch_find_register(assembly->arch, assembly_take_name(assembly), &reg->reg) ==
	       sizeof(u64) && reg->reg < KWITNESS_REG_PC;
}

/* What follows the bracket: [BASE][,INDEX[,SCALE]]) */
static bool add_registers(struct assembly *assembly, struct piece *address)
{
	struct piece base, index;
	u64 scale = 1;

	if (*assembly->at != ',') {
		if (!take_address_register(assembly, &base))
			return false;
		*address = assembly_sum(*address, base);
	}
	if (assembly_take(assembly, ",")) {
		if (!take_address_register(assembly, &index) ||
		    (assembly_take(assembly, ",") && !assembly_take_number(assembly, &scale)))
			return false;
		*address = assembly_sum(*address, formula_with(index, KWITNESS_OP_MUL, scale));
	}
	return assembly_take(assembly, ")");
}

static bool read_memory(struct assembly *assembly, bool is_in_thread)
{
	struct displacement sum = { .value = formula_number(0) };

	if (*assembly->at != '(' && !assembly_take_sum(assembly, &sum))
		return false;
	if (assembly_take(assembly, "(%rip)"))
		return sum.has_symbol && !sum.is_thread_local && !is_in_thread &&
		       assembly_is_in_memory(assembly, sum.value);
	/* A thread-local symbol is found by its address, which has the thread pointer in it. */
	if (is_in_thread != sum.is_thread_local)
		sum.value = formula_of(sum.value, is_in_thread ? KWITNESS_OP_ADD : KWITNESS_OP_SUB,
				       (struct piece) { .reg = KWITNESS_REG_X86_FS_BASE });
	if (assembly_take(assembly, "("))
		return add_registers(assembly, &sum.value) &&
		       assembly_is_in_memory(assembly, sum.value);
	/* A bare number is a constant in Intel's syntax, and the note does not tell which it has. */
	return (is_in_thread || sum.has_symbol) &&
	       assembly_is_in_memory(assembly, sum.value);
}

bool read_operand_x86_64(struct assembly *assembly)
{
	struct displacement sum;

	if (assembly_take(assembly, "$"))
		return assembly_take_sum(assembly, &sum) && !sum.is_thread_local &&
		       assembly_is_number(assembly, sum.value);
	if (assembly_take(assembly, "%fs:"))
		return read_memory(assembly, true);
	return assembly_take(assembly, "%") ? read_register(assembly) : read_memory(assembly, false);
}
