/* SPDX-License-Identifier: GPL-2.0 */
/* Counts, sums and histograms by key. Each CPU has a table of its own, which a reader empties. */
#ifndef KW_SINKS_AGGREGATION_H
#define KW_SINKS_AGGREGATION_H

#include <linux/bitops.h>
#include <linux/mutex.h>
#include <linux/overflow.h>
#include <linux/percpu.h>

#include "core/program.h"

/* In a tally's internal field. Tallies are found by their distance from the table's start. */
enum { KW_TALLY_NEXT, KW_TALLY_HASH };

/* The tallies follow the chains. */
struct kw_aggregation_table {
	u32 used;
	u32 chains[];
};

struct kw_aggregation {
	struct kw_aggregation_table * __percpu *tables;
	u32 size;
	u32 chain_mask;
	u32 start;
	/* Any user can choose keys, and a chain is walked with interrupts off. */
	u32 seed;

	struct mutex lock ____cacheline_aligned_in_smp;
	/* Takes the place of the table that is read. Empty, unless a reader failed to take it. */
	struct kw_aggregation_table *spare;
};

/* @size is for each CPU. NULL if there is not the memory. */
struct kw_aggregation *kw_aggregation_new(u64 size);
u64 kw_aggregation_footprint(u64 size);
/* No handler may still use it. */
void kw_aggregation_free(struct kw_aggregation *agg);

/* Adds a record, under the recursion guard. If it returns false, *@cause is the loss to count. */
bool kw_aggregation_add(struct kw_aggregation *agg, const struct kw_aggregation_spec *how,
			const struct kwitness_record *record, enum kwitness_loss *cause);

/* Moves one CPU's tallies to user space, for KWITNESS_IOC_TALLIES. It takes a lock of its own. */
int kw_aggregation_take(struct kw_aggregation *agg, struct kwitness_tallies *taken,
			struct kw_refusal *why);

static __always_inline void kw_aggregation_count(struct kwitness_tally *tally, u64 value,
						 bool is_signed)
{
	bool is_negative = is_signed && (s64)value < 0;

	tally->count++;
	tally->sum[1] += check_add_overflow(tally->sum[0], value, &tally->sum[0]) - is_negative;
	if (is_signed ? (s64)value < (s64)tally->min : value < tally->min)
		tally->min = value;
	if (is_signed ? (s64)value > (s64)tally->max : value > tally->max)
		tally->max = value;
	tally->buckets[is_negative ? 64 + fls64(~value) : fls64(value)]++;
}

/* The fast path for an unsigned value with no key. Returns false if the probe has no tally yet. */
static __always_inline bool kw_aggregation_add_again(struct kw_aggregation *agg, u32 probe,
						     u64 value)
{
	/* Pairs with the release in swap_table(). */
	struct kw_aggregation_table *table = READ_ONCE(*raw_cpu_ptr(agg->tables));
	u32 offset = table ? table->chains[probe & agg->chain_mask] : 0;
	struct kwitness_tally *tally = (void *)table + offset;

	if (unlikely(!offset || tally->internal[KW_TALLY_HASH] != probe))
		return false;
	kw_aggregation_count(tally, value, false);
	return true;
}

#endif
