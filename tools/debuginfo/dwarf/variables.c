// SPDX-License-Identifier: GPL-2.0
/* The parameters and locals that are in scope at an instruction. */
#include "base/pool.h"
#include "debuginfo/dwarf/location.h"

static Dwarf_Addr pc_at(const struct debug_function *function, u64 offset)
{
	return offset <= function->entry - function->symbol ? function->entry :
							      function->symbol + offset;
}

const struct line_place *function_place(struct debug_function *function, u64 offset)
{
	for (size_t i = 0; i < function->nr_places; i++)
		if (function->places[i].row.address == pc_at(function, offset))
			return &function->places[i];
	return NULL;
}

static struct point point_at(struct debug_function *function, const struct arch *arch, u64 offset)
{
	struct point point = {
		.function = function,
		.arch = arch,
		.pc = pc_at(function, offset),
		.is_optimized = function_is_optimized(function),
		.is_by_llvm = function_is_by_llvm(function),
	};
	const struct line_place *place = function_place(function, offset);

	if (place)
		point.view = place->row.view;
	else
		point.view = point.pc == function->entry ? 0 : LAST_VIEW;
	return point;
}

/* A concrete instance lists its variables in its own order, and not all of them. */
static bool find_copy(Dwarf_Die *scope, Dwarf_Die *declared, Dwarf_Die *copy)
{
	for_each_child(copy, scope)
		if (die_origin(copy).addr == declared->addr)
			return true;
	return false;
}

void debug_function_described(struct debug_function *function, const struct arch *arch,
			      u64 offset, struct variable *parameters)
{
	struct point point = point_at(function, arch, offset);
	Dwarf_Die *dies;
	size_t count = function_parameters(function, &dies);

	for (size_t i = 0; i < count; i++)
		if (function->is_folded)
			variable_set_absent(&parameters[i], ABSENT_UNAVAILABLE);
		else
			die_locate(&point, &dies[i], NULL, &parameters[i]);
}

struct search {
	struct point point;
	struct progress progress;
	struct variable *locals;
	size_t count;
};

static void add_local(struct search *search, Dwarf_Die *scope, Dwarf_Die *die)
{
	bool is_inlined = dwarf_tag(scope) == DW_TAG_inlined_subroutine;
	bool is_parameter = dwarf_tag(die) == DW_TAG_formal_parameter;
	struct debug_function *function = search->point.function;
	struct variable *local;

	/* Go's results are locals until it returns; those that have no name are ~r0 and so on. */
	if ((dwarf_diename(die) ?: "~")[0] == '~' ||
	    dwarf_hasattr_integrate(die, DW_AT_declaration))
		return;
	if (is_parameter ? !is_inlined && function_takes(function, die) :
	    dwarf_tag(die) != DW_TAG_variable || dwarf_hasattr_integrate(die, DW_AT_artificial))
		return;
	local = pool_append(search->locals, search->count);
	local->name = dwarf_diename(die);
	local->type = die_type(function->file, die);
	die_locate(&search->point, die, &search->progress, local);
}

/* Adds a scope's variables. One that only the abstract scope has is static, or hides outer ones. */
static void add_scope(struct search *search, Dwarf_Die *scope)
{
	Dwarf_Die origin = die_origin(scope), die, copy;

	for_each_child(&die, scope)
		add_local(search, scope, &die);
	if (origin.addr == scope->addr)
		return;
	for_each_child(&die, &origin)
		if (!find_copy(scope, &die, &copy))
			add_local(search, scope, &die);
}

/* The line of @instance's own source that the instruction of @row is for; or 0. */
static u64 line_within(struct debug_function *function, Dwarf_Die *instance, const struct row *row)
{
	Dwarf_Die scopes[TYPE_MAX_DEPTH];
	size_t count = function_scopes(function, row->address, scopes);
	u64 line = row->line;

	while (count--) {
		if (scopes[count].addr == instance->addr)
			return line;
		line = die_number(&scopes[count], DW_AT_call_line, line);
	}
	return 0;
}

/* Optimized code starts on a line while stores of the lines before it are still to come. */
static u64 unfinished_line(const struct search *search, Dwarf_Die *instance)
{
	struct debug_function *function = search->point.function;
	Dwarf_Addr pc = search->point.pc, end = function_next_call(function, pc);
	const struct row *current = function_row(function, pc);
	u64 last = 0;

	for_each_row(row, function) {
		u64 line;

		if (row != current && (row->address <= pc || row->address >= end ||
				       row != function_row(function, row->address)))
			continue;
		line = line_within(function, instance, row);
		if (line < search->progress.line)
			last = max_u64(last, line);
	}
	return last;
}

/* A line that begins with an inlined call is not yet inside that call. */
static size_t scopes_of_place(struct debug_function *function, const struct line_place *place,
			      Dwarf_Die *scopes)
{
	size_t count = function_scopes(function, place->scope_pc, scopes), end = 0;

	while (end < count && scopes[end].addr != place->instance.addr)
		end++;
	while (++end < count && dwarf_tag(&scopes[end]) == DW_TAG_lexical_block)
		;
	return min_u64(end, count);
}

size_t debug_function_locals(struct debug_function *function, const struct arch *arch, u64 offset,
			     struct variable **locals)
{
	struct search search = { .point = point_at(function, arch, offset) };
	const struct line_place *place = function_place(function, offset);
	const struct row *row = place ? &place->row : function_row(function, search.point.pc);
	Dwarf_Die scopes[TYPE_MAX_DEPTH];
	size_t count = place ? scopes_of_place(function, place, scopes) :
			       function_scopes(function, search.point.pc, scopes);

	search.progress.line = row ? row->line : 0;
	while (count-- && !function->is_folded) {
		Dwarf_Die *instance = &scopes[count];

		while (dwarf_tag(instance) == DW_TAG_lexical_block)
			instance--;
		if (search.point.is_optimized)
			search.progress.unfinished = unfinished_line(&search, instance);
		add_scope(&search, &scopes[count]);
		search.progress.line = die_number(&scopes[count], DW_AT_call_line,
						  search.progress.line);
	}
	*locals = search.locals;
	return search.count;
}

size_t function_copy_locals(struct debug_function *function, const struct arch *arch, u64 offset,
			    struct variable **locals)
{
	struct search search = { .point = point_at(function, arch, offset) };
	const struct line_place *place = function_place(function, offset);
	Dwarf_Die scopes[TYPE_MAX_DEPTH], instance = place->instance;
	size_t count = scopes_of_place(function, place, scopes), own = 0;

	/* A copy may be entered at an address that is in none of its ranges. */
	while (own < count && scopes[own].addr != instance.addr)
		own++;
	search.progress.line = place->row.line;
	if (search.point.is_optimized)
		search.progress.unfinished = unfinished_line(&search, &instance);
	while (count > own + 1)
		add_scope(&search, &scopes[--count]);
	add_scope(&search, &instance);
	*locals = search.locals;
	return search.count;
}
