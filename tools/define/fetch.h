/* SPDX-License-Identifier: GPL-2.0 */
/* A word of a fetch program, in the few shapes that a definition can spell. */
#ifndef KW_DEFINE_FETCH_H
#define KW_DEFINE_FETCH_H

#include "base/error.h"
#include "language/program.h"

enum fetch_kind {
	FETCH_NUMBER,	/* @addend itself */
	FETCH_LINKED,	/* the image's address @addend, wherever that is loaded */
	FETCH_REGISTER,
	FETCH_MEMORY,
};

/* @count bits of a register or of memory, from bit @first up; extended, plus @addend. */
struct fetch {
	enum fetch_kind kind;
	enum moment moment;
	u32 reg;
	struct fetch *address;
	u64 size;		/* of the memory */
	unsigned int first, count;
	bool is_signed;
	u64 addend;
};

/* On failure, these name the part that a definition cannot express. */
bool fetch_of_word(const struct program *program, struct word word, struct fetch *fetch,
		   struct error *error);
bool fetch_of_memory(const struct program *program, struct word address, u64 size,
		     enum moment moment, struct fetch *fetch, struct error *error);
/* Narrows it to some of its bits, or extends it. */
bool fetch_take_bits(struct fetch *fetch, unsigned int first, unsigned int count, bool is_signed,
		     struct error *error);
/* Widens a bit-field's load to the 1, 2, 4 or 8 bytes that hold it. */
bool fetch_fit_container(struct fetch *fetch, struct error *error);

static inline bool is_integer_width(unsigned int bits)
{
	return bits >= 8 && bits <= 64 && !(bits & (bits - 1));
}

#endif
