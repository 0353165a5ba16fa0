/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How control comes into a region: the instructions of one inlined copy, which the compiler has
 * mixed with those of its host. The caller marks them in the graph.
 */
#ifndef KW_REGION_H
#define KW_REGION_H

#include "code/graph.h"
#include "debuginfo/copy_doubt.h"

/*
 * The compiler has put the beginning at this instruction's address. But it may be at the end of
 * the code before, and so ahead of a label to which other paths jump.
 */
enum copy_doubt region_check_entry(struct graph *graph, struct vertex *entry);

/* Whether a path leads to a statement of the region, past every instruction that is an entry. */
bool region_is_bypassed(struct graph *graph);

struct region_entries {
	struct addresses addresses;
	size_t nr_first;	/* the rest are duplicates, which come after another of them */
	enum copy_doubt doubt;
};

/* Infers the entries where the compiler does not tell them. There are none in an empty region. */
struct region_entries region_find_entries(struct graph *graph, bool is_optimized);

#endif
