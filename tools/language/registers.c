// SPDX-License-Identifier: GPL-2.0
/* %name: general, FP and vector registers. */
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "language/evaluate.h"

static bool has_format(const struct node *node, const char *format)
{
	return node->format && !strcmp(node->format, format);
}

static bool evaluate_fp_register(const struct evaluator *e, const struct node *node,
				 struct fp_register reg, enum when when, struct operand *result)
{
	const struct fp_bank *bank = reg.bank;
	bool is_widened = bank->holds == HOLDS_DOUBLE && has_format(node, "f32") &&
			  !node->has_length;
	struct variable variable = { .type = type_styled(bank->size, STYLE_HEX) };

	if (bank->holds == HOLDS_EXTENDED && (has_format(node, "f32") || has_format(node, "f64")))
		return fail_at(e->error, node->at,
			       "%%%s holds an 80-bit float, and no part of that is an %s",
			       node->name, node->format) ||
		       hint(e->error, "leave out :%s to see its bits", node->format);
	/* As an array, :TYPE[N] shows its lanes and does not take it for an address. */
	if (node->has_length)
		variable.type = type_array(type_integer(1, false), bank->size);
	if (is_widened)
		variable.type = type_new(TYPE_FLOAT, "float", sizeof(float), NULL);
	location_add_words(&variable.location, fp_register_number(reg), type_size(variable.type));
	variable.location.pieces[0].is_widened = is_widened;
	*result = operand_of_variable(e->program, &variable, moment_of(when));
	return true;
}

/* Offers the general registers to @nearest, and returns their names as a list for a hint. */
static const char *offer_general(const struct arch *arch, struct nearest *nearest)
{
	const char *all = "";

	for (size_t i = 0; i < arch->nr_regs; i++) {
		nearest_offer(nearest, arch->regs[i].name);
		for (char *aliases = pool_strdup(arch->regs[i].aliases ?: ""); aliases;)
			nearest_offer(nearest, strsep(&aliases, "|"));
		all = pool_printf("%s %s", all, arch->regs[i].name);
	}
	return all;
}

static const char *offer_fp(const struct arch *arch, struct nearest *nearest)
{
	const char *all = "";

	for (size_t i = 0; i < arch->nr_banks; i++) {
		const struct fp_bank *bank = &arch->banks[i];
		u32 end = bank->first + bank->count;

		for (u32 n = bank->first; n < end; n++)
			nearest_offer(nearest, pool_printf("%s%u", bank->name, n));
		if (bank->count) {
			all = pool_printf("%s %s%u-%u", all, bank->name, bank->first, end - 1);
		} else {
			nearest_offer(nearest, bank->name);
			all = pool_printf("%s %s", all, bank->name);
		}
	}
	return all;
}

static bool no_such_register(const struct evaluator *e, const struct node *node)
{
	const struct arch *arch = e->scope->arch;
	struct nearest nearest = { .wanted = node->name, .prefix = "%" };
	const char *general = offer_general(arch, &nearest), *fp = offer_fp(arch, &nearest);

	error_set(e->error, node->at, "%s has no register %%%s", arch->name, node->name);
	nearest_suggest(&nearest, e->error);
	error_add_hint(e->error, "it has%s", general);
	return *fp && hint(e->error, "and%s", fp);
}

bool evaluate_register(const struct evaluator *e, const struct node *node, enum when when,
		       struct operand *result)
{
	struct fp_register fp = arch_find_fp_register(e->scope->arch, node->name);
	u32 number;
	unsigned int size = arch_find_register(e->scope->arch, node->name, &number);

	if (!size)
		return fp.bank ? evaluate_fp_register(e, node, fp, when, result) :
				 no_such_register(e, node);
	if (e->scope->register_problem)
		return fail_at(e->error, node->at, "%s", e->scope->register_problem) ||
		       hint(e->error, "name an argument, or write $arg1");
	*result = operand_of_word(size == POINTER_SIZE ? type_word() : type_styled(size, STYLE_HEX),
				  program_register(e->program, number, moment_of(when)));
	return true;
}
