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

void debug_function_enter_copy(struct debug_function *host, const struct inlined_copy *copy)
{
	Dwarf_Die die = inlined_copy_die(copy);
	struct row row = {
		.address = copy->address,
		.line = die_number(&die, DW_AT_decl_line, 0),
		.view = (unsigned int)die_number(&die, DW_AT_GNU_entry_view, UINT32_MAX),
	};

	/* Most calls skip the code before ppc64le's local entry. */
	if (row.address - host->symbol < host->entry - host->symbol)
		row.address = host->entry;
	host->places = pool_new(struct line_place);
	host->places[0] = (struct line_place) { row, die, copy->address };
	host->nr_places = 1;
}

bool debug_function_is_at_copy(struct debug_function *host, u64 offset,
			       const struct inlined_copy *copy)
{
	const struct line_place *place = function_place(host, offset);

	return place && place->instance.addr == inlined_copy_die(copy).addr;
}

struct type *debug_function_copy_variables(struct debug_function *host, const struct arch *arch,
					   u64 offset, struct variable **variables, size_t *count)
{
	Dwarf_Die instance = function_place(host, offset)->instance, origin = die_origin(&instance);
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
	return prototype;
}
