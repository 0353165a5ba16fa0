// SPDX-License-Identifier: GPL-2.0
/* Reads a type, and the types inside it. Records load their members when first asked for them. */
#include <search.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/type.h"

/* In Go, and in a damaged file, a function's type can hold itself several times. */
#define MAX_READ 4096

/* What a struct's members are loaded from. */
struct record_origin {
	struct type_reader reader;
	Dwarf_Die die;
	/* Counts the members read so far, at all depths of the outermost record. */
	size_t *nr_members;
};

static struct type *read_type(struct type_reader *reader, Dwarf_Die *die);

static struct type *read_type_of(struct type_reader *reader, Dwarf_Die *die)
{
	Dwarf_Die target;

	if (!dwarf_hasattr_integrate(die, DW_AT_type))
		return type_void();
	return die_follow(die, DW_AT_type, &target) ? read_type(reader, &target) : unknown_type(0);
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
	/* The rows of a variable-length array have a size that is known only at run time. */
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
	bool has_class = die_follow(die, DW_AT_containing_type, &class);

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

static void read_member(const struct record_origin *record, Dwarf_Die *die, struct member *member)
{
	struct type_reader reader = record->reader;

	reader.holder = record;
	++*record->nr_members;
	member->type = read_type_of(&reader, die);
	describe_member(die, member);
}

static void load_members(struct type *type)
{
	struct record_origin *origin = type->source;
	Dwarf_Die die;

	if (type->shape == SHAPE_VARIANTS &&
	    die_find_child(&origin->die, DW_TAG_variant_part, &die)) {
		load_variants(origin, read_member, &die, type);
		return;
	}
	for_each_child(&die, &origin->die)
		if (takes_room(&die))
			read_member(origin, &die, pool_append(type->members, type->nr_members));
	fix_overlaps(type);
	if (origin->reader.producer->is_c)
		return;
	type->passing = class_passing(&origin->reader, &origin->die);
	name_bases(type);
	if (mark_library_type(&origin->reader, &origin->die, type, &die))
		type->element = die_type(origin->reader.file, &die);
}

struct definition {
	const char *name;
	struct lookup lookup;
};

/* Finds a class's definition. The result is cached, since each search is a pass over the file. */
static struct lookup find_class(struct debug_file *file, enum type_kind kind, const char *name)
{
	struct definition wanted = { .name = pool_printf("::%s", name) }, *added;
	struct definition **found = tfind(&wanted, &file->records, compare_names);

	if (found)
		return (*found)->lookup;
	added = pool_new(struct definition);
	*added = wanted;
	tsearch(added, &file->records, compare_names);
	added->lookup = debug_file_type(file, kind, wanted.name);
	return added->lookup;
}

/* The source file saw only a declaration; another has the definition. */
static void load_definition(struct type *type)
{
	struct record_origin *origin = type->source;
	const struct producer *producer = origin->reader.producer;
	struct role role = type->role;
	struct debug_file *file = origin->reader.file;
	const char *name = die_qualified_name(file, &origin->die);
	struct lookup lookup = {};

	if (producer->is_cxx)
		lookup = find_class(file, type->kind, name);
	else if (file->mapping.find_definition && !strcmp(name, type->name))
		lookup = file->mapping.find_definition(file->mapping.context, type->kind, name);
	if (lookup.type && !lookup.ambiguous) {
		*type = *type_whole(lookup.type);
		type->role = role;
		type->is_class = producer->is_cxx;
		if (origin->reader.holder)
			type_check_nesting(type);
	} else if (producer->is_cxx && (producer->omits_only_dynamic_classes ||
					(!strncmp(name, "std::", 5) &&
					 !strncmp(type->name, "basic_string<", 13)))) {
		type->passing = PASS_BY_REFERENCE;
		define_standard_string(&origin->reader, &origin->die, type);
	}
}

/* A line of "kwitness define" cannot choose among variants. */
static bool can_read_variants(const struct type_reader *reader, Dwarf_Die *part)
{
	return reader->producer->is_rust && !reader->file->mapping.offline_arch &&
	       variants_are_understood(part);
}

/* Only in a damaged file is a record inside itself. */
static bool nests_endlessly(const struct type_reader *reader, const Dwarf_Die *die)
{
	for (unsigned int depth = 1; reader->holder; reader = &reader->holder->reader)
		if (reader->holder->die.addr == die->addr || depth++ == TYPE_MAX_DEPTH ||
		    *reader->holder->nr_members > TYPE_MAX_MEMBERS)
			return true;
	return false;
}

static void read_record(const struct type_reader *reader, Dwarf_Die *die, struct type *type)
{
	struct record_origin *origin;
	Dwarf_Die part;
	bool has_variants = !reader->producer->is_c && !reader->producer->is_cxx &&
			    die_find_child(die, DW_TAG_variant_part, &part);

	if (nests_endlessly(reader, die) || (has_variants && !can_read_variants(reader, &part)))
		return;
	origin = pool_new(struct record_origin);
	origin->reader = (struct type_reader) {
		.file = reader->file, .producer = reader->producer, .holder = reader->holder
	};
	origin->die = *die;
	origin->nr_members = reader->holder ? reader->holder->nr_members : pool_new(size_t);
	type->kind = has_variants || dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
	type->shape = has_variants ? SHAPE_VARIANTS : SHAPE_PLAIN;
	type->is_class = reader->producer->is_cxx;
	type->is_incomplete = !has_variants && die_flag(die, DW_AT_declaration);
	type->align = (unsigned int)die_number(die, DW_AT_alignment, 0);
	type->source = origin;
	if (!type->is_incomplete)
		type->load = load_members;
	else if (type->name)
		type->load = load_definition;
}

/* clang gives all the parameters of a pack one name. */
static const char *own_name(Dwarf_Die *parameters, size_t count, size_t index)
{
	const char *name = dwarf_diename(&parameters[index]);

	if (name && ((index && die_is_named(&parameters[index - 1], name)) ||
		     (index + 1 < count && die_is_named(&parameters[index + 1], name))))
		return NULL;
	return name;
}

/* Sets the role of a parameter's type. That is safe, as no type but void is shared. */
static struct type *read_passed(struct type_reader *reader, Dwarf_Die *die)
{
	struct type *type = read_type_of(reader, die);

	if (type != type_void())
		type->role.producer = reader->producer;
	return type;
}

static bool is_promoted(struct type *type)
{
	type = type_bare(type);
	return type->kind == TYPE_FLOAT && !strcmp(type->name ?: "", "float");
}

static struct type *read_prototype(struct type_reader *reader, Dwarf_Die *die, Dwarf_Die *code)
{
	struct type *type = type_new(TYPE_FUNCTION, NULL, 0, read_passed(reader, die));
	bool is_old_style = reader->producer->is_c &&
			    !dwarf_hasattr_integrate(die, DW_AT_prototyped);
	Dwarf_Die child, *parameters;
	size_t count = die_parameters(die, code, &parameters);

	for_each_child(&child, die)
		type->is_variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters;
	for (size_t i = 0; i < count; i++) {
		struct member *parameter = pool_append(type->members, type->nr_members);

		parameter->type = read_passed(reader, &parameters[i]);
		parameter->name = own_name(parameters, count, i);
		if (parameter->type == type_void())
			continue;
		parameter->type->role.is_promoted = is_old_style && is_promoted(parameter->type);
		parameter->type->role.is_of_variadic = type->is_variadic;
	}
	return type;
}

/* The caller has set @type's name and size. */
static struct type *read_by_tag(struct type_reader *reader, Dwarf_Die *die, struct type *type)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_pointer_type:
		type = type_pointer(read_type_of(reader, die));
		type->is_borrow = reader->producer->is_rust && *(dwarf_diename(die) ?: "") == '&';
		break;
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
		if (reader->producer->is_go && die_is_named(die, "error") &&
		    type_bare(type)->kind == TYPE_STRUCT)
			type_bare(type)->error_types = go_error_types(reader->file, die);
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

struct type *die_prototype(struct debug_file *file, Dwarf_Die *declared, Dwarf_Die *code)
{
	struct type_reader reader = reader_for(file, code);

	return read_prototype(&reader, declared, code);
}

struct lookup find_type(struct debug_file *file, Dwarf_Die *unit, enum type_kind kind,
			const char *name)
{
	struct dies dies = find_type_dies(file, unit, kind, name);
	struct lookup lookup = {};

	for (size_t i = 0; i < dies.count; i++)
		lookup_add_type(&lookup, die_as_type(file, &dies.items[i]));
	return lookup;
}

struct lookup debug_file_type(struct debug_file *file, enum type_kind kind, const char *name)
{
	return find_type(file, NULL, kind, name);
}
