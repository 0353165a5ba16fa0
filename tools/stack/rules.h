/* SPDX-License-Identifier: GPL-2.0 */
/* How to get from the registers in one function to those in its caller. */
#ifndef KW_RULES_H
#define KW_RULES_H

#include <elfutils/libdw.h>

#include "base/base.h"

/* By DWARF number, and then POWER's link register. */
enum { LINK_REGISTER = 32, NR_UNWOUND };

/* A DWARF expression: the value itself, or where it is. */
struct recipe {
	const Dwarf_Op *ops;
	size_t count;
	bool is_value;
};

struct rules {
	struct recipe frame_address, return_address;
	/* Any other register keeps its value; the stack pointer becomes the frame address. */
	struct saved_register {
		unsigned int number;
		struct recipe recipe;
	} *saved;
	size_t nr_saved;
	bool is_outermost;
	/* The caller was interrupted, and made no call. */
	bool is_signal_frame;
	/* Which other registers the function has changed is not known. */
	bool forgets_registers;
};

/* NULL if @cfi, which may be NULL, has none for @address. */
struct rules *rules_from_cfi(Dwarf_CFI *cfi, u16 machine, u64 address);

/* A register plus @offset; and what is in memory at the frame address plus @offset. */
struct recipe recipe_of_register(unsigned int number, s64 offset);
struct recipe recipe_of_slot(s64 offset);
struct recipe recipe_of(const Dwarf_Op *ops, size_t count, bool is_value);

void rules_save(struct rules *rules, unsigned int number, struct recipe recipe);

#endif
