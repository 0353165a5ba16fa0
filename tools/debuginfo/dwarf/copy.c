// SPDX-License-Identifier: GPL-2.0
/* An inlined copy of a function, taken as a function of its own. */
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/location.h"

bool inlined_copy_is_in(const struct inlined_copy *copy, const char *file)
{
	Dwarf_Die die = inlined_copy_die(copy), origin = die_origin(&die);
	Dwarf_Die unit = die_source_unit(&origin);

	return path_ends_with(die_file(&origin, DW_AT_decl_file), file) ||
	       path_ends_with(dwarf_diename(&unit), file);
}

struct debug_function *debug_function_enter_copy(struct debug_function *host,
						 const struct copy_entry *entry)
{
	struct debug_function *own = memcpy(pool_new(struct debug_function), host, sizeof(*host));
	Dwarf_Die die = inlined_copy_die(entry->copy);
	struct row row = {
		.address = host->symbol + entry->offset,
		.line = die_number(&die, DW_AT_decl_line, 0),
		.view = entry->view,
	};

	/* Unoptimized code has stored the arguments before the copy's first instruction. */
	if (!function_is_optimized(host))
		row.line++;
	own->places = pool_new(struct line_place);
	own->places[0] = (struct line_place) {
		row, die, entry->address, !entry->has_values, !entry->is_marked
	};
	own->nr_places = 1;
	return own;
}

bool debug_function_is_at_copy(struct debug_function *host, u64 offset,
			       const struct inlined_copy *copy)
{
	const struct line_place *place = function_place(host, offset);

	return place && place->instance.addr == inlined_copy_die(copy).addr;
}

static bool is_computed(const struct arch *arch, const struct piece *piece)
{
	if (piece->absence || piece->in_memory)
		return false;
	return piece->formula ||
	       (piece->offset && piece->reg != NO_REGISTER && piece->reg != LOAD_BIAS_REGISTER &&
		piece->reg != arch_register_from_dwarf(arch, arch->stack_pointer));
}

/*
 * Without a marker, the statements that needed no instruction have already had their effect. So
 * a value that DWARF computes may be the argument after a p++, and not as it was passed.
 */
static bool may_have_changed(const struct arch *arch, const struct variable *parameter)
{
	if (!strcmp(parameter->name, "this"))
		return false;
	for (size_t i = 0; i < parameter->location.nr_pieces; i++)
		if (is_computed(arch, &parameter->location.pieces[i]))
			return true;
	return false;
}

static void drop_doubtful(const struct line_place *place, const struct arch *arch,
			  struct variable *variables, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (place->lacks_values ||
		    (place->is_inferred && may_have_changed(arch, &variables[i])))
			variable_set_absent(&variables[i], ABSENT_UNAVAILABLE);
}

struct type *debug_function_copy_variables(struct debug_function *host, const struct arch *arch,
					   u64 offset, struct variable **variables, size_t *count)
{
	const struct line_place *place = function_place(host, offset);
	Dwarf_Die instance = place->instance, origin = die_origin(&instance);
	struct type *prototype = die_as_type(host->file, &origin);
	struct variable *locals;
	size_t nr_locals = function_copy_locals(host, arch, offset, &locals);

	*variables = NULL;
	*count = 0;
	for (size_t i = 0; i < prototype->nr_members; i++) {
		struct variable *parameter = pool_append(*variables, *count);
		size_t found = nr_locals;

		parameter->name = prototype->members[i].name ?: pool_printf("$arg%zu", i + 1);
		parameter->type = prototype->members[i].type;
		variable_set_absent(parameter, ABSENT_OPTIMIZED_OUT);
		/* Take the outermost of that name, since a local in a block may have it too. */
		while (found && strcmp(locals[found - 1].name ?: "", parameter->name) != 0)
			found--;
		if (!found)
			continue;
		*parameter = locals[found - 1];
		locals[found - 1].name = NULL;
	}
	for (size_t i = 0; i < nr_locals; i++)
		if (locals[i].name)
			*pool_append(*variables, *count) = locals[i];
	drop_doubtful(place, arch, *variables, *count);
	return prototype;
}
