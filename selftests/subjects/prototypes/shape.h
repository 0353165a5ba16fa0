/* SPDX-License-Identifier: GPL-2.0 */
/* How the generated code describes its types and calls to main.c, as its compiler lays them out. */
#ifndef KW_SHAPE_H
#define KW_SHAPE_H

#include <stddef.h>

enum form { SIGNED, UNSIGNED, FLAG, ADDRESS, REAL, SEQUENCE, FIELDS };

struct field {
	const char *name;
	size_t offset;
	const struct shape *shape;
	size_t length;				/* 0 unless it is an array */
	__int128_t (*get)(const void *record);	/* a bit-field has only this and a name */
};

struct shape {
	enum form form;
	size_t size;
	int precision;			/* of a REAL, in bits */
	const struct shape *element;	/* of a SEQUENCE */
	const struct field *fields;	/* up to one with no name */
};

struct value {
	const struct shape *shape;
	/* Whether it, and all that it could move, may be marked unavailable. */
	int is_excused;
};

struct call {
	void (*make)(void *result, void **arguments);
	const struct value *values;	/* the result, the arguments, and one with no shape */
};

extern const struct call calls[];
extern void *result_to_give;

void touch(const void *object);

#endif
