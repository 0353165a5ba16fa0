/* SPDX-License-Identifier: GPL-2.0 */
/* Where a value is at one instruction, by the calling convention or by DWARF. */
#ifndef KW_LOCATION_H
#define KW_LOCATION_H

#include "debuginfo/type.h"

/* Why a value is not shown. */
enum absence {
	PRESENT,
	ABSENT_FAULT,
	ABSENT_UNAVAILABLE,
	ABSENT_OPTIMIZED_OUT,
};

#define NO_REGISTER UINT32_MAX
/* Reads as the distance from a program's addresses as linked to those in memory. */
#define LOAD_BIAS_REGISTER (UINT32_MAX - 1)
/* Room for eight vector registers of two words each, and for what spills to the stack. */
#define MAX_PIECES 24

/* The number @reg + @offset is the piece itself, or with @in_memory its address. */
struct piece {
	u64 size;
	enum absence absence;
	bool in_memory;
	/* A float, of @size 4, that is held as a double: as in a register of POWER. */
	bool is_widened;
	u8 skip;	/* the low bytes of the register that are not part of it */
	u32 reg;
	u64 offset;
	const struct formula *formula;	/* if set, it stands in for @reg */
};

/* A step of a fetch program, on two numbers. For a load @b is the size; for bits, how many. */
struct formula {
	u16 code;
	bool is_signed;
	struct piece a, b;
	unsigned int steps;	/* with those of @a and @b */
};

struct location {
	/* The pieces hold the value's address. For a result, they are read at entry. */
	bool indirect;
	size_t nr_pieces;
	struct piece pieces[MAX_PIECES];
};

struct variable {
	const char *name;
	struct type *type;
	struct location location;
};

static inline void location_add_register(struct location *location, u32 reg, u64 size)
{
	location->pieces[location->nr_pieces++] = (struct piece) { .size = size, .reg = reg };
}

static inline void location_add_memory(struct location *location, u32 reg, u64 offset, u64 size)
{
	location->pieces[location->nr_pieces++] = (struct piece) {
		.size = size, .in_memory = true, .reg = reg, .offset = offset
	};
}

static inline void variable_set_absent(struct variable *variable, enum absence absence)
{
	variable->location = (struct location) {
		.nr_pieces = 1,
		.pieces = { { .size = type_size(variable->type), .absence = absence } },
	};
}

#endif
