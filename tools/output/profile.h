/* SPDX-License-Identifier: GPL-2.0 */
/* The stacks that profile_format has seen, merged into a tree from the task inwards. */
#ifndef KW_PROFILE_H
#define KW_PROFILE_H

#include "output/output.h"

enum branch_kind { BRANCH_TASK, BRANCH_USER, BRANCH_KERNEL, BRANCH_UNKNOWN };

struct branch {
	struct branch *parent;
	const char *name;	/* not escaped; shown in brackets if BRANCH_UNKNOWN */
	enum branch_kind kind;
	size_t depth;
	u64 own, total;		/* the weight that ends here, and with that which passes through */
	u64 before;		/* the weight to the left of it, in the order of the names */
	struct branch *first_child, *last_child, *next;
};

static inline bool weighs_time(const struct output *output)
{
	return output->weight && !strcmp(output->weight, "duration");
}

/* Whether the records of @place have the output's weight. */
bool profile_can_weigh(const struct output *output, const struct place *place);
/* For stat: as profile_format does, but with the record's keys in the place of its task. */
void profile_add_by_keys(struct output *output, const struct place *place,
			 const struct kwitness_record *record);

/* Returns the root, which has no name. Call it once, after the last record. */
const struct branch *profile_finish(void);

/* Walks the tree, each branch before its children. Returns NULL after the last. */
const struct branch *branch_after(const struct branch *branch);

#endif
