// SPDX-License-Identifier: GPL-2.0
/* From an address to its line, and to the calls that were inlined there. */
#include "base/pool.h"
#include "debuginfo/dwarf/function.h"

static const char *kept(const char *text)
{
	return text ? pool_strdup(text) : NULL;
}

/* Line 0 is code that the compiler made up. */
static struct source source_at(const char *file, u64 line)
{
	return file && line ? (struct source) { .file = kept(file), .line = line } :
			      (struct source) {};
}

static struct source line_of(struct debug_function *function, Dwarf_Addr pc)
{
	Dwarf_Line *line = function->has_mixed_lines ? NULL :
						       dwarf_getsrc_die(&function->skeleton, pc);
	int number = 0;

	if (!line || dwarf_lineno(line, &number))
		return (struct source) {};
	return source_at(dwarf_linesrc(line, NULL, NULL), (unsigned int)number);
}

size_t debug_file_sources(struct debug_file *file, u64 address, struct source **sources)
{
	Dwarf_Die scopes[TYPE_MAX_DEPTH];
	struct debug_function function;
	struct source next = {};
	size_t count = 0, depth = 0;

	*sources = NULL;
	if (file && debug_file_function_around(file, address, &function)) {
		next = line_of(&function, address);
		depth = function_scopes(&function, address, scopes);
	}
	while (depth--) {
		Dwarf_Die *scope = &scopes[depth], origin = die_origin(scope);

		if (dwarf_tag(scope) != DW_TAG_inlined_subroutine)
			continue;
		next.function = kept(die_qualified_name(file, &origin));
		*pool_append(*sources, count) = next;
		next = source_at(die_file(scope, DW_AT_call_file),
				 die_number(scope, DW_AT_call_line, 0));
	}
	*pool_append(*sources, count) = next;
	return count;
}

struct source debug_function_beginning(struct debug_function *function)
{
	const struct row *rows = function ? function_rows(function) : NULL;

	return rows && function->nr_rows ? source_at(rows->file, rows->line) : (struct source) {};
}
