// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "arch/rust.h"
#include "base/pool.h"
#include "debuginfo/dwarf/function.h"
#include "debuginfo/rust.h"
#include "debuginfo/view.h"

static bool is_foreign_to_c(struct type *part)
{
	return part->container || type_is_text(part) ||
	       (part->shape == SHAPE_VARIANTS && rust_classify(part, 0).count != 1);
}

/*
 * DWARF does not tell extern "C". But a function that C can call has a plain symbol, or at least
 * types that C has. The methods of Fn take their tuple apart, though DWARF shows it whole.
 */
static bool is_native(struct debug_function *function, struct type *prototype)
{
	const char *name = dwarf_diename(&function->code) ?: "";
	bool has_own_type = type_holds(prototype->target, is_foreign_to_c);

	if (!function_has_rust_symbol(function))
		return false;
	for (size_t i = 0; i < prototype->nr_members; i++) {
		struct type *type = prototype->members[i].type;

		if (!strncmp(name, "call", 4) && *(type->name ?: "") == '(')
			return false;
		has_own_type |= type_holds(type, is_foreign_to_c);
	}
	return has_own_type;
}

void debug_function_place_rust_parameters(struct debug_function *function,
					  struct variable *parameters)
{
	struct type *prototype = debug_function_prototype(function);

	rust_place_parameters(function->file->arch, prototype->target,
			      is_native(function, prototype), parameters, prototype->nr_members);
}

static bool begins_in(const struct variable *parameter, const struct variable *argument)
{
	const struct piece *piece = parameter->location.pieces;

	return parameter->location.nr_pieces && !piece->absence && !piece->formula &&
	       piece->reg == argument->location.pieces->reg;
}

/*
 * Where the result's address has a register of its own, LLVM may make it the first argument of a
 * local function instead. Where DWARF has the first parameter tells which.
 */
static void find_result_address(struct debug_function *function, struct type *prototype,
				struct variable *result)
{
	struct variable *all = pool_alloc((prototype->nr_members + 1) * sizeof(*all));
	struct variable words[] = { { .type = type_word() }, { .type = type_word() } };
	const struct arch *arch = function->file->arch;

	if (arch->convention->result_moves_arguments ||
	    (prototype->nr_members && !function_is_optimized(function)))
		return;
	arch_place_call(arch, &(struct variable) { .type = type_void() }, words, ARRAY_SIZE(words));
	for (size_t i = 0; i < prototype->nr_members; i++)
		all[i].type = prototype->members[i].type;
	debug_function_described(function, arch, 0, all);
	if (begins_in(all, &words[1]))
		*result->location.pieces = *words->location.pieces;
	else if (!begins_in(all, words))
		variable_set_absent(result, ABSENT_UNAVAILABLE);
}

void debug_function_place_rust_result(struct debug_function *function, struct variable *result)
{
	struct type *prototype = debug_function_prototype(function);

	/* Without parameters, nothing shows whether an old rustc has optimized it. */
	if (!prototype->nr_members && !function_marks_changes(function))
		return;
	rust_place_result(function->file->arch, is_native(function, prototype), result);
	if (result->location.indirect)
		find_result_address(function, prototype, result);
}
