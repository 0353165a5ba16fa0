/* SPDX-License-Identifier: GPL-2.0 */
/* All of a function's instructions, with the ways from one to another. */
#ifndef KW_GRAPH_H
#define KW_GRAPH_H

#include "code/flow_analysis.h"

struct vertex {
	u64 address;
	enum flow flow;
	struct vertex *next, *target;	/* each NULL if there is none, or it is unknown */
	bool is_padding, is_repeated;
	bool is_fallen_into, is_jumped_to, is_jumped_forward_to;

	/* The rest is for the graph's user. */
	u64 position;		/* stands for its place in the source; 0 if it has none */
	bool begins_statement;
	bool is_in_region, is_region_entry;
	u64 visits[2];
};

struct graph {
	struct vertex *vertices;	/* by address */
	size_t count;
	struct vertex *entry;
	u64 visit;	/* the number of the latest search */
};

struct graph_source {
	const struct code *parts;	/* by address; the function's body, and any cold part */
	size_t nr_parts;
	u64 entry;
	/* Where instructions are known to begin, in order, to get past an unknown one. */
	struct addresses starts;
	/* A module before it is loaded, where a jump to another section has a distance of 0. */
	bool is_relocatable;
};

/* False if no instruction is at the entry. Call graph_free() either way. */
bool graph_build(struct graph *graph, const struct graph_source *source);
void graph_free(struct graph *graph);

/* The first instruction from @address on, or the end of the array. */
struct vertex *graph_from(const struct graph *graph, u64 address);
/* NULL if no instruction begins there. */
struct vertex *graph_at(const struct graph *graph, u64 address);

/* A neighbour that runs exactly when @vertex does, or NULL. */
struct vertex *graph_twin_before(const struct graph *graph, struct vertex *vertex);
struct vertex *graph_twin_after(struct vertex *vertex);

#define for_each_vertex(each, graph) \
	for (struct vertex *(each) = (graph)->vertices; \
	     (each) < (graph)->vertices + (graph)->count; (each)++)

#endif
