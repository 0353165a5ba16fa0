// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/pool.h"
#include "output/documents.h"
#include "output/profile.h"

static struct branch root;
static void *all_branches;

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
		wanted.name = kind == BRANCH_TASK ? pool_strdup(name) : name;
		found = tsearch(memcpy(pool_new(struct branch), &wanted, sizeof(wanted)),
				&all_branches, compare);
	}
	if (!found)
		exit_out_of_memory();
	(*found)->total++;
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
}

static void count_record(struct output *output, const struct place *place,
			 const struct kwitness_record *record)
{
	const struct stack *own = place->binary ? output->user_stack : output->kernel_stack;
	char comm[COMM_SIZE + 1] = {};
	struct branch *branch;

	memcpy(comm, record->comm, COMM_SIZE);
	root.total++;
	branch = enter(&root, comm, BRANCH_TASK);
	branch = enter_stack(branch, output->user_stack, BRANCH_USER);
	branch = enter_stack(branch, output->kernel_stack, BRANCH_KERNEL);
	/* Add the probed function, unless it is already the innermost frame. */
	if (!own || !own->count || !own->frames->site || place_is_tracepoint(place) ||
	    place_is_usdt(place))
		branch = enter(branch, place->title, place->binary ? BRANCH_USER : BRANCH_KERNEL);
	branch->own++;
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
