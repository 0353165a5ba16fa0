/* SPDX-License-Identifier: GPL-2.0 */
/* Layer 1: debugging information entries (DIEs) and their attributes. */
#ifndef KW_DWARF_DIE_H
#define KW_DWARF_DIE_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "debuginfo/type.h"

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

/* These compare elements that begin with a u64, or with a pointer to a name. */
int compare_keys(const void *left, const void *right);
int compare_names(const void *a, const void *b);
/* How many elements of a sorted array come before @key. */
size_t lower_bound(const void *array, size_t count, size_t size, const void *key,
		   int (*compare)(const void *, const void *));
#define count_below(array, count, key) \
	lower_bound(array, count, sizeof(*(array)), &(u64) { key }, compare_keys)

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
bool walk_file(struct walk *walk, Dwarf *dwarf);

bool unit_is_plain_c(Dwarf_Die *unit);
bool unit_is_cxx(Dwarf_Die *unit);
bool unit_has_types(Dwarf_Die *unit);
Dwarf_Die die_unit(Dwarf_Die *die);
/* The unit of the source file that @die comes from, even after link-time optimization. */
Dwarf_Die die_source_unit(Dwarf_Die *die);
const char *die_string(Dwarf_Die *die, unsigned int attribute);
const char *die_linkage_name(Dwarf_Die *die);
/* The path that DW_AT_decl_file or DW_AT_call_file stands for, or NULL. */
const char *die_file(Dwarf_Die *die, unsigned int attribute);
bool path_ends_with(const char *path, const char *end);
/* Follows abstract origins to the end. */
Dwarf_Die die_origin(Dwarf_Die *die);
bool die_is_named(Dwarf_Die *die, const char *name);
bool die_flag(Dwarf_Die *die, unsigned int attribute);
u64 die_number(Dwarf_Die *die, unsigned int attribute, u64 otherwise);
/* The DIE that an attribute refers to, in its type unit if it has one. */
bool die_follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *target);
bool die_find_child(Dwarf_Die *parent, int tag, Dwarf_Die *child);
/* The parameters of @function that its instance @code takes; all of them if @code is NULL. */
size_t die_parameters(Dwarf_Die *function, Dwarf_Die *code, Dwarf_Die **parameters);
bool die_location_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attribute);
/* The number of operations in an attribute; 0 if it is missing, or a location list. */
size_t die_expression(Dwarf_Die *die, unsigned int name, Dwarf_Op **ops);
/* Whether @op names a register as the location. */
bool op_is_register(const Dwarf_Op *op, u64 *dwarf);

#endif
