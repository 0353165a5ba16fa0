/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the files behind debug_file.h. */
#ifndef KW_DWARF_PRIVATE_H
#define KW_DWARF_PRIVATE_H

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include "debuginfo/debug_file.h"

struct elf_symbol {
	Dwarf_Addr address;	/* as libdwfl has it: the DWARF address plus the bias */
	const char *name;
	u64 size;
	bool is_function;
	bool is_shared;		/* between object files, which may all have called it */
};

struct debug_file {
	const char *path;
	struct debug_mapping mapping;
	Dwfl_Module *module;
	Dwarf *dwarf;
	Elf *code;		/* has the sections that are loaded, if any file does */
	const struct arch *arch;
	Dwarf_Addr bias;
	bool relocatable;
	Dwarf_Addr anchor;
	struct elf_symbol *symbols;	/* sorted by name */
	size_t nr_symbols;

	/* Each is made when first needed. */
	struct elf_symbol *by_address;
	struct unit_table *units;
	struct definitions *definitions;
	struct inline_index *inlines;
	struct image *image;
	void *scopes, *globals, *calls, *producers, *records;	/* trees of tsearch() */
	bool sought_ieee128, calls_ieee128;
};

struct debug_function {
	struct debug_file *file;
	Dwarf_Die unit;
	Dwarf_Die skeleton;	/* has the lines; it is @unit, unless the DWARF is split */
	bool has_die;		/* or else @code and @declared are not set */
	bool is_folded;		/* its code is another's: @code has types but no locations */
	Dwarf_Die code;		/* this copy of the function */
	Dwarf_Die declared;	/* its source form, which has every parameter */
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
};

#define for_each_child(child, parent) \
	for (int more_ = dwarf_child(parent, child); more_ == 0; \
	     more_ = dwarf_siblingof(child, child))

#define for_each_range(low, high, die) \
	for (Dwarf_Addr base_, next_ = 0; \
	     (ptrdiff_t)(next_ = dwarf_ranges(die, (ptrdiff_t)next_, &base_, low, high)) > 0;)

static inline int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/* dwarf_walk.c */

/* For elements that begin with a u64 and are sorted by it: how many have less than @key. */
size_t count_below(const void *array, size_t count, size_t size, u64 key);
int compare_keys(const void *left, const void *right);

struct walk {
	/* Returns true to end the walk. */
	bool (*visit)(struct walk *walk, Dwarf_Die *die);
	void *context;
	/* Besides namespaces and classes, enter functions and their blocks. */
	bool enters_code;
	bool skips_imports;

	/* For @visit: what holds the DIE, from the unit inwards. */
	Dwarf_Die parents[TYPE_MAX_DEPTH];
	unsigned int depth;
	void *imported;
};

/* These return whether a visit ended the walk. */
bool walk_unit(struct walk *walk, Dwarf_Die *unit);
bool walk_file(struct walk *walk, struct debug_file *file);

bool unit_is_plain_c(Dwarf_Die *unit);
Dwarf_Die die_unit(Dwarf_Die *die);
/* The unit of the source file that @die comes from, even after link-time optimization. */
Dwarf_Die die_source_unit(Dwarf_Die *die);
const char *die_string(Dwarf_Die *die, unsigned int attribute);
const char *die_linkage_name(Dwarf_Die *die);
/* The path that DW_AT_decl_file or DW_AT_call_file stands for, or NULL. */
const char *die_file(Dwarf_Die *die, unsigned int attribute);
bool path_ends_with(const char *path, const char *end);

/* dwarf_name.c */

/* With its namespaces and classes; NULL if it has no name. */
const char *die_qualified_name(struct debug_file *file, Dwarf_Die *die);
/* "price" of "shop::price". */
const char *name_last_part(const char *name);
/* Whether @wanted is @qualified, less any of its outer scopes. */
bool name_fits(const char *qualified, const char *wanted);

/* dwarf_type.c */

/* Follows abstract origins to the end. */
Dwarf_Die die_origin(Dwarf_Die *die);
bool die_is_named(Dwarf_Die *die, const char *name);
bool die_flag(Dwarf_Die *die, unsigned int attribute);
u64 die_number(Dwarf_Die *die, unsigned int attribute, u64 otherwise);

/* The type that @die describes, and the type that it has. */
struct type *die_as_type(struct debug_file *file, Dwarf_Die *die);
struct type *die_type(struct debug_file *file, Dwarf_Die *die);

/* dwarf_file.c */

/* A kernel's DWARF address as it is in memory; 0 if that is not known, or differs between CPUs. */
u64 debug_file_address(struct debug_file *file, Dwarf_Addr address);
bool debug_file_has_symbol(const struct debug_file *file, const char *name);
const struct elf_symbol *debug_file_symbols_at(struct debug_file *file, Dwarf_Addr address,
					       size_t *count);

/* dwarf_image.c */

/* The call frame information at @pc, which the caller frees; or NULL. */
Dwarf_Frame *debug_file_frame(struct debug_file *file, Dwarf_Addr pc);
/* Whether the file has the @size bytes of code at @address. */
bool debug_file_read_code(struct debug_file *file, Dwarf_Addr address, void *bytes, size_t size);

enum binding { BOUND_HERE, BOUND_BY_SLOT, BOUND_UNKNOWN };

/* Where a program's variable really is: at @address, or @offset past what @slot points to. */
enum binding debug_file_binding(struct debug_file *file, Dwarf_Addr address, Dwarf_Addr *slot,
				u64 *offset);

/* dwarf_lookup.c */

/* Whether the linker dropped the code that DWARF puts at this address. */
bool is_discarded(const struct debug_file *file, Dwarf_Addr address);

/* False if no unit has that address. Only its unit and its code are set. */
bool debug_file_function_around(struct debug_file *file, Dwarf_Addr address,
				struct debug_function *function);

/* dwarf_inline.c */

/* The entry of a function of this symbol's name that has lost its code to @function's. */
Dwarf_Die *function_find_folded(struct debug_function *function, const char *symbol);
Dwarf_Die inlined_copy_die(const struct inlined_copy *copy);

/* dwarf_function.c */

Dwarf_Die function_source_unit(struct debug_function *function);
bool unit_has_types(Dwarf_Die *unit);
bool function_is_by_llvm(struct debug_function *function);
/* Whether GCC was told not to follow variables from place to place. */
bool function_lacks_tracking(struct debug_function *function);
/* True in case of doubt. */
bool function_is_optimized(struct debug_function *function);
/* Whether @die, one of its children, is a parameter. */
bool function_takes(struct debug_function *function, Dwarf_Die *die);

/* dwarf_variables.c */

/* The blocks and inlined calls that hold @pc, from the function inwards. Returns their number. */
size_t function_scopes(struct debug_function *function, Dwarf_Addr pc,
		       Dwarf_Die scopes[TYPE_MAX_DEPTH]);
/* In the order of the prototype; the entries of this copy where it has them. */
size_t function_parameters(struct debug_function *function, Dwarf_Die **dies);
/* The place of a line or a copy that is @offset bytes into the function, or NULL. */
const struct line_place *function_place(struct debug_function *function, u64 offset);
/* The variables of the inlined call at that place, innermost first; its parameters are too. */
size_t function_copy_locals(struct debug_function *function, const struct arch *arch, u64 offset,
			    struct variable **locals);

/* dwarf_paths.c */

/* Without any cold part; NULL if the file lacks it. */
const struct code *function_code(struct debug_function *function);
/* Whether it is certain that no paths meet between the entry and @pc. */
bool function_has_one_path(struct debug_function *function, Dwarf_Addr pc);
/* The first call, jump or return from @pc on. */
Dwarf_Addr function_next_call(struct debug_function *function, Dwarf_Addr pc);

/* Where a line goes on, or where another takes over. */
struct milestone {
	Dwarf_Addr address;
	const struct row *row;
	bool is_of_line;
	bool is_entered;
};

/* Marks those of the line that some path comes to from outside it. They are sorted by address. */
void function_find_entered(struct debug_function *function, struct milestone *stones, size_t count);

/* dwarf_rows.c */

/* Reads them if need be. The range that is entered comes first, and each is in order. */
const struct row *function_rows(struct debug_function *function);

#define for_each_row(row, function) \
	for (const struct row *(row) = function_rows(function); \
	     (row) && (row) < (function)->rows + (function)->nr_rows; (row)++)

bool is_same_file(const char *a, const char *b);
/* The last row that covers @pc, or NULL. */
const struct row *function_row(struct debug_function *function, Dwarf_Addr pc);
/* The first address after the prologue, or 0 if that cannot be told. */
Dwarf_Addr function_body(struct debug_function *function);

/* dwarf_location.c */

void die_locate_global(struct debug_file *file, Dwarf_Die *die, struct variable *global);

#endif
