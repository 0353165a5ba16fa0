/* SPDX-License-Identifier: GPL-2.0 */
/* Counts, sums and histograms by key. Each CPU has a table of its own, which a reader empties. */
#ifndef KW_SINKS_TALLIES_H
#define KW_SINKS_TALLIES_H

#include "core/program.h"

struct kw_tallies;

/* @size is for each CPU. NULL if there is not the memory. */
struct kw_tallies *kw_tallies_new(u64 size);
u64 kw_tallies_footprint(u64 size);
/* No writer may be left. */
void kw_tallies_free(struct kw_tallies *tallies);

/* For the holder of the CPU's writer. If it is false, *@cause is the loss to count. */
bool kw_tallies_add(struct kw_tallies *tallies, const struct kw_tallying *how,
		    const struct kwitness_record *record, enum kwitness_loss *cause);

/* KWITNESS_IOC_TALLIES. It has a lock of its own. */
int kw_tallies_take(struct kw_tallies *tallies, struct kwitness_tallies *taken,
		    struct kw_refusal *why);

#endif
