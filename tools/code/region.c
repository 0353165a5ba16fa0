// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/pool.h"
#include "code/region.h"

struct step {
	struct vertex *vertex;
	bool is_past;	/* the host has made a decision or a call since the region's last one */
};

/* Gives each instruction at most once with is_past, and once without. */
struct search {
	struct graph *graph;
	struct step *steps;
	size_t count, capacity;
};

static struct search search_begin(struct graph *graph)
{
	graph->visit++;
	return (struct search) { .graph = graph };
}

static void search_add(struct search *search, struct vertex *vertex, bool is_past)
{
	if (!vertex || vertex->visits[is_past] == search->graph->visit)
		return;
	vertex->visits[is_past] = search->graph->visit;
	if (search->count == search->capacity) {
		search->capacity = 2 * search->capacity + 16;
		search->steps = must_realloc(search->steps,
					     search->capacity * sizeof(*search->steps));
	}
	search->steps[search->count++] = (struct step) { vertex, is_past };
}

static bool search_next(struct search *search, struct step *step)
{
	if (!search->count) {
		free(search->steps);
		*search = (struct search) { .graph = search->graph };
		return false;
	}
	*step = search->steps[--search->count];
	return true;
}

/* An instruction with no position was made from several, or moved, and shows nothing. */
static bool is_own(const struct vertex *vertex)
{
	return vertex->is_in_region && vertex->position && !vertex->is_padding;
}

static bool is_hosts(const struct vertex *vertex)
{
	return !vertex->is_in_region && vertex->position;
}

static bool is_indirect_jump(const struct vertex *vertex)
{
	return vertex->flow == FLOW_UNKNOWN || vertex->flow == FLOW_UNKNOWN_OR_NEXT;
}

static bool is_decision_or_call(const struct vertex *vertex)
{
	return vertex->flow != FLOW_NEXT && vertex->flow != FLOW_JUMP;
}

/* A case of a switch, an exception's handler, or what a patched jump leads to. */
static bool is_orphan(const struct vertex *vertex)
{
	return !vertex->is_fallen_into && !vertex->is_jumped_to && !vertex->is_padding;
}

/* Whether a path leads back to @start on which the host decides nothing. */
static bool is_in_own_loop(struct graph *graph, struct vertex *start)
{
	struct search search = search_begin(graph);
	bool is_found = false;
	struct step step;

	search_add(&search, start, false);
	while (search_next(&search, &step)) {
		struct vertex *vertex = step.vertex;

		if (is_found || (is_hosts(vertex) && is_decision_or_call(vertex)))
			continue;
		is_found = vertex->next == start || vertex->target == start;
		search_add(&search, vertex->next, false);
		search_add(&search, vertex->target, false);
	}
	return is_found;
}

static bool block_has_own(const struct vertex *vertex)
{
	for (; vertex; vertex = vertex->next) {
		if (is_own(vertex))
			return true;
		if (vertex->flow != FLOW_NEXT || (vertex->next && vertex->next->is_jumped_to))
			break;
	}
	return false;
}

enum copy_doubt region_check_entry(struct graph *graph, struct vertex *entry)
{
	/* Padding aligns a label, so what is ahead of the label has the padding's address. */
	if (!entry->is_jumped_to || !entry->is_fallen_into ||
	    (entry > graph->entry && entry[-1].is_padding && entry - 1 != graph->entry))
		return COPY_IS_EXACT;
	if (!block_has_own(entry))
		return COPY_IS_SHARED;
	return is_in_own_loop(graph, entry) ? COPY_LOOPS : COPY_IS_EXACT;
}

struct finder {
	struct graph *graph;
	struct region_entries found;
	bool has_switch, is_optimized;
};

static void add_entry(struct finder *finder, struct vertex *vertex)
{
	struct addresses *addresses = &finder->found.addresses;

	if (vertex->is_region_entry)
		return;
	vertex->is_region_entry = true;
	*pool_append(addresses->items, addresses->count) = vertex->address;
}

static void add_doubt(struct finder *finder, enum copy_doubt doubt)
{
	finder->found.doubt = finder->found.doubt ?: doubt;
}

/* What follows a call that never returns is reached by a jump, and has nothing to do with it. */
static struct vertex *successor(const struct vertex *vertex)
{
	struct vertex *after = vertex->next;

	while (vertex->flow == FLOW_CALL && after && after->is_padding && !after->is_jumped_to)
		after = after->next;
	return vertex->flow == FLOW_CALL && after && after->is_jumped_forward_to ? NULL :
										   vertex->next;
}

bool region_is_bypassed(struct graph *graph)
{
	struct search search = search_begin(graph);
	bool is_found = false;
	struct step step;

	search_add(&search, graph->entry, false);
	while (search_next(&search, &step)) {
		struct vertex *vertex = step.vertex;

		if (is_found || vertex->is_region_entry)
			continue;
		is_found = is_own(vertex) && vertex->begins_statement;
		search_add(&search, successor(vertex), false);
		search_add(&search, vertex->target, false);
	}
	return is_found;
}

static void add_orphans(struct search *search, bool takes_own)
{
	for_each_vertex(vertex, search->graph)
		if (is_orphan(vertex) && (takes_own || !vertex->is_in_region))
			search_add(search, vertex, false);
}

/*
 * Without optimizing, LLVM may still form a copy's constants early in its block, before the host
 * has stored the arguments. Gives those to the host, and returns where the copy goes on.
 */
static struct vertex *after_arguments(struct vertex *start)
{
	bool follows_host = false;

	for (struct vertex *vertex = start; vertex; vertex = vertex->next) {
		if (vertex != start && vertex->is_jumped_to && !follows_host)
			break;
		while (is_own(vertex) && follows_host && start != vertex)
			start++->is_in_region = false;
		follows_host = is_hosts(vertex) || (follows_host && !is_own(vertex));
		if (vertex->flow != FLOW_NEXT && (vertex->flow != FLOW_CALL || !follows_host))
			break;
	}
	return start;
}

/* Finds where the paths through the host first meet the region. */
static void find_first(struct finder *finder, bool from_orphans)
{
	struct search search = search_begin(finder->graph);
	struct step step;

	search_add(&search, finder->graph->entry, false);
	if (from_orphans)
		add_orphans(&search, true);
	while (search_next(&search, &step)) {
		struct vertex *vertex = step.vertex;

		if (is_own(vertex)) {
			add_entry(finder, finder->is_optimized ? vertex : after_arguments(vertex));
			continue;
		}
		search_add(&search, successor(vertex), false);
		search_add(&search, vertex->target, false);
		if (is_indirect_jump(vertex) && !from_orphans) {
			add_orphans(&search, !finder->has_switch);
			from_orphans = true;
		}
	}
}

static bool resumes_position(const struct graph *graph, const struct vertex *vertex,
			     const struct vertex *entry)
{
	return vertex->position == entry->position &&
	       (vertex == graph->vertices || !vertex->is_fallen_into ||
		vertex[-1].position != entry->position);
}

/* Follows one call from its entry, and on through the host until the next call begins. */
static void follow_call(struct finder *finder, struct vertex *entry)
{
	struct search search = search_begin(finder->graph);
	struct addresses repeats = {};
	struct step step;

	search_add(&search, successor(entry), false);
	search_add(&search, entry->target, false);
	while (search_next(&search, &step)) {
		struct vertex *vertex = step.vertex;

		if (vertex->is_region_entry) {
			if (!step.is_past)
				add_doubt(finder, vertex == entry ? COPY_LOOPS : COPY_IS_SCATTERED);
			continue;
		}
		if (is_own(vertex) && step.is_past && vertex->position == entry->position &&
		    finder->is_optimized) {
			add_entry(finder, vertex);
			continue;
		}
		if (is_own(vertex) && step.is_past)
			add_doubt(finder, COPY_IS_SCATTERED);
		else if (is_own(vertex) && finder->is_optimized &&
			 resumes_position(finder->graph, vertex, entry))
			*pool_append(repeats.items, repeats.count) = vertex->address;
		step.is_past = !is_own(vertex) &&
			       (step.is_past || (is_hosts(vertex) && is_decision_or_call(vertex)));
		search_add(&search, successor(vertex), step.is_past);
		search_add(&search, vertex->target, step.is_past);
	}
	/* A loop repeats the test that guards it. Another repeat may be an unrolled call. */
	for (size_t i = 0; i < repeats.count && !finder->found.doubt; i++)
		if (!is_in_own_loop(finder->graph, graph_at(finder->graph, repeats.items[i])))
			add_doubt(finder, COPY_IS_SCATTERED);
}

struct region_entries region_find_entries(struct graph *graph, bool is_optimized)
{
	struct finder finder = { .graph = graph, .is_optimized = is_optimized };
	struct addresses *entries = &finder.found.addresses;

	for_each_vertex(vertex, graph)
		finder.has_switch |= vertex->is_in_region && is_indirect_jump(vertex);
	find_first(&finder, false);
	if (!entries->count) {
		find_first(&finder, true);
		if (entries->count > 1)
			add_doubt(&finder, COPY_IS_SCATTERED);
	}
	finder.found.nr_first = entries->count;
	for (size_t i = 0; i < entries->count; i++)
		follow_call(&finder, graph_at(graph, entries->items[i]));
	for (size_t i = 0; i < entries->count; i++)
		graph_at(graph, entries->items[i])->is_region_entry = false;
	return finder.found;
}
