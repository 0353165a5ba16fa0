// SPDX-License-Identifier: GPL-2.0
/* From a source line to the places where it begins. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/pool.h"
#include "debuginfo/dwarf/function.h"

/*
 * An address may begin a line and a call that is inlined there, or end one. The line is of
 * whichever function is declared nearest above it.
 */
static struct line_place place_of(struct debug_function *function, const struct row *row)
{
	struct line_place place = { *row, function->code, .scope_pc = row->address };
	Dwarf_Die scopes[TYPE_MAX_DEPTH];
	u64 nearest = 0;

	for (Dwarf_Addr pc = row->address - 1; pc != row->address + 1; pc++) {
		size_t count = function_scopes(function, pc, scopes);

		for (size_t i = 0; i < count; i++) {
			u64 line = die_number(&scopes[i], DW_AT_decl_line, 0);

			if (!line || line > row->line || line < nearest ||
			    !is_same_file(die_file(&scopes[i], DW_AT_decl_file), row->file))
				continue;
			nearest = line;
			place.instance = scopes[i];
			place.scope_pc = pc;
		}
	}
	return place;
}

struct line_search {
	struct debug_function *function;
	const char *file;
	u64 line;
	/*
	 * With location views, GCC has one row for each copy of a statement. Without them, there is
	 * a row wherever the code returns to a line.
	 */
	bool rows_are_statements;
};

static bool begins(const struct line_search *search, const struct row *row)
{
	return row->is_statement && row->line == search->line &&
	       path_ends_with(row->file, search->file);
}

static void add_place(struct debug_function *function, const struct row *row)
{
	struct line_place place = place_of(function, row);

	place.row.address = function_after_entry(function, row->address);
	for (size_t i = 0; i < function->nr_places; i++)
		if (function->places[i].row.address == place.row.address)
			return;
	*pool_append(function->places, function->nr_places) = place;
}

/* What the line's inlined calls put between its statements does not end it. */
static bool ends_line(const struct line_search *search, struct line_place *first,
		      const struct row *row)
{
	return search->rows_are_statements && row->is_statement && row->line != search->line &&
	       is_same_file(row->file, first->row.file) &&
	       (!search->function->has_die ||
		row->line >= die_number(&first->instance, DW_AT_decl_line, 0));
}

static int compare_bounds(const void *left, const void *right)
{
	const struct boundary *a = left, *b = right;

	return compare_u64(a->address, b->address) ?: (a->row > b->row) - (a->row < b->row);
}

/* The rows that may begin the line in @first's function or inlined call, and those that end it. */
static size_t find_bounds(const struct line_search *search, struct line_place *first,
			  struct boundary **bounds)
{
	struct debug_function *function = search->function;
	size_t count = 0;

	*bounds = NULL;
	for_each_row(row, function) {
		bool is_of_line = begins(search, row) && row->column == first->row.column &&
				  place_of(function, row).instance.addr == first->instance.addr;

		if (is_of_line || ends_line(search, first, row))
			*pool_append(*bounds, count) = (struct boundary) {
				function_after_entry(function, row->address), row, is_of_line, false
			};
	}
	if (count)
		qsort(*bounds, count, sizeof(**bounds), compare_bounds);
	return count;
}

/* All the statements of a macro have its column, so only the paths show where it begins. */
static bool is_one_statement(const struct boundary *bounds, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (bounds[i - 1].is_of_line && bounds[i].is_of_line)
			return false;
	return true;
}

static void add_copies(const struct line_search *search, struct line_place *first)
{
	struct debug_function *function = search->function;
	size_t before = function->nr_places;
	struct boundary *bounds;
	size_t count = find_bounds(search, first, &bounds);
	bool takes_all = search->rows_are_statements && is_one_statement(bounds, count);

	if (!takes_all && function_is_optimized(function))
		function_find_entered(function, bounds, count);
	for (size_t i = 0; i < count; i++)
		if (bounds[i].is_of_line && (takes_all || bounds[i].is_entered))
			add_place(function, bounds[i].row);
	if (function->nr_places == before)
		add_place(function, &first->row);
}

/* A line begins with its first statement, once for each function or inlined call that has it. */
static void add_places(struct line_search *search)
{
	struct debug_function *function = search->function;
	struct line_place *firsts = NULL;
	size_t count = 0;

	for_each_row(row, function) {
		struct line_place place;
		size_t i = 0;

		if (!begins(search, row))
			continue;
		if (!count)
			search->rows_are_statements = function_has_views(function);
		place = place_of(function, row);
		while (i < count && firsts[i].instance.addr != place.instance.addr)
			i++;
		if (i == count)
			*pool_append(firsts, count) = place;
		else if (search->rows_are_statements && row->column < firsts[i].row.column)
			firsts[i] = place;
	}
	for (size_t i = 0; i < count; i++)
		add_copies(search, &firsts[i]);
}

/* Whether the line lies between the function's name and its opening brace. */
static bool is_opening(struct debug_function *function, const char *file, u64 line)
{
	const struct row *first = function_rows(function);
	u64 named = function->has_die ? die_number(&function->code, DW_AT_decl_line, 0) : 0;

	if (!first || !path_ends_with(first->file, file))
		return false;
	return line == first->line || (named && named <= line && line < first->line &&
				       is_same_file(debug_function_source(function), first->file));
}

/* Optimized code mixes its prologue with its body, and its parameters are right from the start. */
static void add_opening(struct debug_function *function)
{
	struct line_place *place = pool_append(function->places, function->nr_places);

	*place = (struct line_place) {
		*function->rows, function->code, .scope_pc = function->entry
	};
	place->row.address = function->entry;
	if (!function_is_optimized(function) || debug_function_language(function) != LANGUAGE_C)
		place->row.address = function_body(function) ?: function->entry;
}

static bool fail_no_code(struct debug_function *function, const char *file, u64 line,
			 struct error *error)
{
	const char *name = function->has_die ? dwarf_diename(&function->code) : NULL;
	u64 before = 0, after = 0;

	name = name ?: "the function";
	if (function->has_mixed_lines)
		return fail(error, "the lines of %s are mixed with those of code that the linker "
				   "dropped", name) || hint(error, "give an offset instead");
	if (function->is_folded)
		return fail(error, "%s shares the code of another function, and has no lines",
			    name);
	if (!function->nr_rows)
		return fail(error, "the debug information has no lines for %s", name);
	for_each_row(row, function) {
		if (!row->is_statement || !path_ends_with(row->file, file))
			continue;
		if (row->line < line)
			before = max_u64(before, row->line);
		else if (!after || row->line < after)
			after = row->line;
	}
	if (!before && !after)
		return fail(error, "%s has no code from %s", name, file) ||
		       hint(error, "it begins at %s:%" PRIu64, function->rows->file,
			    function->rows->line);
	error_set(error, NULL, "%s has no code at %s:%" PRIu64, name, file, line);
	if (before && after)
		return hint(error, "the nearest lines that have code are %" PRIu64 " and %" PRIu64,
			    before, after);
	return hint(error, "the nearest line that has code is %" PRIu64, before ?: after);
}

bool debug_function_line(struct debug_function *function, const char *file, u64 line, u64 **offsets,
			 size_t *count, struct error *error)
{
	struct line_search search = { .function = function, .file = file, .line = line };

	function->places = NULL;
	function->nr_places = 0;
	if (is_opening(function, file, line))
		add_opening(function);
	else
		add_places(&search);
	*count = function->nr_places;
	*offsets = pool_alloc(*count * sizeof(**offsets));
	for (size_t i = 0; i < *count; i++) {
		Dwarf_Addr address = function->places[i].row.address;

		(*offsets)[i] = address == function->start ? 0 : address - function->symbol;
	}
	return *count || fail_no_code(function, file, line, error);
}
