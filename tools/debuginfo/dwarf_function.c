// SPDX-License-Identifier: GPL-2.0
/* A function's parameters and locals. */
#include "base/pool.h"
#include "debuginfo/dwarf_private.h"

struct type *debug_function_prototype(struct debug_function *function)
{
	return die_as_type(function->file, &function->declared);
}

bool debug_function_is_private_call(struct debug_function *function)
{
	return die_number(&function->code, DW_AT_calling_convention, DW_CC_normal) != DW_CC_normal;
}

const char *debug_function_unit(struct debug_function *function)
{
	return dwarf_diename(&function->unit);
}

const char *debug_function_source(struct debug_function *function)
{
	return dwarf_decl_file(&function->declared);
}

static u64 from_start(const struct debug_function *function, u64 offset)
{
	return offset - min_u64(offset, function->padding);
}

/* A copy of a function lists its parameters in its own order, and not all of them. */
static bool find_copy(Dwarf_Die *code, Dwarf_Die *declared, Dwarf_Die *copy)
{
	for_each_child(copy, code)
		if (dwarf_tag(copy) == DW_TAG_formal_parameter &&
		    die_origin(copy).addr == declared->addr)
			return true;
	return false;
}

void debug_function_locate(struct debug_function *function, const struct arch *arch, u64 offset,
			   struct variable *parameters)
{
	Dwarf_Die declared, copy;

	for_each_child(&declared, &function->declared) {
		if (dwarf_tag(&declared) != DW_TAG_formal_parameter)
			continue;
		if (find_copy(&function->code, &declared, &copy))
			die_locate(function, arch, from_start(function, offset), &copy, parameters);
		else
			variable_set_absent(parameters, ABSENT_OPTIMIZED_OUT);
		parameters++;
	}
}

struct search {
	struct debug_function *function;
	const struct arch *arch;
	u64 offset;
	struct variable *locals;
	size_t count;
};

static void collect_locals(struct search *search, Dwarf_Die *block, unsigned int depth)
{
	Dwarf_Die die;

	for_each_child(&die, block)
		if (dwarf_tag(&die) == DW_TAG_lexical_block && depth < TYPE_MAX_DEPTH &&
		    dwarf_haspc(&die, search->function->start + search->offset) == 1)
			collect_locals(search, &die, depth + 1);

	for_each_child(&die, block) {
		struct variable *local;

		if (dwarf_tag(&die) != DW_TAG_variable || !dwarf_diename(&die) ||
		    dwarf_hasattr_integrate(&die, DW_AT_artificial) ||
		    dwarf_hasattr_integrate(&die, DW_AT_declaration))
			continue;
		local = pool_append(search->locals, search->count);
		local->name = dwarf_diename(&die);
		local->type = die_type(search->function->file, &die);
		die_locate(search->function, search->arch, search->offset, &die, local);
	}
}

size_t debug_function_locals(struct debug_function *function, const struct arch *arch, u64 offset,
			     struct variable **locals)
{
	struct search search = { .function = function, .arch = arch };

	search.offset = from_start(function, offset);
	collect_locals(&search, &function->code, 0);
	*locals = search.locals;
	return search.count;
}
