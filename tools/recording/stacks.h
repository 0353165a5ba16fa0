/* SPDX-License-Identifier: GPL-2.0 */
/* Stacks in a recording. The names of a site are written once, before its first use. */
#ifndef KW_RECORDING_STACKS_H
#define KW_RECORDING_STACKS_H

#include "base/map.h"
#include "output/stack.h"
#include "recording/chunk.h"

struct site_writer {
	FILE *out;
	struct map written;
	u64 nr_written;
	struct draft draft;
};

/* Writes the sites that are new. @stack may be NULL. */
void draft_stack(struct draft *draft, struct site_writer *sites, const struct stack *stack);

struct site_table {
	/* It holds pointers, because the array moves as it grows and frames point to sites. */
	struct stored_site { const struct frame_site *site; } *items;
	size_t count;
};

void read_site(struct cursor *cursor, struct site_table *table);
/* Returns @stack, or NULL if none was asked for. */
const struct stack *take_stack(struct cursor *cursor, const struct site_table *table,
			       struct stack *stack);

#endif
