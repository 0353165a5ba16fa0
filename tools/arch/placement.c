// SPDX-License-Identifier: GPL-2.0
#include "arch/placement.h"

/* The call is placed once for each combination of guesses, so each one doubles the work. */
#define MAX_GUESSES 6

static bool assumption(struct placement *used, unsigned int bit)
{
	used->consulted |= 1U << bit;
	return used->assumed >> bit & 1;
}

bool assume(struct placement *used, enum unknown unknown)
{
	return assumption(used, unknown);
}

bool guess(struct placement *used)
{
	if (used->nr_guesses < MAX_GUESSES)
		return assumption(used, NR_UNKNOWNS + used->nr_guesses++);
	used->is_lost = true;
	return false;
}

bool by_clang(struct placement *used)
{
	if (!used->producer)
		return false;
	if (used->producer->compiler == COMPILER_OTHER)
		return assume(used, IS_CLANG);
	return used->producer->compiler == COMPILER_CLANG;
}

bool by_gcc_before(struct placement *used, unsigned int version)
{
	return used->producer && used->producer->compiler == COMPILER_GCC &&
	       used->producer->version < version;
}

bool by_old_clang(struct placement *used, unsigned int last_with, unsigned int first_without)
{
	if (!by_clang(used) || used->producer->version >= first_without)
		return false;
	return (used->producer->version && used->producer->version <= last_with) || guess(used);
}

u64 doubt_packing(struct placement *used, struct type *type, u64 align)
{
	if (align <= POINTER_SIZE || !used->producer || !type_shows_packing(type))
		return align;
	return guess(used) ? POINTER_SIZE : align;
}

struct member_scan {
	struct placement *used;
	u64 least_vector;
	struct type *base;
	bool has_empty_array, has_empty_base, mixes_formats;
};

static bool is_like_base(struct member_scan *scan, struct type *type)
{
	struct type *base = scan->base ?: type;

	scan->base = base;
	if (type->is_vector)
		return base->is_vector && type_size(type) == type_size(base) &&
		       type_size(type) >= scan->least_vector && type_size(type) <= 16;
	scan->mixes_formats |= type->format != base->format;
	return type->kind == TYPE_FLOAT && base->kind == TYPE_FLOAT && type->size == base->size;
}

static bool is_uniform(struct member_scan *scan, struct type *type);

/* An empty class that has a byte to itself shows as padding; GCC refuses one in a union too. */
static bool is_ignored(struct member_scan *scan, struct type *record, const struct member *member)
{
	if (!type_is_empty(member->type))
		return false;
	scan->has_empty_base |= type_size(member->type) != 0;
	return record->kind != TYPE_UNION || !type_size(member->type) || by_clang(scan->used);
}

static bool has_uniform_members(struct member_scan *scan, struct type *record)
{
	u64 filled = 0;

	for (size_t i = 0; i < record->nr_members; i++) {
		const struct member *member = &record->members[i];
		u64 size = type_size(member->type);

		if (is_ignored(scan, record, member))
			continue;
		if (!is_uniform(scan, member->type))
			return false;
		filled = record->kind == TYPE_UNION ? max_u64(filled, size) : filled + size;
	}
	return filled == record->size;
}

static bool is_uniform(struct member_scan *scan, struct type *type)
{
	type = type_whole(type);
	if (type_is_record(type))
		return has_uniform_members(scan, type);
	if (type->kind != TYPE_ARRAY || type->is_vector)
		return is_like_base(scan, type);
	if (type->length)
		return is_uniform(scan, type->target);
	scan->has_empty_array = true;
	return !type->is_unbounded;
}

struct homogeneous find_homogeneous(struct placement *used, struct type *type, u64 least_vector)
{
	struct member_scan scan = { .used = used, .least_vector = least_vector };

	if (!is_uniform(&scan, type) || !scan.base)
		return (struct homogeneous) {};
	/* clang may take floats of different formats for the same, if their sizes are. */
	if (scan.mixes_formats) {
		used->is_lost |= by_clang(used);
		return (struct homogeneous) {};
	}
	/* Compilers have changed their minds about members that take no room. */
	if ((scan.has_empty_array || (scan.has_empty_base && by_gcc_before(used, 10))) &&
	    guess(used))
		return (struct homogeneous) {};
	return (struct homogeneous) { scan.base, type_size(type) / type_size(scan.base) };
}

void place_in_registers(struct location *location, const u32 *numbers, u64 size)
{
	for (u64 done = 0; done < size; done += POINTER_SIZE)
		location_add_register(location, *numbers++, min_u64(size - done, POINTER_SIZE));
}

void place_in_vector(struct location *location, unsigned int number, u64 size)
{
	for (u32 word = 0; 8ULL * word < size; word++)
		location_add_register(location, KWITNESS_REG_VECTOR(number, word),
				      min_u64(size - 8ULL * word, 8));
}

void place_nowhere(struct location *location, u64 size)
{
	location->pieces[location->nr_pieces++] = (struct piece) {
		.size = size, .absence = ABSENT_UNAVAILABLE
	};
}
