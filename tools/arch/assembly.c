// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "arch/assembly.h"
#include "debuginfo/formula.h"

static const char *next_word(const struct assembly *assembly)
{
	return assembly->at + strspn(assembly->at, " \t");
}

bool assembly_take(struct assembly *assembly, const char *text)
{
	const char *at = next_word(assembly);

	if (strncmp(at, text, strlen(text)) != 0)
		return false;
	assembly->at = at + strlen(text);
	return true;
}

static bool is_in_name(char letter)
{
	return isalnum((u8)letter) || letter == '_' || letter == '.' || letter == '$';
}

bool assembly_take_number(struct assembly *assembly, u64 *number)
{
	const char *at = next_word(assembly);
	char *end;

	if (!isdigit((u8)at[*at == '-']))
		return false;
	errno = 0;
	*number = strtoull(at, &end, 0);
	if (errno || is_in_name(*end))
		return false;
	assembly->at = end;
	return true;
}

const char *assembly_take_name(struct assembly *assembly)
{
	const char *start = next_word(assembly), *end = start;

	while (!isdigit((u8)*start) && is_in_name(*end))
		end++;
	assembly->at = end;
	return pool_strndup(start, (size_t)(end - start));
}

static bool take_symbol(struct assembly *assembly, struct displacement *sum)
{
	const char *name = assembly_take_name(assembly);

	if (!*name || sum->has_symbol)
		return false;
	sum->has_symbol = true;
	sum->is_thread_local = assembly_take(assembly, "@tpoff") ||
			       assembly_take(assembly, "@TPOFF");
	return assembly->find_symbol(assembly->context, name, sum->is_thread_local, &sum->value);
}

bool assembly_take_sum(struct assembly *assembly, struct displacement *sum)
{
	u64 total = 0, number;

	*sum = (struct displacement) { .value = formula_number(0) };
	do {
		if (assembly_take_number(assembly, &number))
			total += number;
		else if (!take_symbol(assembly, sum))
			return false;
	} while (assembly_take(assembly, "+") || *next_word(assembly) == '-');
	sum->value = formula_plus(sum->value, total);
	return true;
}

static bool is_constant(struct piece piece)
{
	return piece.reg == NO_REGISTER && !piece.formula && !piece.absence;
}

/* A constant stays an offset, which a definition for tracefs can spell too. */
struct piece assembly_sum(struct piece a, struct piece b)
{
	if (is_constant(a))
		return formula_plus(b, a.offset);
	return is_constant(b) ? formula_plus(a, b.offset) : formula_of(a, KWITNESS_OP_ADD, b);
}

static bool add_piece(struct assembly *assembly, struct piece piece, bool in_memory)
{
	piece.size = assembly->size;
	piece.in_memory = in_memory;
	assembly->location->pieces[assembly->location->nr_pieces++] = piece;
	return true;
}

/* Of a pair of registers, the operand names only one. */
bool assembly_is_number(struct assembly *assembly, struct piece value)
{
	return assembly->size <= sizeof(u64) && add_piece(assembly, value, false);
}

bool assembly_is_in_memory(struct assembly *assembly, struct piece address)
{
	return add_piece(assembly, address, true);
}

/* The size that the probe gives counts, and not that of the register's name. */
bool assembly_is_in_register(struct assembly *assembly, const char *name)
{
	const struct arch *arch = assembly->arch;
	struct fp_register reg = arch_find_fp_register(arch, name);
	u32 number;

	if (arch_find_register(arch, name, &number))
		return assembly_is_number(assembly, (struct piece) { .reg = number });
	return reg.bank && reg.bank->count &&
	       arch->add_fp_value(assembly->location, reg, assembly->size, assembly->is_float);
}
