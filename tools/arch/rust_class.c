// SPDX-License-Identifier: GPL-2.0
/* Works out from a type's layout whether rustc takes it for one scalar, a pair, or memory. */
#include "arch/rust.h"

/* From this version on, variants that differ only in sign, or in being pointers, form a pair. */
#define FIRST_TO_MIX	80
#define LAST_NOT_TO_MIX	70

static const struct rust_class unknown = { .mode = RUST_UNKNOWN }, memory = { .mode = RUST_MEMORY };

static struct rust_class of_scalar(struct type *type, u64 offset)
{
	struct rust_scalar scalar = {
		.offset = offset, .size = type->size, .is_signed = type->is_signed,
		.is_float = type->kind == TYPE_FLOAT, .is_pointer = type->kind == TYPE_POINTER,
		.is_bit = type->kind == TYPE_BOOL || (type->kind == TYPE_ENUM && type->size == 1),
	};

	for (size_t i = 0; i < type->nr_enumerators; i++)
		scalar.is_bit &= type->enumerators[i].value <= 1;
	if (type->size > sizeof(u64) || (scalar.is_float && type->size < sizeof(float)))
		return unknown;
	return (struct rust_class) { RUST_SCALARS, 1, { scalar }, false };
}

/* A pair must have the size and the alignment that its two scalars alone would give it. */
static struct rust_class of_pair(struct type *type, struct rust_scalar a, struct rust_scalar b)
{
	u64 align = max_u64(a.size, b.size);

	if (a.offset > b.offset)
		return of_pair(type, b, a);
	if (a.offset || b.offset != round_up(a.size, b.size) || type->align != align ||
	    type->size != round_up(b.offset + b.size, align))
		return unknown;
	return (struct rust_class) { RUST_SCALARS, 2, { a, b }, false };
}

/* Returns how many fields take room, and classifies the first two. */
static size_t classify_fields(struct type *type, unsigned int version, struct rust_class *fields)
{
	size_t count = 0;

	for (size_t i = 0; i < type->nr_members; i++) {
		const struct member *member = &type->members[i];

		if (!type_size(member->type) || count++ >= 2)
			continue;
		fields[count - 1] = rust_classify(member->type, version);
		for (size_t j = 0; j < fields[count - 1].count; j++)
			fields[count - 1].scalars[j].offset += member->bit_offset / 8;
	}
	return count;
}

static bool is_one_scalar(const struct rust_class *class)
{
	return class->mode == RUST_SCALARS && class->count == 1 && !class->may_be_memory;
}

static bool is_no_scalar(const struct rust_class *class)
{
	return class->mode == RUST_MEMORY || class->count == 2;
}

static struct rust_class of_struct(struct type *type, unsigned int version, bool may_be_of_c)
{
	struct rust_class fields[2] = {};
	size_t count = classify_fields(type, version, fields);

	if (count > 2 || (count == 2 && (is_no_scalar(fields) || is_no_scalar(fields + 1))))
		return memory;
	if (count == 2)
		return is_one_scalar(fields) && is_one_scalar(fields + 1) ?
		       of_pair(type, fields[0].scalars[0], fields[1].scalars[0]) : unknown;
	if (!count || fields->mode != RUST_SCALARS)
		return *fields;
	if (fields->count == 2)
		fields[1] = of_pair(type, fields->scalars[0], fields->scalars[1]);
	else if (fields->scalars->size == type->size && type->align == type->size)
		fields[1] = fields[0];
	fields[1].may_be_memory = fields->may_be_memory || may_be_of_c;
	return fields[1];
}

/* The tag is a value that the data of one variant cannot have. */
static struct rust_class of_niche(struct type *type, unsigned int version)
{
	struct rust_class class = unknown, fields[2];

	for (size_t i = 1; i < type->nr_members; i++) {
		struct type *variant = type_whole(type->members[i].type);

		if (!type->members[i].has_tag)
			class = of_struct(variant, version, false);
		else if (classify_fields(variant, version, fields))
			return unknown;
	}
	for (size_t i = 0; i < class.count; i++)
		class.scalars[i].is_bit &= class.scalars[i].offset != type->members->bit_offset / 8;
	return class;
}

/* RUST_SCALARS if two variants' only fields can share a register. */
static enum rust_mode compare_fields(struct rust_scalar a, struct rust_scalar b,
				     unsigned int version)
{
	if (a.offset != b.offset || a.size != b.size || a.is_float != b.is_float)
		return RUST_MEMORY;
	if (version >= FIRST_TO_MIX || (a.is_pointer == b.is_pointer && a.is_signed == b.is_signed))
		return RUST_SCALARS;
	return version && version <= LAST_NOT_TO_MIX ? RUST_MEMORY : RUST_UNKNOWN;
}

static struct rust_class of_tagged(struct type *type, unsigned int version)
{
	struct rust_class tag = of_scalar(type_bare(type->members->type), 0);
	struct rust_scalar common = {};
	bool is_certain = true;

	tag.scalars->is_bit = tag.scalars->size == 1;
	for (size_t i = 1; i < type->nr_members; i++) {
		struct rust_class fields[2] = {};
		size_t count = classify_fields(type_whole(type->members[i].type), version, fields);
		enum rust_mode mode = RUST_SCALARS;

		tag.scalars->is_bit &= type->members[i].tag <= 1;
		if (count > 1 || is_no_scalar(fields))
			return memory;
		is_certain &= !count || is_one_scalar(fields);
		if (!is_one_scalar(fields))
			continue;
		if (common.size)
			mode = compare_fields(common, fields->scalars[0], version);
		if (mode == RUST_MEMORY)
			return memory;
		is_certain &= mode == RUST_SCALARS;
		fields->scalars->is_bit &= !common.size || common.is_bit;
		common = fields->scalars[0];
	}
	if (!is_certain || type->members->bit_offset)
		return unknown;
	if (common.size)
		return of_pair(type, tag.scalars[0], common);
	return tag.scalars->size == type->size ? tag : unknown;
}

static struct rust_class of_variants(struct type *type, unsigned int version)
{
	if (!type_size(type->members->type))
		return unknown;
	for (size_t i = 1; i < type->nr_members; i++)
		if (!type->members[i].has_tag)
			return of_niche(type, version);
	return of_tagged(type, version);
}

static bool may_be_wide_scalar(struct type *part)
{
	return part->kind == TYPE_UNKNOWN ||
	       (!type_is_record(part) && part->kind != TYPE_ARRAY && part->size > sizeof(u64));
}

struct rust_class rust_classify(struct type *type, unsigned int version)
{
	u64 size = type_size(type);

	type = type_whole(type);
	/* No pair is larger than two 128-bit numbers. */
	if (size > 32)
		return memory;
	if (type_holds(type, may_be_wide_scalar))
		return unknown;
	if (!size)
		return (struct rust_class) { .mode = RUST_SCALARS };
	if (size > 16 || type->kind == TYPE_ARRAY)
		return memory;
	if (type->shape == SHAPE_VARIANTS)
		return of_variants(type, version);
	/* A type of 16 aligned bytes may be a SIMD vector, which DWARF shows as a struct. */
	if (type->kind == TYPE_STRUCT && type->align <= sizeof(u64))
		return of_struct(type, version, !type->is_standard);
	return type_is_record(type) ? unknown : of_scalar(type, 0);
}
