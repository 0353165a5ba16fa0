/* SPDX-License-Identifier: GPL-2.0 */
/* Layer 4: a function, with its lines, its code and its prototype; and how to find one. */
#ifndef KW_DWARF_FUNCTION_H
#define KW_DWARF_FUNCTION_H

#include "debuginfo/dwarf/type.h"

#define LARGEST_FUNCTION (1 << 22)

struct debug_function {
	struct debug_file *file;
	Dwarf_Die unit;
	Dwarf_Die skeleton;	/* has the lines; it is @unit, unless the DWARF is split */
	bool has_die;		/* or else @code and @declared are not set */
	bool is_folded;		/* its code is another's: @code has types but no locations */
	Dwarf_Die code;		/* the concrete instance, which has this code */
	Dwarf_Die declared;	/* the abstract instance, which has every parameter */
	Dwarf_Addr symbol;
	u64 size;
	Dwarf_Addr start;	/* after any padding, which moves no argument */
	Dwarf_Addr entry;	/* where calls enter */
	/* The lines of code that the linker dropped lie over this function's. */
	bool has_mixed_lines;

	/* These are read when first needed. */
	struct code *instructions;
	struct row *rows;
	size_t nr_rows;
	/* What debug_function_line() has found. */
	struct line_place *places;
	size_t nr_places;
};

/* A row of the line table. */
struct row {
	Dwarf_Addr address;
	const char *file;
	u64 line;
	int column;
	unsigned int view;	/* how many rows before it have the same address */
	bool is_statement, ends_prologue;
};

struct line_place {
	struct row row;
	Dwarf_Die instance;	/* the function, or the inlined call, that the line is of */
	Dwarf_Addr scope_pc;	/* an address that is inside that */
	bool lacks_values, is_inferred;	/* of the start of an inlined copy */
};

/* function.c */
Dwarf_Die function_source_unit(struct debug_function *function);
bool function_is_by_llvm(struct debug_function *function);
/* Of Rust: whether DWARF would tell if the optimizer had dropped a parameter or the result. */
bool function_marks_changes(struct debug_function *function);
/* Of Rust: whether its symbol is mangled, as that of a function for C to call seldom is. */
bool function_has_rust_symbol(struct debug_function *function);
/* Whether GCC was told not to follow variables from place to place. */
bool function_lacks_tracking(struct debug_function *function);
/* Returns true in case of doubt. */
bool function_is_optimized(struct debug_function *function);
/* Whether GCC has numbered the statements at each address, and marked where copies begin. */
bool function_has_views(struct debug_function *function);
/* Moves an address on to ppc64le's local entry, since most calls skip the code before that. */
Dwarf_Addr function_after_entry(const struct debug_function *function, Dwarf_Addr address);
/* Whether @die, one of its children, is a parameter. */
bool function_takes(struct debug_function *function, Dwarf_Die *die);
/* The blocks and inlined calls that hold @pc, from the function inwards. Returns their number. */
size_t function_scopes(struct debug_function *function, Dwarf_Addr pc,
		       Dwarf_Die scopes[TYPE_MAX_DEPTH]);
/* Lists the parameters in the prototype's order, by the concrete instance's DIEs if it has any. */
size_t function_parameters(struct debug_function *function, Dwarf_Die **dies);

/* rows.c */
/* Returns the function's rows in address order, with the range that has the entry first. */
const struct row *function_rows(struct debug_function *function);

#define for_each_row(row, function) \
	for (const struct row *(row) = function_rows(function); \
	     (row) && (row) < (function)->rows + (function)->nr_rows; (row)++)

bool is_same_file(const char *a, const char *b);
/* The last row that covers @pc, or NULL. */
const struct row *function_row(struct debug_function *function, Dwarf_Addr pc);
/* The first address after the prologue, or 0 if that cannot be told. */
Dwarf_Addr function_body(struct debug_function *function);

/* paths.c */
/* Returns the function's instructions without any cold part, or NULL if the file lacks them. */
const struct code *function_code(struct debug_function *function);
/* Whether it is certain that no paths meet between the entry and @pc. */
bool function_has_one_path(struct debug_function *function, Dwarf_Addr pc);
/* The first call, jump or return from @pc on. */
Dwarf_Addr function_next_call(struct debug_function *function, Dwarf_Addr pc);

/* A row at which the wanted line begins or resumes, or at which another line takes over. */
struct boundary {
	Dwarf_Addr address;
	const struct row *row;
	bool is_of_line;
	bool is_entered;
};

/* Sets is_entered where a path enters the line from outside it. The array is sorted by address. */
void function_find_entered(struct debug_function *function, struct boundary *bounds, size_t count);

/* prototype.c: the parameters, with the locations that the calling convention gives them. */
struct variable *place_by_convention(struct debug_function *function, const struct type *prototype);

/* inline.c */
/* Returns the DIE of a function named @symbol whose code was folded into @function's, or NULL. */
Dwarf_Die *function_find_folded(struct debug_function *function, const char *symbol);
Dwarf_Die inlined_copy_die(const struct inlined_copy *copy);
Dwarf_Die inlined_copy_host_die(const struct inlined_copy *copy);

/* lookup.c */
/* Sets only the unit and the DIE of the function around @address. False if no unit has it. */
bool debug_file_function_around(struct debug_file *file, Dwarf_Addr address,
				struct debug_function *function);

#endif
