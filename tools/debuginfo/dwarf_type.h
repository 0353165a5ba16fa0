/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the files that read types from DWARF. */
#ifndef KW_DWARF_TYPE_H
#define KW_DWARF_TYPE_H

#include "debuginfo/dwarf_private.h"
#include "debuginfo/producer.h"

struct type_reader {
	struct debug_file *file;
	/* Of the unit that uses the type: those that hold shared types name none. */
	const struct producer *producer;
	/* The record that the type is a member of, not counting pointers; or NULL. */
	const struct record_origin *holder;
	unsigned int depth, nr_read;
};

/* dwarf_type.c */

struct type *unknown_type(u64 size);
/* The type that @die has. */
struct type *read_type_of(struct type_reader *reader, Dwarf_Die *die);
/* What DW_AT_type refers to, in its type unit if it has one. */
bool die_target(Dwarf_Die *die, Dwarf_Die *target);

/* dwarf_scalar.c */

void read_base(const struct type_reader *reader, Dwarf_Die *die, struct type *type);
struct type *member_pointer_type(struct type *member, const char *class_name);

/* dwarf_record.c */

void read_record(const struct type_reader *reader, Dwarf_Die *die, struct type *type);

/* dwarf_passing.c */

/* What a class's own declarations tell, without those of its members. */
enum passing class_passing(const struct type_reader *reader, Dwarf_Die *class);

/* dwarf_omitted.c */

void doubt_omitted_parameters(struct debug_function *function, const struct producer *producer,
			      struct type *prototype);

/* dwarf_prototype.c */

const struct producer *unit_producer(struct debug_file *file, Dwarf_Die *unit);
/* @code is the copy of the function that is meant, or NULL. */
struct type *read_prototype(struct type_reader *reader, Dwarf_Die *die, Dwarf_Die *code);
struct type *function_prototype(struct debug_function *function);
/* Those of @function that its copy @code takes, in the prototype's order. @code may be NULL. */
size_t die_parameters(Dwarf_Die *function, Dwarf_Die *code, Dwarf_Die **parameters);

#endif
