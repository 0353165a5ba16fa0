/* SPDX-License-Identifier: GPL-2.0 */
/* The stacks that profile_format has seen, merged into a tree from the task inwards. */
#ifndef KW_PROFILE_H
#define KW_PROFILE_H

#include "base/base.h"

enum branch_kind { BRANCH_TASK, BRANCH_USER, BRANCH_KERNEL, BRANCH_UNKNOWN };

struct branch {
	struct branch *parent;
	const char *name;	/* not escaped; shown in brackets if BRANCH_UNKNOWN */
	enum branch_kind kind;
	size_t depth;
	u64 own, total;		/* records that end here, and those that pass through too */
	u64 before;		/* records to the left of it, in the order of the names */
	struct branch *first_child, *last_child, *next;
};

/* Returns the root, which has no name. Call it once, after the last record. */
const struct branch *profile_finish(void);

/* Walks the tree, each branch before its children. Returns NULL after the last. */
const struct branch *branch_after(const struct branch *branch);

#endif
