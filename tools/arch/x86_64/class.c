// SPDX-License-Identifier: GPL-2.0
#include "arch/x86_64/class.h"

static const struct classes in_memory = { { CLASS_MEMORY } };

/* The words count from the start of the whole value, in which @type lies at @offset. */
static struct classes classify(struct placement *used, struct type *type, u64 offset);

static enum word_class merged(enum word_class a, enum word_class b)
{
	if (a == b || !a || !b)
		return a ?: b;
	if (a == CLASS_MEMORY || b == CLASS_MEMORY)
		return CLASS_MEMORY;
	if (a == CLASS_INTEGER || b == CLASS_INTEGER)
		return CLASS_INTEGER;
	return a >= CLASS_X87 || b >= CLASS_X87 ? CLASS_MEMORY : CLASS_SSE;
}

static void merge(struct classes *all, struct classes part)
{
	for (size_t i = 0; i < MAX_CLASSES; i++)
		all->words[i] = merged(all->words[i], part.words[i]);
}

static struct classes span(u64 first_bit, u64 bits, enum word_class first, enum word_class rest)
{
	struct classes classes = {};

	for (u64 i = first_bit / 64; i < MAX_CLASSES && 64 * i < first_bit + bits; i++)
		classes.words[i] = i == first_bit / 64 ? first : rest;
	return classes;
}

static bool is_odd_vector(struct type *vector)
{
	u64 size = type_size(vector), element = type_size(vector->target);

	return size < 8 || element > 8 || (size == element && !type_is_integer(vector->target));
}

static struct classes classify_scalar(struct placement *used, struct type *type, u64 offset)
{
	u64 size = type_size(type);

	/* The ABI does not cover odd vectors, and clang trusts a typedef that lowers alignment. */
	used->is_lost |= (type->is_vector && is_odd_vector(type)) ||
			 (offset % size && by_clang(used));
	if (offset % size)
		return in_memory;
	if (type->format == FLOAT_X87)
		return span(8 * offset, 8 * size, CLASS_X87, CLASS_X87_UP);
	if (type->kind == TYPE_FLOAT || type->is_vector)
		return span(8 * offset, 8 * size, CLASS_SSE, CLASS_SSE_UP);
	return span(8 * offset, 8 * size, CLASS_INTEGER, CLASS_INTEGER);
}

/* GCC looks at the first element only, even if there is none, and repeats its words. */
static struct classes repeat_element(struct placement *used, struct type *array, u64 offset)
{
	u64 first = offset / 8, end = round_up(offset + type_size(array), 8) / 8;
	u64 period = round_up(offset + type_size(array->target), 8) / 8 - first;
	struct classes element, all = {};

	if (array->is_unbounded || first == end || !period)
		return all;
	element = classify(used, array->target, offset);
	if (element.words[0] == CLASS_MEMORY)
		return in_memory;
	for (u64 i = first; i < end; i++)
		all.words[i] = element.words[first + (i - first) % period];
	return all;
}

static struct classes classify_array(struct placement *used, struct type *array, u64 offset)
{
	u64 step = type_size(array->target);
	struct classes all = {};

	if (!by_clang(used))
		return repeat_element(used, array, offset);
	if (array->is_unbounded)
		return in_memory;
	for (u64 i = 0; step && i < array->length; i++)
		merge(&all, classify(used, array->target, offset + i * step));
	return all;
}

/* GCC takes some bit-fields for plain integers, unless their own record is packed. */
static bool may_count_as_misaligned(const struct type *record, const struct member *field,
				    u64 first)
{
	u64 bits = 8;

	while (bits < field->bit_size)
		bits *= 2;
	return (record->kind == TYPE_UNION || bits == field->bit_size) &&
	       !(field->bit_offset % bits) && first % bits;
}

static struct classes classify_member(struct placement *used, struct type *record,
				      const struct member *member, u64 offset)
{
	u64 first = 8 * offset + member->bit_offset;
	struct type *type = type_bare(member->type);

	if (member->bit_size && may_count_as_misaligned(record, member, first) && !by_clang(used) &&
	    guess(used))
		return in_memory;
	if (member->bit_size)
		return span(first, member->bit_size, CLASS_INTEGER, CLASS_INTEGER);
	if (!by_clang(used))
		return classify(used, type, first / 8);
	/* A class can be trivial to pass although a member is not. */
	if (first / 8 % type_align(member->type) || type_passing(type) == PASS_BY_REFERENCE ||
	    (record->size > 16 && record->kind != TYPE_UNION && !member->is_base &&
	     type_size(type) != record->size))
		return in_memory;
	return classify(used, type, first / 8);
}

/* Unnamed bit-fields are integers to GCC, and show only as gaps; so do those of no width. */
static void doubt_gap(struct placement *used, struct classes *all, u64 offset, u64 from, u64 to)
{
	/* An unnamed bit-field does not align its record, so it may be misaligned too. */
	if (offset % 8 && used->producer && !by_clang(used) && guess(used))
		*all = in_memory;
	for (u64 i = (8 * offset + from) / 64; 64 * i < 8 * offset + to && i < MAX_CLASSES; i++)
		if (all->words[i] != CLASS_INTEGER && !by_clang(used) &&
		    (!used->producer || guess(used)))
			all->words[i] = merged(all->words[i], CLASS_INTEGER);
}

static void doubt_gaps(struct placement *used, struct classes *all, struct type *record, u64 offset)
{
	u64 end = 0;

	for (size_t i = 0; i < record->nr_members; i++) {
		const struct member *member = &record->members[i];

		if (member->bit_offset > round_up(end, 8 * member_align(record, member)))
			doubt_gap(used, all, offset, end, member->bit_offset);
		end = max_u64(end, member->bit_offset +
				   (member->bit_size ?: 8 * type_size(member->type)));
	}
	/* An empty class has a byte. BTF lacks the alignment that would explain a long tail. */
	if ((used->producer || !end) &&
	    8 * record->size > round_up(end ?: record->is_class, 8 * type_align(record)))
		doubt_gap(used, all, offset, end, 8 * record->size);
}

static struct classes classify_record(struct placement *used, struct type *record, u64 offset)
{
	struct classes all = {};

	/* GCC leaves out the members of a transparent union. */
	if (record->kind == TYPE_UNION && !record->nr_members && record->size == POINTER_SIZE)
		return classify_scalar(used, type_word(), offset);
	for (size_t i = 0; i < record->nr_members; i++)
		merge(&all, classify_member(used, record, &record->members[i], offset));
	if (record->size <= 16 && all.words[0] != CLASS_MEMORY)
		doubt_gaps(used, &all, record, offset);

	for (u64 i = 0; i < MAX_CLASSES; i++) {
		enum word_class *word = &all.words[i], before = i ? word[-1] : CLASS_NONE;

		if (*word == CLASS_MEMORY || (*word == CLASS_X87_UP && before != CLASS_X87) ||
		    (record->size > 16 && 8 * i < record->size &&
		     *word != (i ? CLASS_SSE_UP : CLASS_SSE)))
			return in_memory;
		if (*word == CLASS_SSE_UP && before != CLASS_SSE && before != CLASS_SSE_UP)
			*word = CLASS_SSE;
	}
	return all;
}

static bool is_binary128(struct type *part)
{
	return part->kind == TYPE_FLOAT && part->size == 16 && part->format == FLOAT_IEEE;
}

static bool fills_register(struct type *part)
{
	return is_binary128(part) || (part->is_vector && type_size(part) >= 16);
}

bool x86_64_lacks_class(struct placement *used, struct type *type)
{
	return type_holds(type, is_binary128) && by_old_clang(used, 14, 19);
}

static struct classes classify_whole_record(struct placement *used, struct type *record, u64 offset)
{
	struct classes classes;

	if (x86_64_lacks_class(used, record))
		return in_memory;
	classes = classify_record(used, record, offset);
	/* clang may judge a union that is as wide as a vector by its first 16 bytes. */
	if (classes.words[0] == CLASS_MEMORY && record->kind == TYPE_UNION && !offset &&
	    (record->size == 32 || record->size == 64) && type_holds(record, fills_register) &&
	    by_clang(used) && guess(used))
		return span(0, 8 * record->size, CLASS_SSE, CLASS_SSE_UP);
	return classes;
}

static struct classes classify(struct placement *used, struct type *type, u64 offset)
{
	type = type_whole(type);
	if (offset + type_size(type) > 8ULL * MAX_CLASSES)
		return in_memory;
	if (type_is_record(type))
		return classify_whole_record(used, type, offset);
	if (type->kind == TYPE_ARRAY && !type->is_vector)
		return classify_array(used, type, offset);
	return classify_scalar(used, type, offset);
}

struct classes x86_64_classify(struct placement *used, struct type *type)
{
	struct classes classes = classify(used, type, 0);

	/* The module does not read zmm registers, and nothing else is sure of wider vectors. */
	if (type_size(type) > 32 && (classes.words[0] != CLASS_MEMORY || !type_is_record(type)))
		used->is_lost = true;
	return classes;
}
