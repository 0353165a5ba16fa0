/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_GENERATE_H
#define KW_GENERATE_H

#include <stdbool.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* What a type is, or holds at any depth. */
enum trait {
	INTEGER		= 1 << 0,
	FLOATING	= 1 << 1,
	VECTOR		= 1 << 2,
	WIDE_VECTOR	= 1 << 3,
	ALIGNED		= 1 << 4,	/* to 16 bytes or more */
	PICKY		= 1 << 5,	/* not all bit patterns are values */
	PACKED		= 1 << 6,
	UNNAMED_FIELD	= 1 << 7,
	HALF		= 1 << 8,
	EMPTY		= 1 << 9,
	QUAD		= 1 << 10,
	AGGREGATE	= 1 << 11,	/* or complex */
	GAPPY		= 1 << 12,	/* it may have padding */
	SINGULAR	= 1 << 13,	/* there are no arrays of it */
	NO_ELEMENTS	= 1 << 14,	/* it ends with an array of length 0 */
	BIT_FIELD	= 1 << 15,
	VECTOR_UNION	= 1 << 16,	/* a union with a long vector in it */
};

/* The program has a typedef of this name, and a "struct shape NAME_shape". */
struct kind {
	const char *name;
	unsigned int size;	/* roughly */
	unsigned int traits;
};

unsigned int below(unsigned int limit);
bool one_in(unsigned int chances);

/* With one of the @wanted traits and none of the @unwanted. */
struct kind pick_scalar(unsigned int wanted, unsigned int unwanted);
/* Writes the definition of a new struct or union to standard output. */
struct kind make_record(void);

#endif
