/* SPDX-License-Identifier: GPL-2.0 */
/* --within: the inner records of each task wait here until their outer call has been judged. */
#ifndef KW_TREES_H
#define KW_TREES_H

#include "base/base.h"
#include "uapi/kwitness.h"

typedef void tree_handler(void *context, const struct kwitness_record *record);

struct trees *trees_new(void);

/* Keeps a copy. If there is no room, the oldest records go to @lose. */
void trees_hold(struct trees *trees, const struct kwitness_record *inner, tree_handler *lose,
		void *context);

/* These hand over, in order, and forget: those of @outer's task that began since then; and all. */
void trees_take(struct trees *trees, const struct kwitness_record *outer, u64 since_ns,
		tree_handler *handle, void *context);
void trees_take_all(struct trees *trees, tree_handler *handle, void *context);

#endif
