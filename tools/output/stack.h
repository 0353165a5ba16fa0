/* SPDX-License-Identifier: GPL-2.0 */
/* A stack with its names. What is known about an address is worked out once, and shared. */
#ifndef KW_STACK_H
#define KW_STACK_H

#include "debuginfo/source.h"

/* Why frames are missing. */
enum gap {
	GAP_UNAVAILABLE,
	GAP_TRUNCATED,
	GAP_NO_UNWIND_INFO,
	GAP_UNKNOWN_CODE,
	GAP_LOST,
};

/* An address in some code. It lasts as long as the process, unless it is from site_copy(). */
struct frame_site {
	const char *module;	/* a kernel module, a file's path, or NULL */
	u64 offset;		/* from the symbol; without one, the address as linked in @module */
	/* The inlined functions from the innermost out, and last the symbol's own. */
	const struct source *sources;
	size_t nr_sources;
	u64 serial;		/* of a copy, from 1 */
};

extern const struct frame_site nameless_site;

/* A copy is reference-counted, from 1. Holding or putting any other site, or NULL, does nothing. */
const struct frame_site *site_copy(const struct frame_site *site);
void site_hold(const struct frame_site *site);
void site_put(const struct frame_site *site);

/* A key that no other site ever has. A pointer would not do: a freed copy's is reused. */
static inline u64 site_key(const struct frame_site *site)
{
	return site->serial ? site->serial << 1 | 1 : (uintptr_t)site;
}

struct frame {
	const struct frame_site *site;	/* NULL for a gap */
	union {
		u64 address;
		enum gap gap;
	};
};

/* Its frames are from malloc(). */
struct stack {
	struct frame *frames;
	size_t count, capacity;
};

void stack_add(struct stack *stack, const struct frame_site *site, u64 address);
void stack_add_gap(struct stack *stack, enum gap gap);

/* Return a gap's name, as in JSON, and an explanation for people. */
const char *gap_name(enum gap gap);
const char *gap_meaning(enum gap gap);

#endif
