// SPDX-License-Identifier: GPL-2.0
/* The System V AMD64 ABI. */
#include "arch/x86_64/class.h"

enum { AX, DX, CX, BX, SI, DI, BP, SP, R8, R9 };

static const u32 argument_regs[] = { DI, SI, DX, CX, R8, R9 };
static const u32 result_regs[] = { AX, DX };

#define NR_REGS			ARRAY_SIZE(argument_regs)
#define NR_SSE_REGS		8
#define RETURN_ADDRESS_SIZE	8

static unsigned int count(const struct classes *classes, enum word_class wanted)
{
	unsigned int found = 0;

	for (size_t i = 0; i < MAX_CLASSES; i++)
		found += classes->words[i] == wanted;
	return found;
}

static void place_on_stack(struct placement *used, u64 size, u64 align, struct location *location)
{
	used->stack = round_up(used->stack, max_u64(align, 8));
	location_add_memory(location, SP, RETURN_ADDRESS_SIZE + used->stack, size);
	used->stack += size;
}

/* Part of a value ends up on the stack only where clang has miscounted the free registers. */
static void place_words(struct placement *used, const struct classes *classes, u64 size,
			const u32 *regs, struct location *location)
{
	for (u64 i = 0, share; 8 * i < size; i += round_up(share, 8) / 8) {
		enum word_class class = classes->words[i];

		share = min_u64(size - 8 * i, 8 + 8ULL * count(classes, CLASS_SSE_UP));
		if (class == CLASS_NONE)
			place_nowhere(location, share);
		else if (class == CLASS_INTEGER && used->registers++ < NR_REGS)
			location_add_register(location, regs[used->registers - 1], share);
		else if (class == CLASS_SSE && used->floats++ < NR_SSE_REGS)
			place_in_vector(location, used->floats - 1, share);
		else
			place_on_stack(used, share, share, location);
	}
}

static void place_in_x87(struct location *location, unsigned int number)
{
	location_add_register(location, KWITNESS_REG_X87(number, 0), 8);
	location_add_register(location, KWITNESS_REG_X87(number, 1), 2);
	place_nowhere(location, 6);
}

static struct classes classify(struct placement *used, struct type *type)
{
	struct classes classes = x86_64_classify(used, type);

	if (type_size(type) > 16 && classes.words[0] == CLASS_SSE && !used->producer->has_avx &&
	    !assume(used, HAS_AVX))
		classes.words[0] = CLASS_MEMORY;
	/* GCC 8 stopped giving small empty classes a place; on large ones, compilers differ. */
	if (type_size(type) && type_bare(type)->is_class && type_is_empty(type))
		used->is_lost |= type_size(type) > 16 || by_gcc_before(used, 8);
	return classes;
}

static void place_result_address(struct placement *used, struct location *location)
{
	location->indirect = true;
	location_add_register(location, argument_regs[used->registers++], POINTER_SIZE);
}

static void place_result(struct placement *used, struct type *type, struct location *location)
{
	struct classes classes = classify(used, type);
	struct type *bare = type_bare(type);

	if (bare->is_complex && bare->members->type->format == FLOAT_X87) {
		place_in_x87(location, 0);
		place_in_x87(location, 1);
	} else if (classes.words[0] == CLASS_X87) {
		place_in_x87(location, 0);
	} else if (classes.words[0] != CLASS_MEMORY) {
		place_words(&(struct placement) {}, &classes, type_size(type), result_regs,
			    location);
	} else if (bare->is_vector && by_clang(used)) {
		/* Without AVX, clang returns it in several registers. */
		place_nowhere(location, type_size(type));
	} else {
		place_result_address(used, location);
	}
}

/* An __int128 that finds no two registers, from a clang that does not follow the ABI in that. */
static bool place_wide_integer(struct placement *used, const struct classes *classes,
			       struct location *location)
{
	bool has_one = used->registers == NR_REGS - 1;

	if (by_old_clang(used, 17, 18)) {
		place_words(used, classes, 16, argument_regs, location);
		used->uncounted_registers += 2;
		return true;
	}
	/* Some later versions of clang skip the one register that is left. */
	if (has_one && by_old_clang(used, 19, 23)) {
		used->registers++;
		used->uncounted_registers++;
	}
	return false;
}

static bool fits(const struct placement *used, const struct classes *classes)
{
	return classes->words[0] != CLASS_MEMORY && classes->words[0] != CLASS_X87 &&
	       used->registers + count(classes, CLASS_INTEGER) <=
			NR_REGS + used->uncounted_registers &&
	       used->floats + count(classes, CLASS_SSE) <= NR_SSE_REGS + used->uncounted_floats;
}

static bool is_narrow_float(struct type *part)
{
	return part->kind == TYPE_FLOAT && part->size < 8;
}

/* clang gives some values a vector register, and forgets to count it. */
static bool goes_uncounted(struct placement *used, struct type *type, const struct classes *classes)
{
	if (classes->words[0] == CLASS_NONE && classes->words[1] == CLASS_SSE)
		return by_old_clang(used, 14, 19);
	return !type_is_record(type) && x86_64_lacks_class(used, type);
}

static void place_argument(struct placement *used, struct type *type, struct location *location)
{
	struct classes classes = classify(used, type);
	u64 size = type_size(type);

	if (goes_uncounted(used, type, &classes))
		used->uncounted_floats++;
	/* In a variadic call, clang counts a register for a wide vector but uses the stack. */
	if (type->role.is_of_variadic && size > 16 && classes.words[0] == CLASS_SSE)
		used->is_lost |= by_clang(used);
	if (fits(used, &classes)) {
		place_words(used, &classes, size, argument_regs, location);
		/* A word of several floats that is pushed out by a miscount may take 16 bytes. */
		if (used->floats > NR_SSE_REGS && count(&classes, CLASS_SSE) &&
		    type_is_record(type))
			used->is_lost |= type_holds(type, is_narrow_float);
		return;
	}
	if (!type_is_integer(type) || size <= 8 || !place_wide_integer(used, &classes, location))
		place_on_stack(used, size, doubt_packing(used, type, type_align(type_bare(type))),
			       location);
}

const struct convention convention_x86_64 = {
	.entry_cfa = RETURN_ADDRESS_SIZE,
	.result_moves_arguments = true,
	.place_result_address = place_result_address,
	.place_result = place_result,
	.place_argument = place_argument,
};
