// SPDX-License-Identifier: GPL-2.0
/* A function's part of the line table. */
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/function.h"

bool is_same_file(const char *a, const char *b)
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

/* Drops rows at the first address that belong to the end of the function before. */
static void drop_foreign_rows(struct debug_function *function)
{
	u64 named = die_number(&function->code, DW_AT_decl_line, 0);
	struct row *rows = function->rows;
	size_t own = 0, count = 0;

	for (; count < function->nr_rows && rows[count].address == function->start; count++)
		if (rows[count].is_statement &&
		    (!rows[own].is_statement ||
		     rows[count].line - named < rows[own].line - named) &&
		    is_same_file(rows[count].file, debug_function_source(function)))
			own = count;
	if (!own)
		return;
	for (size_t i = own; i < count; i++)
		rows[i].view -= (unsigned int)own;
	function->nr_rows -= own;
	function->rows += own;
}

const struct row *function_rows(struct debug_function *function)
{
	Dwarf_Addr low, high;

	if (function->rows || function->has_mixed_lines || function->is_folded)
		return function->rows;
	if (!function->has_die) {
		add_rows(function, function->start, function->start + function->size);
		return function->rows;
	}
	for (int pass = 0; pass < 2; pass++)
		for_each_range(&low, &high, &function->code)
			if ((low == function->start) == !pass)
				add_rows(function, low, high);
	drop_foreign_rows(function);
	return function->rows;
}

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

bool debug_function_has_row(struct debug_function *function, u64 offset)
{
	const struct row *row = function_row(function, function->symbol + offset);

	return row && row->address == function->symbol + offset;
}

u64 debug_function_plain_body(struct debug_function *function)
{
	Dwarf_Addr body = function_is_optimized(function) ? 0 : function_body(function);

	return body ? body - function->symbol : 0;
}
