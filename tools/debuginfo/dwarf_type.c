// SPDX-License-Identifier: GPL-2.0
/* Turns DWARF's description of a type into ours. */
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf_private.h"

/* What a struct's members are loaded from. */
struct origin {
	struct debug_file *file;
	Dwarf_Die die;
};

static struct type *convert(struct debug_file *file, Dwarf_Die *die, unsigned int depth);

Dwarf_Die die_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die, next;
	Dwarf_Attribute attribute;

	for (int depth = 0; depth < TYPE_MAX_DEPTH; depth++) {
		if (!dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attribute),
				       &next))
			break;
		origin = next;
	}
	return origin;
}

bool die_is_named(Dwarf_Die *die, const char *name)
{
	const char *own = dwarf_diename(die);

	return own && !strcmp(own, name);
}

bool die_flag(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	bool flag;

	return !dwarf_formflag(dwarf_attr(die, attribute, &found), &flag) && flag;
}

u64 die_number(Dwarf_Die *die, unsigned int attribute, u64 otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ?
		otherwise : number;
}

static struct type *unknown_type(void)
{
	return type_new(TYPE_UNKNOWN, NULL, 0, NULL);
}

static struct type *convert_target(struct debug_file *file, Dwarf_Die *die, unsigned int depth)
{
	Dwarf_Attribute attribute;
	Dwarf_Die target;

	if (!dwarf_attr_integrate(die, DW_AT_type, &attribute))
		return type_void();
	return dwarf_formref_die(&attribute, &target) ? convert(file, &target, depth) :
							unknown_type();
}

static void place_member(Dwarf_Die *die, struct member *member)
{
	u64 bytes = die_number(die, DW_AT_data_member_location, 0);
	Dwarf_Attribute attribute;
	Dwarf_Sword from_top;

	member->bit_size = (unsigned int)die_number(die, DW_AT_bit_size, 0);
	member->bit_offset = die_number(die, DW_AT_data_bit_offset, 8 * bytes);
	/* Before DWARF 5, bits were counted from the top of a storage unit. */
	if (dwarf_attr(die, DW_AT_bit_offset, &attribute) &&
	    !dwarf_formsdata(&attribute, &from_top))
		member->bit_offset += 8 * die_number(die, DW_AT_byte_size,
						     type_size(member->type)) -
				      (u64)from_top - member->bit_size;
	/* An offset that is an expression, or a field wider than any that C has. */
	if ((dwarf_hasattr(die, DW_AT_data_member_location) &&
	     die_number(die, DW_AT_data_member_location, 1) != bytes) || member->bit_size > 64) {
		member->type = unknown_type();
		member->bit_size = 0;
	}
}

static void load_members(struct type *type)
{
	struct origin *origin = type->source;
	Dwarf_Die die;

	for_each_child(&die, &origin->die) {
		struct member *member;

		if (dwarf_tag(&die) != DW_TAG_member)
			continue;
		member = pool_append(type->members, type->nr_members);
		member->name = dwarf_diename(&die);
		member->type = die_type(origin->file, &die);
		member->align = (unsigned int)die_number(&die, DW_AT_alignment, 0);
		place_member(&die, member);
	}
}

/* The source file saw only a declaration; another has the definition. */
static void load_definition(struct type *type)
{
	struct debug_file *file = type->source;
	struct lookup lookup = {};

	if (file->mapping.find_definition)
		lookup = file->mapping.find_definition(file->mapping.context, type->kind,
						       type->name);
	if (lookup.type && !lookup.ambiguous)
		*type = *type_whole(lookup.type);
}

static void convert_record(struct debug_file *file, Dwarf_Die *die, struct type *type)
{
	struct origin *origin;

	type->kind = dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
	type->is_incomplete = die_flag(die, DW_AT_declaration);
	if (type->is_incomplete) {
		type->source = file;
		type->load = type->name ? load_definition : NULL;
		return;
	}
	origin = pool_new(struct origin);
	*origin = (struct origin) { file, *die };
	type->align = (unsigned int)die_number(die, DW_AT_alignment, 0);
	type->source = origin;
	type->load = load_members;
}

static void convert_base(Dwarf_Die *die, struct type *type)
{
	switch (die_number(die, DW_AT_encoding, 0)) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		type->is_signed = true;
		type->kind = TYPE_INT;
		break;
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_UTF:
		type->kind = TYPE_INT;
		break;
	case DW_ATE_boolean:
		type->kind = TYPE_BOOL;
		break;
	case DW_ATE_float:
		if (type->size == sizeof(float) || type->size == sizeof(double))
			type->kind = TYPE_FLOAT;
		break;
	}
}

static void convert_enum(struct debug_file *file, Dwarf_Die *die, struct type *type,
			 unsigned int depth)
{
	Dwarf_Die child;

	type->kind = TYPE_ENUM;
	type->is_signed = type_bare(convert_target(file, die, depth))->is_signed;
	for_each_child(&child, die) {
		struct enumerator *item = pool_append(type->enumerators, type->nr_enumerators);

		item->name = dwarf_diename(&child) ?: "?";
		item->value = die_number(&child, DW_AT_const_value, 0);
	}
}

/* @range is the outermost dimension that is left. */
static struct type *convert_dimensions(Dwarf_Die range, struct type *element, unsigned int depth)
{
	u64 length = die_number(&range, DW_AT_count,
				die_number(&range, DW_AT_upper_bound, UINT64_MAX) + 1);

	if (depth < TYPE_MAX_DEPTH && !dwarf_siblingof(&range, &range))
		element = convert_dimensions(range, element, depth + 1);
	return type_array(element, length);
}

static void convert_function(struct debug_file *file, Dwarf_Die *die, struct type *type,
			     unsigned int depth)
{
	Dwarf_Die child;

	type->kind = TYPE_FUNCTION;
	type->name = NULL;
	type->target = convert_target(file, die, depth);
	for_each_child(&child, die) {
		struct member *parameter;

		if (dwarf_tag(&child) == DW_TAG_unspecified_parameters)
			type->is_variadic = true;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		parameter = pool_append(type->members, type->nr_members);
		parameter->name = dwarf_diename(&child);
		parameter->type = convert_target(file, &child, depth);
	}
}

static struct type *convert(struct debug_file *file, Dwarf_Die *die, unsigned int depth)
{
	struct type *type;
	Dwarf_Die range;

	if (++depth > TYPE_MAX_DEPTH)
		return unknown_type();
	type = type_new(TYPE_UNKNOWN, dwarf_diename(die), die_number(die, DW_AT_byte_size, 0),
			NULL);

	switch (dwarf_tag(die)) {
	case DW_TAG_pointer_type:
		return type_pointer(convert_target(file, die, depth));
	case DW_TAG_typedef:
		return type_new(TYPE_TYPEDEF, type->name, 0, convert_target(file, die, depth));
	case DW_TAG_const_type:
		return type_new(TYPE_CONST, NULL, 0, convert_target(file, die, depth));
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return convert_target(file, die, depth);
	case DW_TAG_array_type:
		if (dwarf_child(die, &range) || die_flag(die, DW_AT_GNU_vector))
			break;
		return convert_dimensions(range, convert_target(file, die, depth), depth);
	case DW_TAG_base_type:
		convert_base(die, type);
		break;
	case DW_TAG_enumeration_type:
		convert_enum(file, die, type, depth);
		break;
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		convert_record(file, die, type);
		break;
	case DW_TAG_subroutine_type:
	case DW_TAG_subprogram:
		convert_function(file, die, type, depth);
		break;
	}
	return type;
}

struct type *die_as_type(struct debug_file *file, Dwarf_Die *die)
{
	return convert(file, die, 0);
}

struct type *die_type(struct debug_file *file, Dwarf_Die *die)
{
	return convert_target(file, die, 0);
}
