// SPDX-License-Identifier: GPL-2.0
/* Rust's enums with data: a tag, which may lie in a niche of the data, chooses the variant. */
#include <ctype.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/type.h"

/* The variants of an async function's state have numbers, and hold locals that are not yet set. */
static bool is_plain_variant(Dwarf_Die *variant)
{
	Dwarf_Die member;

	return !dwarf_hasattr(variant, DW_AT_discr_list) &&
	       die_find_child(variant, DW_TAG_member, &member) &&
	       !isdigit((u8)*(dwarf_diename(&member) ?: "0"));
}

bool variants_are_understood(Dwarf_Die *part)
{
	Dwarf_Die child, tag;

	if (die_follow(part, DW_AT_discr, &tag) &&
	    (!die_follow(&tag, DW_AT_type, &tag) ||
	     die_number(&tag, DW_AT_byte_size, 0) - 1 >= sizeof(u64)))
		return false;
	for_each_child(&child, part)
		if (dwarf_tag(&child) == DW_TAG_variant && !is_plain_variant(&child))
			return false;
	return true;
}

/* Whether the type has no values, as Infallible has none. */
static bool is_impossible(struct type *type, unsigned int depth)
{
	type = type_whole(type);
	if (type->shape == SHAPE_VARIANTS)
		return type->nr_members == 1;
	for (size_t i = 0; type->kind == TYPE_STRUCT && depth < TYPE_MAX_DEPTH &&
	     i < type->nr_members; i++)
		if (is_impossible(type->members[i].type, depth + 1))
			return true;
	return !strcmp(type->name ?: "", "!") || (type->kind == TYPE_ENUM && !type->nr_enumerators);
}

static bool read_tag(Dwarf_Die *variant, struct type *type, u64 *tag)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword number;

	if (!dwarf_attr(variant, DW_AT_discr_value, &attribute))
		return false;
	*tag = die_number(variant, DW_AT_discr_value, 0);
	if (type_bare(type)->is_signed && !dwarf_formsdata(&attribute, &number))
		*tag = (u64)number;
	if (type_size(type) < sizeof(u64))
		*tag &= (1ULL << 8 * type_size(type)) - 1;
	return true;
}

void load_variants(const struct record_origin *origin, member_reader *read, Dwarf_Die *part,
		   struct type *type)
{
	struct member tag = { .type = type_void() };
	Dwarf_Die child, die;

	if (die_follow(part, DW_AT_discr, &die))
		read(origin, &die, &tag);
	tag.name = NULL;
	*pool_append(type->members, type->nr_members) = tag;
	for_each_child(&child, part) {
		struct member variant = {};

		if (dwarf_tag(&child) != DW_TAG_variant ||
		    !die_find_child(&child, DW_TAG_member, &die))
			continue;
		read(origin, &die, &variant);
		variant.has_tag = read_tag(&child, tag.type, &variant.tag);
		/* One that cannot exist is still listed, with a tag that may be another's. */
		if (!is_impossible(variant.type, 0))
			*pool_append(type->members, type->nr_members) = variant;
	}
}
