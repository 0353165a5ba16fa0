/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the numbers that system calls take, with their values on the tool's own machine. */
#ifndef KW_CONSTANTS_H
#define KW_CONSTANTS_H

#include "debuginfo/type.h"

struct constant_set {
	const char *name;	/* what its names begin with, or else one of them */
	const struct enumerator *items;
	size_t count;
	enum type_style style;
	bool is_wide;		/* it is passed as a long, and not as an int */
	bool differs;		/* between the supported architectures */
};

/* A name for the whole number, for some bits, for one value of a field, and for no value. */
#define NAMED(name)		{ #name, (u64)(name), UINT64_MAX }
#define FLAG(name)		{ #name, (u32)(name), (u32)(name) }
#define FIELD(name, mask)	{ #name, (u32)(name), (u32)(mask) }
#define MASK(name)		{ #name, (u32)(name), 0 }
#define SET(name, how, items, ...) { name, items, ARRAY_SIZE(items), .style = (how), ##__VA_ARGS__ }

/* Each ends with a set that has no name. They are apart since their headers clash. */
extern const struct constant_set kernel_constants[], library_constants[];

/* These return NULL if there is none. */
const struct constant_set *constant_set_named(const char *name);
const struct enumerator *constant_named(const char *name, const struct constant_set **set);

/* An integer of @size bytes that is shown by those names. */
struct type *constant_type(const struct constant_set *set, u64 size);
/* Likewise by the names of signals, in STYLE_NAMED, STYLE_WAIT_STATUS or STYLE_SET. */
struct type *signal_type(enum type_style style, u64 size);

#endif
