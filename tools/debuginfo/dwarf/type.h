/* SPDX-License-Identifier: GPL-2.0 */
/* Layer 3: from DWARF's description of a type to a struct type. */
#ifndef KW_DWARF_TYPE_H
#define KW_DWARF_TYPE_H

#include "debuginfo/dwarf/file.h"

struct type_reader {
	struct debug_file *file;
	/* That of the unit which uses the type: type units and partial units name no producer. */
	const struct producer *producer;
	/* The record that the type is a member of, not counting pointers; or NULL. */
	const struct record_origin *holder;
	unsigned int depth, nr_read;
};

#define unknown_type(size) type_new(TYPE_UNKNOWN, NULL, size, NULL)

/* scalar.c */
void read_base(const struct type_reader *reader, Dwarf_Die *die, struct type *type);
struct type *member_pointer_type(struct type *member, const char *class_name);

/* member.c */
bool takes_room(Dwarf_Die *die);
/* Sets everything but the member's type, which the caller has read. */
void describe_member(Dwarf_Die *die, struct member *member);
void fix_overlaps(struct type *record);
void name_bases(struct type *class);

/* passing.c: how a class is passed, going by its own declarations and not its members'. */
enum passing class_passing(const struct type_reader *reader, Dwarf_Die *class);

/* variants.c: @part is a DW_TAG_variant_part. */
bool variants_are_understood(Dwarf_Die *part);
typedef void member_reader(const struct record_origin *record, Dwarf_Die *die,
			   struct member *member);
void load_variants(const struct record_origin *origin, member_reader *read, Dwarf_Die *part,
		   struct type *type);

/* library.c: the first returns true if the type of @element is that of its elements. */
bool mark_library_type(const struct type_reader *reader, Dwarf_Die *die, struct type *type,
		       Dwarf_Die *element);
/* clang only declares std::string. Gives it the members that its library's ABI has fixed. */
void define_standard_string(const struct type_reader *reader, Dwarf_Die *die, struct type *type);

/* go_errors.c: @error is the DIE of that type. */
const struct error_types *go_error_types(struct debug_file *file, Dwarf_Die *error);

/* type.c: the first returns the type that @die describes, the second the type that it has. */
struct type *die_as_type(struct debug_file *file, Dwarf_Die *die);
struct type *die_type(struct debug_file *file, Dwarf_Die *die);
/* The type of the function @declared, as its instance @code takes its parameters. */
struct type *die_prototype(struct debug_file *file, Dwarf_Die *declared, Dwarf_Die *code);
/* Looks in @unit, or in all of the file if that is NULL. */
struct lookup find_type(struct debug_file *file, Dwarf_Die *unit, enum type_kind kind,
			const char *name);

#endif
