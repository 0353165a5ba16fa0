/* SPDX-License-Identifier: GPL-2.0 */
/* Counts, sums and histograms by key. Each CPU has a table of its own, which a reader empties. */
#ifndef KW_SINKS_AGGREGATION_H
#define KW_SINKS_AGGREGATION_H

#include <linux/bitops.h>
#include <linux/mutex.h>
#include <linux/overflow.h>
#include <linux/percpu.h>

#include "sinks/keys.h"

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
	struct kw_key_secret secret;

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

static __always_inline void kw_aggregation_count_record(struct kwitness_tally *tally,
							const struct kw_aggregation_spec *how,
							const struct kwitness_record *record)
{
	if (how->slot == KW_NO_SLOT)
		kw_aggregation_count(tally, record->duration_ns, false);
	else
		kw_aggregation_count(tally, record->slots[how->slot], how->is_signed);
}

/* This CPU's, or NULL. */
static __always_inline struct kw_aggregation_table *kw_aggregation_table(struct kw_aggregation *agg)
{
	/* Pairs with the release in swap_table(); the loads are dependent ones. */
	return READ_ONCE(*raw_cpu_ptr(agg->tables));
}

/* @kind is @how's. It is given apart, so that a caller which knows it has code for no other. */
static __always_inline u32 kw_aggregation_hash(const struct kw_aggregation *agg,
					       const struct kw_aggregation_spec *how,
					       enum kw_key_kind kind,
					       const struct kwitness_record *record)
{
	u64 hash = kind ? kw_hash_words(how, record, &agg->secret) : record->probe;

	return kind == KW_KEY_WITH_TEXTS ? kw_hash_texts(how, record, &agg->secret, hash) : hash;
}

/* NULL if the key has no tally yet. */
static __always_inline struct kwitness_tally *
kw_aggregation_find(const struct kw_aggregation *agg, struct kw_aggregation_table *table,
		    const struct kw_aggregation_spec *how, enum kw_key_kind kind,
		    const struct kwitness_record *record, u32 hash)
{
	u32 offset = table->chains[hash & agg->chain_mask];

	while (likely(offset)) {
		struct kwitness_tally *tally = (void *)table + offset;
		const struct kwitness_record *first = (void *)(tally->buckets + tally->nr_buckets);

		if (likely(first->probe == record->probe) &&
		    (!kind || kw_have_same_words(how, first, record)) &&
		    (kind != KW_KEY_WITH_TEXTS || (tally->internal[KW_TALLY_HASH] == hash &&
						   kw_have_same_texts(how, first, record))))
			return tally;
		offset = tally->internal[KW_TALLY_NEXT];
	}
	return NULL;
}

/* As kw_aggregation_add(), if the key has its tally and nothing is lost. If false, call that. */
static __always_inline bool kw_aggregation_add_again(struct kw_aggregation *agg,
						     const struct kw_aggregation_spec *how,
						     enum kw_key_kind kind,
						     const struct kwitness_record *record)
{
	u32 hash = kw_aggregation_hash(agg, how, kind, record);
	struct kw_aggregation_table *table = kw_aggregation_table(agg);
	struct kwitness_tally *tally;

	if (unlikely(!table))
		return false;
	tally = kw_aggregation_find(agg, table, how, kind, record, hash);
	if (unlikely(!tally || (how->slot != KW_NO_SLOT && kw_status_bytes(record)[how->slot])))
		return false;
	kw_aggregation_count_record(tally, how, record);
	return true;
}

#endif
