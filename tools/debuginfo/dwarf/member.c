// SPDX-License-Identifier: GPL-2.0
/* Where the members of a struct or class are, and what its base classes are called. */
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/type.h"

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

bool takes_room(Dwarf_Die *die)
{
	if (dwarf_tag(die) == DW_TAG_inheritance)
		return true;
	/* Before DWARF 5, a static member is a member that is only declared. */
	return dwarf_tag(die) == DW_TAG_member && !die_flag(die, DW_AT_declaration) &&
	       die_number(die, DW_AT_bit_size, 1);
}

void describe_member(Dwarf_Die *die, struct member *member)
{
	member->name = dwarf_diename(die);
	member->align = (unsigned int)die_number(die, DW_AT_alignment, 0);
	member->is_base = dwarf_tag(die) == DW_TAG_inheritance;
	member->is_virtual = member->is_base && die_number(die, DW_AT_virtuality, 0);
	if (!member->is_virtual)
		place_member(die, member);
	/* One spelling for the pointer to the virtual functions, whoever compiled it. */
	if (member->name && !strncmp(member->name, "_vptr$", strlen("_vptr$")))
		member->name = pool_printf("_vptr.%s", member->name + strlen("_vptr$"));
}

/* clang 14 rounds a bit-field as wide as its type down to a byte, even in a packed struct. */
void fix_overlaps(struct type *record)
{
	for (size_t i = 1; record->kind == TYPE_STRUCT && i < record->nr_members; i++) {
		struct member *member = &record->members[i], *before = member - 1;
		u64 end = before->bit_offset + before->bit_size;

		if (!before->bit_size || member->bit_size || !type_is_integer(member->type) ||
		    member->bit_offset != end - end % 8 || !(end % 8))
			continue;
		member->bit_offset = end;
		member->bit_size = 8 * (unsigned int)min_u64(type_size(member->type), 16);
	}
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

/* Names a base whose members cannot be shown in line, so that no JSON key appears twice. */
void name_bases(struct type *class)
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
