// SPDX-License-Identifier: GPL-2.0
/*
 * Places the parameters at a function's entry. The conventions of foreign architectures are
 * simple ones, and attributes or options can change them: so DWARF gets to contradict them.
 */
#include <string.h>

#include "arch/foreign.h"
#include "base/pool.h"
#include "define/sites.h"

static struct variable *described_at(const struct site *site, const struct scope *scope,
				     u64 offset)
{
	size_t size = scope->nr_parameters * sizeof(*scope->variables);
	struct variable *described = memcpy(pool_alloc(size), scope->variables, size);

	debug_function_described(site->debug, scope->arch, offset, described);
	return described;
}

/* The first piece of a number, if that is a plain register or slot; else NULL. */
static const struct piece *home_of(const struct variable *variable)
{
	const struct piece *piece = variable->location.pieces;

	if (type_is_record(variable->type) || !variable->location.nr_pieces || piece->absence ||
	    piece->formula || piece->reg >= LOAD_BIAS_REGISTER ||
	    (piece->offset && !piece->in_memory))
		return NULL;
	return piece;
}

static bool agrees(const struct scope *scope, const struct variable *described)
{
	for (size_t i = 0; i < scope->nr_parameters; i++) {
		const struct piece *a = home_of(&scope->variables[i]), *b = home_of(&described[i]);

		if (a && b && (a->reg != b->reg || a->in_memory != b->in_memory ||
			       a->offset != b->offset))
			return false;
	}
	return true;
}

/* Code that is not optimized leaves a word that came on the stack above its frame pointer. */
static bool agrees_with_frame(const struct scope *scope, const struct variable *in_body)
{
	for (size_t i = 0; in_body && i < scope->nr_parameters; i++) {
		const struct piece *a = home_of(&scope->variables[i]), *b = home_of(&in_body[i]);

		if (a && b && b->size == POINTER_SIZE && b->in_memory &&
		    b->reg == scope->arch->frame.frame_pointer &&
		    a->in_memory != ((s64)b->offset > 0))
			return false;
	}
	return true;
}

static bool has_witness(const struct variable *described, const struct variable *in_body,
			size_t index)
{
	return home_of(&described[index]) || (in_body && home_of(&in_body[index]));
}

/* Nothing records asmlinkage, or that GCC gave a static function registers. */
static bool choose_regparm(const struct site *site, struct scope *scope,
			   const struct variable *described)
{
	u64 body = debug_function_plain_body(site->debug);
	const struct variable *in_body = body ? described_at(site, scope, body) : NULL;
	static const u8 likeliest[2][MAX_REGPARM + 1] = { { 0, 3, 2, 1 }, { 3, 0, 2, 1 } };
	bool is_kernel = !site->image->is_program, is_witnessed = false;
	unsigned int rank = 0;

	for (;; rank++) {
		if (rank > MAX_REGPARM)
			return false;
		scope->arch = arch_i386(likeliest[is_kernel][rank], is_kernel);
		scope_follow_convention(scope, NULL);
		if (agrees(scope, described) && agrees_with_frame(scope, in_body))
			break;
	}
	/* With an unusual regparm, only the parameters that DWARF confirms are believed. */
	for (size_t i = 0; i < scope->nr_parameters; i++) {
		is_witnessed |= has_witness(described, in_body, i);
		if (rank && !has_witness(described, in_body, i))
			variable_set_absent(&scope->variables[i], ABSENT_UNAVAILABLE);
	}
	scope->trust = rank ? TRUST_LOCATIONS : scope->trust;
	/* GCC always shows a parameter that is on the stack; clang may not. */
	return is_witnessed || !is_kernel || !site->image->built_by_llvm;
}

static void keep_described_registers(struct scope *scope, const struct variable *described)
{
	scope->trust = TRUST_LOCATIONS;
	scope->caveat = pool_printf("DWARF does not bear out the calling convention of %s",
				    scope->function);
	if (type_is_record(scope->result.type))
		variable_set_absent(&scope->result, ABSENT_UNAVAILABLE);
	for (size_t i = 0; i < scope->nr_parameters; i++) {
		scope->variables[i] = described[i];
		if (described[i].location.pieces->in_memory)
			variable_set_absent(&scope->variables[i], ABSENT_UNAVAILABLE);
	}
}

static void check_against_dwarf(const struct site *site, struct scope *scope, bool has_regparm)
{
	const struct variable *described = described_at(site, scope, 0);

	if (has_regparm ? !choose_regparm(site, scope, described) : !agrees(scope, described)) {
		keep_described_registers(scope, described);
		return;
	}
	for (size_t i = 0; i < scope->nr_parameters; i++)
		if (scope->variables[i].location.pieces->absence && home_of(&described[i]))
			scope->variables[i] = described[i];
}

void check_foreign_entry(const struct site *site, struct scope *scope)
{
	bool is_variadic = scope->prototype && scope->prototype->is_variadic;
	bool is_i386 = scope->arch->has_regparm, is_kernel = !site->image->is_program;

	if (is_i386 && is_variadic) {
		scope->arch = arch_i386(0, is_kernel);
		scope_follow_convention(scope, NULL);
	}
	if (site->debug && scope->prototype && scope->nr_parameters)
		check_against_dwarf(site, scope, is_i386 && !is_variadic);
	else if (is_i386 && is_kernel && !is_variadic && !site->debug)
		notice("only DWARF shows whether %s is asmlinkage: it is taken not to be",
		       scope->function);
}
