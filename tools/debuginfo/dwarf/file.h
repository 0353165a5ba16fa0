/* SPDX-License-Identifier: GPL-2.0 */
/* Layer 2: a file, with its symbols, its sections and the names of its DIEs. */
#ifndef KW_DWARF_FILE_H
#define KW_DWARF_FILE_H

#include <elfutils/libdwfl.h>

#include "base/map.h"
#include "debuginfo/debug_file.h"
#include "debuginfo/dwarf/die.h"
#include "debuginfo/producer.h"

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
	Elf *code;		/* the file with the loaded sections, if any has them */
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
	struct sections *sections;
	struct error_types *error_types;
	struct map scopes, calls, producers;	/* by unit */
	void *globals, *records;		/* trees of tsearch(), by name */
	bool sought_ieee128, calls_ieee128;
};

/* file.c */
/* A kernel's DWARF address as it is in memory; 0 if that is not known, or differs between CPUs. */
u64 debug_file_address(struct debug_file *file, Dwarf_Addr address);
bool debug_file_has_symbol(const struct debug_file *file, const char *name);
const struct elf_symbol *debug_file_symbols_at(struct debug_file *file, Dwarf_Addr address,
					       size_t *count);
/* The symbol of this name. @address, in memory, chooses among several. */
const struct elf_symbol *debug_file_find(struct debug_file *file, const char *name, u64 address);
/* Whether the linker dropped the code that DWARF puts at this address. */
bool is_discarded(const struct debug_file *file, Dwarf_Addr address);
const struct producer *unit_producer(struct debug_file *file, Dwarf_Die *unit);

/* sections.c */
/* The call frame information at @pc, which the caller frees; or NULL. */
Dwarf_Frame *debug_file_frame(struct debug_file *file, Dwarf_Addr pc);
/* Whether the file has the @size bytes of code at @address. */
bool debug_file_read_code(struct debug_file *file, Dwarf_Addr address, void *bytes, size_t size);

enum binding { BOUND_HERE, BOUND_BY_SLOT, BOUND_UNKNOWN };

/* Where a program's variable really is: at @address, or @offset past what @slot points to. */
enum binding debug_file_binding(struct debug_file *file, Dwarf_Addr address, Dwarf_Addr *slot,
				u64 *offset);

/* name.c */
/* Returns the name with its namespaces and classes, or NULL if the DIE has none. */
const char *die_qualified_name(struct debug_file *file, Dwarf_Die *die);
/* The name of the namespace or class that holds it, even an inline one; or NULL. */
const char *die_scope_name(struct debug_file *file, Dwarf_Die *die);
/* Returns the unqualified name: "price" for "shop::price". */
const char *name_last_part(const char *name);
/* Whether @wanted is @qualified, less any of its outer scopes. */
bool name_fits(const char *qualified, const char *wanted);

struct dies {
	Dwarf_Die *items;
	size_t count;
};

/* The definitions of a type in @unit, or in all of the file if that is NULL. */
struct dies find_type_dies(struct debug_file *file, Dwarf_Die *unit, enum type_kind kind,
			   const char *name);

#endif
