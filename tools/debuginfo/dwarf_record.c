// SPDX-License-Identifier: GPL-2.0
/* Structs, unions and classes. */
#include <search.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf_type.h"

/* What a struct's members are loaded from. */
struct record_origin {
	struct type_reader reader;
	Dwarf_Die die;
	/* Of the outermost record: the members that have been read, at all depths. */
	size_t *nr_members;
};

/* Before DWARF 3, even a constant offset was an expression. */
static bool find_offset(Dwarf_Die *die, u64 *offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_attr(die, DW_AT_data_member_location, &attribute) &&
	    dwarf_formudata(&attribute, &number)) {
		if (dwarf_getlocation(&attribute, &ops, &count) || count != 1 ||
		    ops->atom != DW_OP_plus_uconst)
			return false;
		number = ops->number;
	}
	*offset = number;
	return true;
}

static void place_member(Dwarf_Die *die, struct member *member)
{
	u64 bytes = 0, bit_size = die_number(die, DW_AT_bit_size, 0);
	Dwarf_Attribute attribute;
	Dwarf_Sword from_top;

	if (!find_offset(die, &bytes) || bit_size > 128) {
		member->type = unknown_type(0);
		return;
	}
	member->bit_size = (unsigned int)bit_size;
	member->bit_offset = die_number(die, DW_AT_data_bit_offset, 8 * bytes);
	/* Before DWARF 5, bits were counted from the top of a storage unit. */
	if (!dwarf_attr(die, DW_AT_bit_offset, &attribute) ||
	    dwarf_formsdata(&attribute, &from_top))
		return;
	if (data_model.is_big_endian)
		member->bit_offset += (u64)from_top;
	else
		member->bit_offset += 8 * die_number(die, DW_AT_byte_size,
						     type_size(member->type)) -
				      (u64)from_top - member->bit_size;
}

/* clang 14 rounds a bit-field as wide as its type down to a byte, even in a packed struct. */
static void mend_overlap(const struct member *before, struct member *member)
{
	u64 end = before->bit_offset + before->bit_size;

	if (!before->bit_size || member->bit_size || !type_is_integer(member->type) ||
	    member->bit_offset != end - end % 8 || !(end % 8))
		return;
	member->bit_offset = end;
	member->bit_size = 8 * (unsigned int)min_u64(type_size(member->type), 16);
}

static bool takes_room(Dwarf_Die *die)
{
	if (dwarf_tag(die) == DW_TAG_inheritance)
		return true;
	/* Before DWARF 5, a static member is a member that is only declared. */
	return dwarf_tag(die) == DW_TAG_member && !die_flag(die, DW_AT_declaration) &&
	       die_number(die, DW_AT_bit_size, 1);
}

static void read_member(const struct record_origin *record, Dwarf_Die *die, struct member *member)
{
	struct type_reader reader = record->reader;

	reader.holder = record;
	++*record->nr_members;
	member->name = dwarf_diename(die);
	member->type = read_type_of(&reader, die);
	member->align = (unsigned int)die_number(die, DW_AT_alignment, 0);
	member->is_base = dwarf_tag(die) == DW_TAG_inheritance;
	member->is_virtual = member->is_base && die_number(die, DW_AT_virtuality, 0);
	if (!member->is_virtual)
		place_member(die, member);
	/* One spelling for the pointer to the virtual functions, whoever compiled it. */
	if (member->name && !strncmp(member->name, "_vptr$", strlen("_vptr$")))
		member->name = pool_printf("_vptr.%s", member->name + strlen("_vptr$"));
}

static bool shows_name(const struct member *member, const char *name, unsigned int depth)
{
	struct type *type;

	if (member->name)
		return !strcmp(member->name, name);
	type = type_whole(member->type);
	for (size_t i = 0; depth < TYPE_MAX_DEPTH && i < type->nr_members; i++)
		if (shows_name(&type->members[i], name, depth + 1))
			return true;
	return false;
}

/* Whether any name that @inner shows, as a part of @base, is also shown by the rest of @class. */
static bool clashes(const struct type *class, const struct member *base, const struct member *inner,
		    unsigned int depth)
{
	const char *name = inner->name;
	struct type *type = name ? NULL : type_whole(inner->type);

	for (size_t i = 0; name && i < class->nr_members; i++)
		if (&class->members[i] != base && shows_name(&class->members[i], name, 0))
			return true;
	for (size_t i = 0; type && depth < TYPE_MAX_DEPTH && i < type->nr_members; i++)
		if (clashes(class, base, &type->members[i], depth + 1))
			return true;
	return false;
}

/* The later of two bases that clash gives way, so that no object has a key twice. */
static void name_bases(struct type *class)
{
	for (size_t i = class->nr_members; i--;) {
		struct member *base = &class->members[i];
		struct type *type = base->is_base ? type_whole(base->type) : NULL;
		const char *name;

		if (!type || (!base->is_virtual && type_is_record(type) && !type->is_incomplete &&
			      !clashes(class, base, base, 0)))
			continue;
		name = type->name ?: "base";
		for (size_t j = 0; j < class->nr_members; j++)
			if (j != i && shows_name(&class->members[j], name, 0))
				name = pool_printf("%s_%zu", name, i + 1);
		base->name = name;
	}
}

static void load_members(struct type *type)
{
	struct record_origin *origin = type->source;
	Dwarf_Die die;

	for_each_child(&die, &origin->die)
		if (takes_room(&die))
			read_member(origin, &die, pool_append(type->members, type->nr_members));
	for (size_t i = 1; type->kind == TYPE_STRUCT && i < type->nr_members; i++)
		mend_overlap(&type->members[i - 1], &type->members[i]);
	if (origin->reader.producer->is_c)
		return;
	type->passing = class_passing(&origin->reader, &origin->die);
	name_bases(type);
}

struct definition {
	const char *name;
	struct lookup lookup;
};

static int compare_definitions(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;

	return strcmp(a->name, b->name);
}

/* The answers are kept, since each takes a pass over the file. */
static struct lookup find_class(struct debug_file *file, enum type_kind kind, const char *name)
{
	struct definition wanted = { .name = pool_printf("::%s", name) }, *added;
	struct definition **found = tfind(&wanted, &file->records, compare_definitions);

	if (found)
		return (*found)->lookup;
	added = pool_new(struct definition);
	*added = wanted;
	tsearch(added, &file->records, compare_definitions);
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
	}
}

/* Rust's enums: which members exist depends on the value. */
static bool has_variants(Dwarf_Die *die)
{
	Dwarf_Die child;

	for_each_child(&child, die)
		if (dwarf_tag(&child) == DW_TAG_variant_part)
			return true;
	return false;
}

/* Only in a damaged file is a record inside itself. */
static bool has_no_end(const struct type_reader *reader, const Dwarf_Die *die)
{
	for (unsigned int depth = 1; reader->holder; reader = &reader->holder->reader)
		if (reader->holder->die.addr == die->addr || depth++ == TYPE_MAX_DEPTH ||
		    *reader->holder->nr_members > TYPE_MAX_MEMBERS)
			return true;
	return false;
}

void read_record(const struct type_reader *reader, Dwarf_Die *die, struct type *type)
{
	struct record_origin *origin;

	if (has_no_end(reader, die) ||
	    (!reader->producer->is_c && !reader->producer->is_cxx && has_variants(die)))
		return;
	origin = pool_new(struct record_origin);
	origin->reader = (struct type_reader) {
		.file = reader->file, .producer = reader->producer, .holder = reader->holder
	};
	origin->die = *die;
	origin->nr_members = reader->holder ? reader->holder->nr_members : pool_new(size_t);
	type->kind = dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
	type->is_class = reader->producer->is_cxx;
	type->is_incomplete = die_flag(die, DW_AT_declaration);
	type->align = (unsigned int)die_number(die, DW_AT_alignment, 0);
	type->source = origin;
	if (!type->is_incomplete)
		type->load = load_members;
	else if (type->name)
		type->load = load_definition;
}
