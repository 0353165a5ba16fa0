/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the files behind debug_file.h. */
#ifndef KW_DWARF_PRIVATE_H
#define KW_DWARF_PRIVATE_H

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include "debuginfo/debug_file.h"

struct elf_symbol {
	const char *name;
	Dwarf_Addr address;	/* as libdwfl has it: the DWARF address plus the bias */
	u64 size;
	bool is_function;
};

struct debug_file {
	const char *path;
	struct debug_mapping mapping;
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf *dwarf;
	Dwarf_Addr bias;
	bool relocatable;
	Dwarf_Addr anchor;
	struct elf_symbol *symbols;	/* sorted by name */
	size_t nr_symbols;
};

struct debug_function {
	struct debug_file *file;
	Dwarf_Die unit;
	Dwarf_Die code;		/* this copy of the function */
	Dwarf_Die declared;	/* its source form, which has every parameter */
	Dwarf_Addr start;
	u64 padding;		/* between the symbol and @start; it moves no argument */
};

#define for_each_child(child, parent) \
	for (int more_ = dwarf_child(parent, child); more_ == 0; \
	     more_ = dwarf_siblingof(child, child))

#define for_each_unit(unit, file) \
	for (Dwarf_CU *cu_ = NULL; \
	     dwarf_get_units((file)->dwarf, cu_, &cu_, NULL, NULL, unit, NULL) == 0;)

/* Follows abstract origins to the end. */
Dwarf_Die die_origin(Dwarf_Die *die);
bool die_is_named(Dwarf_Die *die, const char *name);
bool die_flag(Dwarf_Die *die, unsigned int attribute);
u64 die_number(Dwarf_Die *die, unsigned int attribute, u64 otherwise);

/* The type that @die describes, and the type that it has. */
struct type *die_as_type(struct debug_file *file, Dwarf_Die *die);
struct type *die_type(struct debug_file *file, Dwarf_Die *die);

/* A DWARF address as it is in memory; 0 if that is not known, or differs between CPUs. */
u64 debug_file_address(struct debug_file *file, Dwarf_Addr address);

/* Sets the location of @variable, whose type is known, from @die. */
void die_locate(struct debug_function *function, const struct arch *arch, u64 offset,
		Dwarf_Die *die, struct variable *variable);

#endif
