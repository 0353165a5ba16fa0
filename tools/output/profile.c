// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>

#include "base/pool.h"
#include "output/decoding.h"
#include "output/documents.h"
#include "output/profile.h"

static struct branch root;
static void *all_branches;
static u64 nr_weightless;

/* A parent comes before its children, and these are in the order of their names. */
static int compare(const void *first, const void *second)
{
	const struct branch *a = first, *b = second;

	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	if (a->parent != b->parent)
		return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
	return strcmp(a->name, b->name) ?: (int)a->kind - (int)b->kind;
}

static struct branch *enter(struct branch *parent, const char *name, enum branch_kind kind)
{
	struct branch wanted = {
		.parent = parent, .name = name, .kind = kind, .depth = parent->depth + 1
	};
	struct branch **found = tfind(&wanted, &all_branches, compare);

	if (!found) {
		wanted.name = pool_strdup(name);
		found = tsearch(memcpy(pool_new(struct branch), &wanted, sizeof(wanted)),
				&all_branches, compare);
	}
	if (!found)
		exit_out_of_memory();
	return *found;
}

static struct branch *enter_frame(struct branch *branch, const struct frame *frame,
				  enum branch_kind kind)
{
	const struct frame_site *site = frame->site;

	if (!site)
		return enter(branch, gap_name(frame->gap), BRANCH_UNKNOWN);
	for (size_t depth = site->nr_sources; depth--;) {
		if (site->sources[depth].function)
			branch = enter(branch, site->sources[depth].function, kind);
		else
			branch = enter(branch, basename(site->module ?: "unknown"), BRANCH_UNKNOWN);
	}
	return branch;
}

static struct branch *enter_stack(struct branch *branch, const struct stack *stack,
				  enum branch_kind kind)
{
	for (size_t i = stack ? stack->count : 0; i--;)
		branch = enter_frame(branch, &stack->frames[i], kind);
	return branch;
}

static void begin(struct output *output)
{
	root = (struct branch) {};
	all_branches = NULL;
	nr_weightless = 0;
}

static bool is_called(const struct value *value, const char *name)
{
	size_t length = strlen(value->name);

	/* Brackets tell a value that is called count or duration from those two words. */
	return !strcmp(value->name, name) ||
	       (*name == '(' && !strncmp(name + 1, value->name, length) &&
		!strcmp(name + 1 + length, ")"));
}

static bool find_weight(const struct layout *layout, const char *name, struct slot_number *where)
{
	const struct value_list *lists[] = { &layout->values, &layout->result };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct value *value = lists[i]->items;
		     value < lists[i]->items + lists[i]->count; value++)
			if (is_called(value, name))
				return type_is_integer(value->type) && value_is_number(value, where);
	return false;
}

bool profile_can_weigh(const struct output *output, const struct place *place)
{
	if (weighs_time(output))
		return !place->is_point;
	return !output->weight || place->layout.measure.kind == MEASURE_VALUE ||
	       find_weight(&place->layout, output->weight, &(struct slot_number) {});
}

/* False if the record has no weight, or a negative one. */
static bool weigh(const struct output *output, const struct place *place,
		  const struct kwitness_record *record, u64 *weight)
{
	const struct measure *measure = &place->layout.measure;
	struct slot_number where;

	*weight = weighs_time(output) ? record->duration_ns : 1;
	if (!output->weight || weighs_time(output))
		return profile_can_weigh(output, place);
	if (measure->kind == MEASURE_VALUE)
		return !record_word(record, measure->word, weight) &&
		       (!measure->is_signed || (s64)*weight >= 0);
	if (!find_weight(&place->layout, output->weight, &where) || !record_has_number(record, &where))
		return false;
	*weight = record_number(record, &where);
	return !where.sign_bit || (s64)*weight >= 0;
}

static void add_stacks(struct branch *branch, struct output *output, const struct place *place,
		       u64 weight)
{
	const struct stack *own = place->binary ? output->user_stack : output->kernel_stack;

	branch = enter_stack(branch, output->user_stack, BRANCH_USER);
	branch = enter_stack(branch, output->kernel_stack, BRANCH_KERNEL);
	/* Add the probed function, unless it is already the innermost frame. */
	if (place_is_sample(place) ? branch == &root :
	    !own || !own->count || !own->frames->site || place_is_tracepoint(place) ||
	    place_is_usdt(place))
		branch = enter(branch, place->title, place->binary ? BRANCH_USER : BRANCH_KERNEL);
	branch->own += weight;
	for (; branch; branch = branch->parent)
		branch->total += weight;
}

static void count_record(struct output *output, const struct place *place,
			 const struct kwitness_record *record)
{
	char comm[COMM_SIZE + 1] = {};
	u64 weight;

	memcpy(comm, record->comm, COMM_SIZE);
	if (weigh(output, place, record, &weight))
		add_stacks(enter(&root, comm, BRANCH_TASK), output, place, weight);
	else
		nr_weightless++;
}

static struct branch *enter_key(struct branch *branch, struct renderer *renderer,
				const struct value *key, const struct kwitness_record *record)
{
	FILE *out = renderer->out;
	struct phrase name;
	struct text text;

	renderer->out = phrase_begin();
	if (value_as_text(&renderer->buffer, key, record, &text)) {
		put_bytes(renderer->out, text.characters, strnlen(text.characters, text.length));
		put_text(renderer->out, text.is_truncated ? "..." : "");
	} else {
		render_label(renderer, key->name, &(bool) { true });
		render_decoded(renderer, key, record);
	}
	name = phrase_end();
	renderer->out = out;
	branch = enter(branch, name.text, BRANCH_TASK);
	free(name.text);
	return branch;
}

void profile_add_by_keys(struct output *output, const struct place *place,
			 const struct kwitness_record *record)
{
	const struct value_list *keys = &place->layout.values;
	struct branch *branch = &root;
	u64 weight;

	if (!weigh(output, place, record, &weight)) {
		nr_weightless++;
		return;
	}
	for (size_t i = 0; i < keys->count; i++)
		if (!keys->items[i].stack)
			branch = enter_key(branch, &output->renderer, &keys->items[i], record);
	add_stacks(branch, output, place, weight);
}

const struct format profile_format = {
	.begin = begin, .record = count_record, .lost = tell_lost, .summary = tell_summary
};

static void link_to_parent(const void *node, VISIT visit, int level)
{
	struct branch *branch = *(struct branch *const *)node, *parent = branch->parent;
	struct branch *elder = parent->last_child;

	if (visit != postorder && visit != leaf)
		return;
	branch->before = elder ? elder->before + elder->total : parent->before;
	*(elder ? &elder->next : &parent->first_child) = branch;
	parent->last_child = branch;
}

const struct branch *profile_finish(void)
{
	if (nr_weightless)
		notice("%llu left out: the weight is negative, or missing",
		       (unsigned long long)nr_weightless);
	twalk(all_branches, link_to_parent);
	return &root;
}

const struct branch *branch_after(const struct branch *branch)
{
	if (branch->first_child)
		return branch->first_child;
	while (branch && !branch->next)
		branch = branch->parent;
	return branch ? branch->next : NULL;
}
