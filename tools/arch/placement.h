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

/* These have one answer for the whole call. */
enum question { ASK_CLANG, ASK_AVX, NR_QUESTIONS };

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

	/* A bit for each question, and then for each guess. */
	unsigned int answers, asked, nr_guesses;
};

bool ask(struct placement *used, enum question question);
bool guess(struct placement *used);
bool by_clang(struct placement *used);
bool by_gcc_before(struct placement *used, unsigned int version);
/* For a habit that clang still had in version @last_with, and had lost by @first_without. */
bool by_old_clang(struct placement *used, unsigned int last_with, unsigned int first_without);

/* @align is that of @type; but if some of it is packed, then all of it may be. */
u64 doubt_packing(struct placement *used, struct type *type, u64 align);

/* A float or vector, or an aggregate of nothing but @count of the same. */
struct homogeneous {
	struct type *base;
	u64 count;
};

/* A @count of 0 if it is not; vectors count only from @least_vector to 16 bytes. */
struct homogeneous find_homogeneous(struct placement *used, struct type *type, u64 least_vector);

/* These add @size bytes: in general registers from @numbers on, or in one vector register. */
void place_in_registers(struct location *location, const u32 *numbers, u64 size);
void place_in_vector(struct location *location, unsigned int number, u64 size);
void place_nowhere(struct location *location, u64 size);

#endif
