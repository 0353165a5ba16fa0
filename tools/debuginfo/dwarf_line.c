// SPDX-License-Identifier: GPL-2.0
/* From a source line to the places where it begins. */
#include <inttypes.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf_private.h"

static bool is_same_file(const char *a, const char *b)
{
	return a && b && !strcmp(basename(a), basename(b));
}

static Dwarf_Addr address_of_line(Dwarf_Lines *lines, size_t index)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline(lines, index), &address);
	return address;
}

static size_t first_line_from(Dwarf_Lines *lines, size_t count, Dwarf_Addr address)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (address_of_line(lines, middle) < address)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static void add_rows(struct debug_function *function, Dwarf_Addr low, Dwarf_Addr high)
{
	Dwarf_Lines *lines;
	size_t count;

	if (dwarf_getsrclines(&function->skeleton, &lines, &count))
		return;
	for (size_t i = first_line_from(lines, count, low);
	     i < count && address_of_line(lines, i) < high; i++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, i);
		struct row *row;
		int number = 0;
		bool is_end;

		if (dwarf_lineendsequence(line, &is_end) || is_end)
			continue;
		row = pool_append(function->rows, function->nr_rows);
		row->address = address_of_line(lines, i);
		row->file = dwarf_linesrc(line, NULL, NULL) ?: "";
		dwarf_lineno(line, &number);
		row->line = (unsigned int)number;
		dwarf_linecol(line, &row->column);
		dwarf_linebeginstatement(line, &row->is_statement);
		dwarf_lineprologueend(line, &row->ends_prologue);
		if (row > function->rows && row[-1].address == row->address)
			row->view = row[-1].view + 1;
	}
}

/* The function before may end with rows that have no instruction. */
static void drop_foreign_rows(struct debug_function *function)
{
	u64 named = die_number(&function->code, DW_AT_decl_line, 0);
	struct row *rows = function->rows;
	size_t own = 0, count = 0;

	for (; count < function->nr_rows && rows[count].address == function->start; count++)
		if (rows[count].is_statement &&
		    (!rows[own].is_statement || rows[count].line - named < rows[own].line - named) &&
		    is_same_file(rows[count].file, debug_function_source(function)))
			own = count;
	if (!own)
		return;
	for (size_t i = own; i < count; i++)
		rows[i].view -= (unsigned int)own;
	function->nr_rows -= own;
	function->rows += own;
}

/* The range that is entered comes first. */
static void read_rows(struct debug_function *function)
{
	Dwarf_Addr low, high;

	if (function->rows || function->has_mixed_lines || function->is_folded)
		return;
	if (!function->has_die) {
		add_rows(function, function->start, function->start + function->size);
		return;
	}
	for (int pass = 0; pass < 2; pass++)
		for_each_range(&low, &high, &function->code)
			if ((low == function->start) == !pass)
				add_rows(function, low, high);
	drop_foreign_rows(function);
}

#define for_each_row(row, function) \
	for (const struct row *row = (read_rows(function), (function)->rows); \
	     row && row < (function)->rows + (function)->nr_rows; row++)

const struct row *function_row(struct debug_function *function, Dwarf_Addr pc)
{
	const struct row *found = NULL;

	for_each_row(row, function)
		if (row->address <= pc && (!found || row->address >= found->address))
			found = row;
	return found;
}

Dwarf_Addr function_body(struct debug_function *function)
{
	for_each_row(row, function)
		if (row->ends_prologue)
			return max_u64(row->address, function->entry);
	/* GCC marks nothing, but gives the whole prologue one row. */
	for_each_row(row, function)
		if (row->address > function->entry && !function_is_by_llvm(function))
			return row->address;
	return 0;
}

/*
 * An address may begin a line and a call that is inlined there, or end one. The line is of
 * whichever function is declared nearest above it.
 */
static struct line_place place_of(struct debug_function *function, const struct row *row)
{
	struct line_place place = { *row, function->code, row->address };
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

static bool begins(const struct row *row, const char *file, u64 line)
{
	return row->is_statement && row->line == line && path_ends_with(row->file, file);
}

static bool has_views(struct walk *walk, Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_GNU_locviews);
}

/*
 * Where it has views, GCC has one row for each copy of a statement; so the copies of the first
 * statement are those of the line. Returns its column; or 0 for a macro, whose statements all
 * have one column, and for compilers that have a row wherever a line is taken up again.
 */
static int column_of_copies(struct debug_function *function, const char *file, u64 line)
{
	struct walk walk = { .visit = has_views, .enters_code = true, .skips_imports = true };
	const struct row *last = NULL;
	int column = 0;

	if (!function_is_optimized(function) || function_is_by_llvm(function) ||
	    !walk_unit(&walk, &function->unit))
		return 0;
	for_each_row(row, function) {
		if (!row->is_statement)
			continue;
		if (begins(row, file, line)) {
			if (last && last->line == line && last->column == row->column)
				return 0;
			if (!column || row->column < column)
				column = row->column;
		}
		/* A macro's inlined calls come between its statements. */
		if (row->line == line || is_same_file(row->file, file))
			last = row;
	}
	return column;
}

static void add_place(struct debug_function *function, const struct row *row, bool is_copy)
{
	struct line_place place = place_of(function, row);

	if (row->address - function->start < function->entry - function->start)
		place.row.address = function->entry;
	for (size_t i = 0; i < function->nr_places; i++)
		if (function->places[i].row.address == place.row.address ||
		    (!is_copy && function->places[i].instance.addr == place.instance.addr))
			return;
	*pool_append(function->places, function->nr_places) = place;
}

/* From the function's name to its brace. */
static bool is_opening(struct debug_function *function, const char *file, u64 line)
{
	const struct row *first = function->rows;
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

	*place = (struct line_place) { *function->rows, function->code, function->entry };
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
				   "dropped", name) || cure(error, "give an offset instead");
	if (function->is_folded)
		return fail(error, "%s shares the code of another function, and has no lines", name);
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
		       cure(error, "it begins at %s:%" PRIu64, function->rows->file,
			    function->rows->line);
	error_set(error, NULL, "%s has no code at %s:%" PRIu64, name, file, line);
	if (before && after)
		return cure(error, "the nearest lines that have code are %" PRIu64 " and %" PRIu64,
			    before, after);
	return cure(error, "the nearest line that has code is %" PRIu64, before ?: after);
}

bool debug_function_line(struct debug_function *function, const char *file, u64 line, u64 **offsets,
			 size_t *count, struct error *error)
{
	int column = column_of_copies(function, file, line);

	function->places = NULL;
	function->nr_places = 0;
	read_rows(function);
	if (is_opening(function, file, line)) {
		add_opening(function);
	} else {
		for_each_row(row, function)
			if (begins(row, file, line) && (!column || row->column == column))
				add_place(function, row, column);
	}
	*count = function->nr_places;
	*offsets = pool_alloc(*count * sizeof(**offsets));
	for (size_t i = 0; i < *count; i++) {
		Dwarf_Addr address = function->places[i].row.address;

		(*offsets)[i] = address == function->start ? 0 : address - function->symbol;
	}
	return *count || fail_no_code(function, file, line, error);
}
