/* SPDX-License-Identifier: GPL-2.0 */
/* Counts, sums and histograms by key. Each CPU has a table of its own, which a reader empties. */
#ifndef KW_SINKS_TALLIES_H
#define KW_SINKS_TALLIES_H

#include <linux/bitops.h>
#include <linux/mutex.h>
#include <linux/overflow.h>
#include <linux/percpu.h>

#include "core/program.h"

/* In a tally's internal field. Tallies are found by their distance from the table's start. */
enum { KW_TALLY_NEXT, KW_TALLY_HASH };

/* The tallies follow the chains. */
struct kw_tally_table {
	u32 used;
	u32 chains[];
};

struct kw_tallies {
	struct kw_tally_table * __percpu *tables;
	u32 size;
	u32 chain_mask;
	u32 start;
	/* Any user can choose keys, and a chain is walked with interrupts off. */
	u32 seed;

	struct mutex lock ____cacheline_aligned_in_smp;
	/* Takes the place of the table that is read. Empty, unless a reader failed to take it. */
	struct kw_tally_table *spare;
};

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

static __always_inline void kw_tally_count(struct kwitness_tally *tally, u64 value, bool is_signed)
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

/* A shorter kw_tallies_add(), for an unsigned value and no key. False if it takes the other. */
static __always_inline bool kw_tallies_add_again(struct kw_tallies *tallies, u32 probe, u64 value)
{
	/* As in kw_tallies_add(). */
	struct kw_tally_table *table = READ_ONCE(*raw_cpu_ptr(tallies->tables));
	u32 offset = table ? table->chains[probe & tallies->chain_mask] : 0;
	struct kwitness_tally *tally = (void *)table + offset;

	if (unlikely(!offset || tally->internal[KW_TALLY_HASH] != probe))
		return false;
	kw_tally_count(tally, value, false);
	return true;
}

#endif
