// SPDX-License-Identifier: GPL-2.0
/* Turns DWARF's description of a type into ours. */
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf_type.h"

/* In Go, and in a damaged file, a function's type can hold itself several times. */
#define MAX_READ 4096

static struct type *read_type(struct type_reader *reader, Dwarf_Die *die);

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

struct type *unknown_type(u64 size)
{
	return type_new(TYPE_UNKNOWN, NULL, size, NULL);
}

static bool follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	if (!dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target))
		return false;
	return !dwarf_attr(target, DW_AT_signature, &attribute) ||
	       dwarf_formref_die(&attribute, target);
}

bool die_target(Dwarf_Die *die, Dwarf_Die *target)
{
	return follow(die, DW_AT_type, target);
}

struct type *read_type_of(struct type_reader *reader, Dwarf_Die *die)
{
	Dwarf_Die target;

	if (!dwarf_hasattr_integrate(die, DW_AT_type))
		return type_void();
	return die_target(die, &target) ? read_type(reader, &target) : unknown_type(0);
}

static void read_enum(struct type_reader *reader, Dwarf_Die *die, struct type *type)
{
	struct type *underlying = type_bare(read_type_of(reader, die));
	Dwarf_Die child;

	type->kind = TYPE_ENUM;
	type->is_class = reader->producer->is_cxx;
	type->is_signed = underlying->is_signed;
	type->size = type->size ?: underlying->size;
	for_each_child(&child, die) {
		struct enumerator *item;

		if (dwarf_tag(&child) != DW_TAG_enumerator)
			continue;
		item = pool_append(type->enumerators, type->nr_enumerators);
		item->name = dwarf_diename(&child) ?: "?";
		item->value = die_number(&child, DW_AT_const_value, 0);
	}
}

/* @range is the outermost dimension that is left. */
static struct type *read_dimensions(Dwarf_Die range, struct type *element, unsigned int depth)
{
	struct type *array =
		type_array(element, die_number(&range, DW_AT_count,
					       die_number(&range, DW_AT_upper_bound, ~0ULL) + 1));

	array->is_unbounded = !array->length && die_number(&range, DW_AT_count, 1) &&
			      !die_number(&range, DW_AT_upper_bound, 0);
	if (depth < TYPE_MAX_DEPTH && !dwarf_siblingof(&range, &range))
		array->target = read_dimensions(range, element, depth + 1);
	/* Each row is as long as only the running program knows. */
	if (array->target != element && array->target->is_unbounded)
		array->target = unknown_type(0);
	return array;
}

static struct type *read_array(struct type_reader *reader, Dwarf_Die *die, u64 size)
{
	struct type *array;
	Dwarf_Die range;

	/* Other languages may count from one, by columns, or through a descriptor. */
	if (dwarf_child(die, &range) || dwarf_hasattr(die, DW_AT_data_location) ||
	    dwarf_hasattr(die, DW_AT_ordering) || die_number(&range, DW_AT_lower_bound, 0) ||
	    (!reader->producer->is_c && !reader->producer->is_cxx && reader->producer->version &&
	     !dwarf_hasattr(&range, DW_AT_count)))
		return unknown_type(size);
	array = read_dimensions(range, read_type_of(reader, die), reader->depth);
	if (!die_flag(die, DW_AT_GNU_vector))
		return array;
	array->is_vector = true;
	/* clang pads three elements to four, and packs booleans. */
	if (!type_size(array) || (size && size != type_size(array)))
		return unknown_type(size);
	return array;
}

static struct type *read_member_pointer(struct type_reader *reader, Dwarf_Die *die)
{
	Dwarf_Die class;
	bool has_class = follow(die, DW_AT_containing_type, &class);

	return member_pointer_type(read_type_of(reader, die),
				   (has_class ? dwarf_diename(&class) : NULL) ?: "?");
}

static struct type *read_atomic(struct type_reader *reader, Dwarf_Die *die)
{
	struct type *type = read_type_of(reader, die), *bare = type_bare(type);

	/* clang rounds a small one up to a power of two, and does not say so. */
	if (reader->producer->compiler != COMPILER_GCC && bare->size < 16 &&
	    (bare->size & (bare->size - 1)))
		return unknown_type(0);
	if (bare != type_void())
		bare->is_atomic = true;
	return type;
}

/* @type has the name and the size. */
static struct type *read_by_tag(struct type_reader *reader, Dwarf_Die *die, struct type *type)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_pointer_type:
		return type_pointer(read_type_of(reader, die));
	case DW_TAG_reference_type:
		return type_new(TYPE_REFERENCE, "&", POINTER_SIZE, read_type_of(reader, die));
	case DW_TAG_rvalue_reference_type:
		return type_new(TYPE_REFERENCE, "&&", POINTER_SIZE, read_type_of(reader, die));
	case DW_TAG_ptr_to_member_type:
		return read_member_pointer(reader, die);
	case DW_TAG_typedef:
	case DW_TAG_template_alias:
		type = type_new(TYPE_TYPEDEF, type->name, 0, read_type_of(reader, die));
		type->align = (unsigned int)die_number(die, DW_AT_alignment, 0);
		break;
	case DW_TAG_const_type:
		return type_new(TYPE_CONST, NULL, 0, read_type_of(reader, die));
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
		return read_type_of(reader, die);
	case DW_TAG_atomic_type:
		return read_atomic(reader, die);
	case DW_TAG_array_type:
		return read_array(reader, die, type->size);
	case DW_TAG_base_type:
		read_base(reader, die, type);
		break;
	case DW_TAG_unspecified_type:
		if (die_is_named(die, "decltype(nullptr)"))
			*type = (struct type) {
				.kind = TYPE_INT, .style = STYLE_NULL, .name = "nullptr_t",
				.size = POINTER_SIZE
			};
		break;
	case DW_TAG_enumeration_type:
		read_enum(reader, die, type);
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		read_record(reader, die, type);
		break;
	case DW_TAG_subroutine_type:
	case DW_TAG_subprogram:
		/* In Go it has a size, and is the address of a closure. */
		return type->size ? type_pointer(type_void()) : read_prototype(reader, die, NULL);
	}
	return type;
}

static bool points_elsewhere(int tag)
{
	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type || tag == DW_TAG_ptr_to_member_type;
}

static struct type *read_type(struct type_reader *reader, Dwarf_Die *die)
{
	struct type *type = type_new(TYPE_UNKNOWN, dwarf_diename(die),
				     die_number(die, DW_AT_byte_size, 0), NULL);

	if (reader->depth == TYPE_MAX_DEPTH || ++reader->nr_read > MAX_READ)
		return type;
	if (points_elsewhere(dwarf_tag(die)))
		reader->holder = NULL;
	reader->depth++;
	type = read_by_tag(reader, die, type);
	reader->depth--;
	return type;
}

static struct type_reader reader_for(struct debug_file *file, Dwarf_Die *die)
{
	Dwarf_Die unit = die_source_unit(die);

	return (struct type_reader) { .file = file, .producer = unit_producer(file, &unit) };
}

struct type *die_as_type(struct debug_file *file, Dwarf_Die *die)
{
	struct type_reader reader = reader_for(file, die);

	return read_type(&reader, die);
}

struct type *die_type(struct debug_file *file, Dwarf_Die *die)
{
	struct type_reader reader = reader_for(file, die);

	return read_type_of(&reader, die);
}
