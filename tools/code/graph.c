// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/pool.h"
#include "code/graph.h"

/* What is known of an instruction's successors before all instructions have their place. */
struct exits {
	u64 next, target;
};

struct builder {
	const struct graph_source *source;
	struct graph *graph;
	struct exits *exits;
	size_t capacity, nr_starts_passed;
};

struct vertex *graph_from(const struct graph *graph, u64 address)
{
	size_t low = 0, high = graph->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (graph->vertices[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return graph->vertices + low;
}

struct vertex *graph_at(const struct graph *graph, u64 address)
{
	struct vertex *found = graph_from(graph, address);

	return found < graph->vertices + graph->count && found->address == address ? found : NULL;
}

/* The kernel may turn a nop into a jump. */
static bool always_leads_to(const struct vertex *vertex, const struct vertex *next)
{
	return next && vertex->next == next && vertex->flow == FLOW_NEXT && !vertex->is_padding &&
	       !next->is_jumped_to;
}

struct vertex *graph_twin_before(const struct graph *graph, struct vertex *vertex)
{
	return vertex > graph->vertices && vertex != graph->entry && !vertex[-1].is_repeated &&
	       always_leads_to(vertex - 1, vertex) ? vertex - 1 : NULL;
}

struct vertex *graph_twin_after(struct vertex *vertex)
{
	return always_leads_to(vertex, vertex->next) && !vertex->next->is_repeated ? vertex->next :
										    NULL;
}

static u64 next_start(struct builder *builder, u64 address)
{
	const struct addresses *starts = &builder->source->starts;

	while (builder->nr_starts_passed < starts->count &&
	       starts->items[builder->nr_starts_passed] <= address)
		builder->nr_starts_passed++;
	return builder->nr_starts_passed < starts->count ?
	       starts->items[builder->nr_starts_passed] : UINT64_MAX;
}

static void add_vertex(struct builder *builder, u64 address, const struct instruction *instruction)
{
	struct graph *graph = builder->graph;
	u64 end = address + instruction->length;
	bool is_unlinked = builder->source->is_relocatable &&
			   (instruction->target == address || instruction->target == end);

	if (graph->count >= builder->capacity) {
		builder->capacity = 2 * builder->capacity + 64;
		graph->vertices = must_realloc(graph->vertices,
					       builder->capacity * sizeof(*graph->vertices));
		builder->exits = must_realloc(builder->exits,
					      builder->capacity * sizeof(*builder->exits));
	}
	builder->exits[graph->count] = (struct exits) {
		.next = flow_goes_on(instruction->flow) ? end : UINT64_MAX,
		.target = flow_has_target(instruction->flow) && !is_unlinked ?
			  instruction->target : UINT64_MAX,
	};
	graph->vertices[graph->count++] = (struct vertex) {
		.address = address, .flow = instruction->flow,
		.is_padding = instruction->is_padding, .is_repeated = instruction->is_repeated,
	};
}

static void add_part(struct builder *builder, const struct code *code)
{
	struct instruction instruction;

	for (u64 at = code->address; at - code->address < code->size; at += instruction.length) {
		if (!code_decode(code, at, &instruction))
			instruction = (struct instruction) {
				.length = code->arch->decoder->has_variable_length ?
					  next_start(builder, at) - at : sizeof(u32)
			};
		if (instruction.flow == FLOW_DATA || !instruction.length)
			return;
		add_vertex(builder, at, &instruction);
	}
}

static void link_vertices(const struct builder *builder)
{
	const struct exits *exits = builder->exits;
	struct graph *graph = builder->graph;

	for_each_vertex(vertex, graph) {
		vertex->next = graph_at(graph, exits->next);
		vertex->target = graph_at(graph, exits++->target);
		if (!vertex->target)
			continue;
		vertex->target->is_jumped_to = true;
		vertex->target->is_jumped_forward_to |= vertex->target > vertex;
	}
	graph->entry->is_fallen_into = true;
	/* Nothing runs the padding between a jump and the next label. */
	for_each_vertex(vertex, graph)
		if (vertex->next &&
		    (!vertex->is_padding || vertex->is_fallen_into || vertex->is_jumped_to))
			vertex->next->is_fallen_into = true;
}

bool graph_build(struct graph *graph, const struct graph_source *source)
{
	struct builder builder = { .source = source, .graph = graph };

	*graph = (struct graph) {};
	for (size_t i = 0; i < source->nr_parts; i++)
		if (!graph->count ||
		    graph->vertices[graph->count - 1].address < source->parts[i].address)
			add_part(&builder, &source->parts[i]);
	if (!builder.exits)
		return false;
	graph->entry = graph_at(graph, source->entry);
	if (graph->entry)
		link_vertices(&builder);
	free(builder.exits);
	return graph->entry;
}

void graph_free(struct graph *graph)
{
	free(graph->vertices);
}
