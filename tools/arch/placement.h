/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the calling conventions share. Where debug information leaves something
 * open, a convention guesses. The call is placed once for every way to guess,
 * and only the values that stay put are kept.
 */
#ifndef KW_PLACEMENT_H
#define KW_PLACEMENT_H

#include "arch/call.h"
#include "debuginfo/producer.h"
#include "uapi/kwitness.h"

/* Facts that DWARF may not give, and that are the same for the whole call. */
enum unknown { IS_CLANG, HAS_AVX, NR_UNKNOWNS };

struct placement {
	const struct arch *arch;
	const struct producer *producer;	/* NULL without DWARF */

	/* What the arguments so far have used up. */
	unsigned int registers, floats, vectors;
	u64 stack;
	/* Registers that clang has used, but still takes to be free. */
	unsigned int uncounted_registers, uncounted_floats;
	/* This value goes by rules that are not known, so nothing after it is certain. */
	bool is_lost;

	/* A bit for each unknown, then each guess: its assumed value, and whether it was used. */
	unsigned int assumed, consulted, nr_guesses;
};

bool assume(struct placement *used, enum unknown unknown);
bool guess(struct placement *used);
bool by_clang(struct placement *used);
bool by_gcc_before(struct placement *used, unsigned int version);
/* Whether clang has a quirk that version @last_with had, and @first_without no longer has. */
bool by_old_clang(struct placement *used, unsigned int last_with, unsigned int first_without);

/* Returns @align, the alignment of @type, or guesses a word if the type may be packed. */
u64 doubt_packing(struct placement *used, struct type *type, u64 align);

/* A float or vector, or an aggregate of nothing but @count of the same. */
struct homogeneous {
	struct type *base;
	u64 count;
};

/* Returns a count of 0 for any other type. Vectors must have from @least_vector to 16 bytes. */
struct homogeneous find_homogeneous(struct placement *used, struct type *type, u64 least_vector);

/* These add @size bytes: in general registers from @numbers on, or in one vector register. */
void place_in_registers(struct location *location, const u32 *numbers, u64 size);
void place_in_vector(struct location *location, unsigned int number, u64 size);
void place_nowhere(struct location *location, u64 size);

#endif
