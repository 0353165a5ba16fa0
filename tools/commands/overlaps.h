/* SPDX-License-Identifier: GPL-2.0 */
/* Gives a function that several probes name one hook, so that each call is seen once. */
#ifndef KW_OVERLAPS_H
#define KW_OVERLAPS_H

#include "commands/plan.h"

/* Finds the sites that several probes name, and sets @first and @is_repeat in the later ones. */
void merge_overlaps(struct plan *plans, size_t nr_plans, const struct compile_options *options);

/* Takes the outer call's own functions out of the matches of the inner patterns. */
void leave_to_outer(const struct plan *outer, struct plan *plans, size_t nr_plans);

#endif
