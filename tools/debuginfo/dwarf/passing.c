// SPDX-License-Identifier: GPL-2.0
/*
 * A class goes by its address if copying, moving or destroying it runs code, or if
 * it can be neither copied nor moved. clang says so; for GCC it has to be deduced.
 */
#include <string.h>

#include "debuginfo/dwarf/type.h"

enum special { DESTRUCTOR, COPY, MOVE, MOVE_ASSIGNMENT, NR_SPECIALS, NOT_SPECIAL };

struct declarations {
	/* The special member functions that the source declares, by kind. */
	struct {
		bool is_deleted, is_defaulted, is_provided;
	} of[NR_SPECIALS];
	/* It has one that default arguments, which DWARF omits, would make a copy or a move. */
	bool has_longer_constructor;
};

static bool strip_aliases(Dwarf_Die *die)
{
	for (int depth = 0; depth < TYPE_MAX_DEPTH; depth++) {
		int tag = dwarf_tag(die);

		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
		    tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type)
			return true;
		if (!die_follow(die, DW_AT_type, die))
			break;
	}
	return false;
}

/* Returns COPY or MOVE if the parameter is an lvalue or rvalue reference to @class. */
static enum special reference_kind(struct debug_file *file, Dwarf_Die *parameter, Dwarf_Die *class)
{
	Dwarf_Die type;
	int tag;

	if (!die_follow(parameter, DW_AT_type, &type) || !strip_aliases(&type))
		return NOT_SPECIAL;
	tag = dwarf_tag(&type);
	if ((tag != DW_TAG_reference_type && tag != DW_TAG_rvalue_reference_type) ||
	    !die_follow(&type, DW_AT_type, &type) || !strip_aliases(&type))
		return NOT_SPECIAL;
	if (type.addr != class->addr &&
	    (!die_is_named(&type, dwarf_diename(class) ?: "") ||
	     strcmp(die_qualified_name(file, &type), die_qualified_name(file, class) ?: "") != 0))
		return NOT_SPECIAL;
	return tag == DW_TAG_reference_type ? COPY : MOVE;
}

/* A constructor template is never the copy constructor, so its name, with "<", does not match. */
static bool is_constructor(const char *name, Dwarf_Die *class)
{
	const char *class_name = dwarf_diename(class) ?: "";

	return strlen(name) == strcspn(class_name, "<") && !strncmp(name, class_name, strlen(name));
}

static enum special kind_of(struct debug_file *file, Dwarf_Die *function, Dwarf_Die *class,
			    struct declarations *found)
{
	const char *name = dwarf_diename(function) ?: "?";
	size_t count, first = 0;
	Dwarf_Die *parameters;
	enum special kind;

	if (name[0] == '~')
		return DESTRUCTOR;
	if (!is_constructor(name, class) && strcmp(name, "operator=") != 0)
		return NOT_SPECIAL;
	count = die_parameters(function, NULL, &parameters);
	while (first < count && die_flag(&parameters[first], DW_AT_artificial))
		first++;
	kind = first < count ? reference_kind(file, &parameters[first], class) : NOT_SPECIAL;
	if (!is_constructor(name, class))
		return kind == MOVE ? MOVE_ASSIGNMENT : NOT_SPECIAL;
	if (kind == NOT_SPECIAL || first + 1 == count)
		return kind;
	found->has_longer_constructor = true;
	return NOT_SPECIAL;
}

static void note_function(struct debug_file *file, Dwarf_Die *function, Dwarf_Die *class,
			  struct declarations *found)
{
	enum special kind = kind_of(file, function, class, found);

	if (kind == NOT_SPECIAL)
		return;
	if (die_flag(function, DW_AT_deleted))
		found->of[kind].is_deleted = true;
	else if (die_number(function, DW_AT_defaulted, DW_DEFAULTED_no) == DW_DEFAULTED_in_class)
		found->of[kind].is_defaulted = true;
	else
		found->of[kind].is_provided = true;
}

static bool is_declared(const struct declarations *found, enum special kind)
{
	return found->of[kind].is_deleted || found->of[kind].is_defaulted ||
	       found->of[kind].is_provided;
}

static enum passing deduce(const struct declarations *found, const struct producer *producer)
{
	bool is_doubtful = found->has_longer_constructor;

	for (enum special kind = DESTRUCTOR; kind <= MOVE; kind++) {
		/* Among several of one kind, C++20 constraints may choose the defaulted one. */
		if (found->of[kind].is_provided && !found->of[kind].is_defaulted &&
		    producer->tells_defaulted)
			return PASS_BY_REFERENCE;
		is_doubtful |= found->of[kind].is_provided;
	}
	if (is_doubtful)
		return PASS_UNKNOWN;
	/* Declaring any of these takes away the copy and the move that would be implicit. */
	if (!found->of[COPY].is_defaulted && !found->of[MOVE].is_defaulted &&
	    (is_declared(found, COPY) || is_declared(found, MOVE) ||
	     is_declared(found, MOVE_ASSIGNMENT)))
		return producer->version >= 8 ? PASS_BY_REFERENCE : PASS_UNKNOWN;
	return PASS_AS_MEMBERS;
}

enum passing class_passing(const struct type_reader *reader, Dwarf_Die *class)
{
	struct declarations found = {};
	Dwarf_Die child;

	switch (die_number(class, DW_AT_calling_convention, 0)) {
	case DW_CC_pass_by_reference:
		return PASS_BY_REFERENCE;
	case DW_CC_pass_by_value:
		return PASS_BY_VALUE;
	}
	for_each_child(&child, class) {
		if (die_number(&child, DW_AT_virtuality, DW_VIRTUALITY_none))
			return PASS_BY_REFERENCE;
		/* Whether an implicit one runs code depends on the members alone. */
		if (dwarf_tag(&child) == DW_TAG_subprogram && !die_flag(&child, DW_AT_artificial))
			note_function(reader->file, &child, class, &found);
	}
	return deduce(&found, reader->producer);
}
