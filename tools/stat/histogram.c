// SPDX-License-Identifier: GPL-2.0
#include "stat/histogram.h"

#define UNSIGNED_BUCKETS	65
#define SIGNED_BUCKETS		128
/* Where a signed tally has -1. */
#define FIRST_NEGATIVE		64

struct kwitness_record *tally_record(struct kwitness_tally *tally, size_t room)
{
	struct kwitness_record *record;
	size_t head_size;

	if (room < sizeof(*tally) || tally->size > room || tally->size % sizeof(u64) ||
	    !tally->count ||
	    (tally->nr_buckets != UNSIGNED_BUCKETS && tally->nr_buckets != SIGNED_BUCKETS))
		return NULL;
	head_size = sizeof(*tally) + tally->nr_buckets * sizeof(u64);
	if (tally->size < head_size + sizeof(*record))
		return NULL;
	record = (struct kwitness_record *)(tally->buckets + tally->nr_buckets);
	return record->size <= tally->size - head_size ? record : NULL;
}

void histogram_add(struct histogram *histogram, const struct kwitness_tally *tally)
{
	bool is_signed = tally->nr_buckets == SIGNED_BUCKETS;
	__int128 min = is_signed ? (__int128)(s64)tally->min : tally->min;
	__int128 max = is_signed ? (__int128)(s64)tally->max : tally->max;

	if (!histogram->count || min < histogram->min)
		histogram->min = min;
	if (!histogram->count || max > histogram->max)
		histogram->max = max;
	histogram->count += tally->count;
	histogram->sum += (__int128)((__uint128_t)tally->sum[1] << 64 | tally->sum[0]);
	for (unsigned int i = 0; i < tally->nr_buckets; i++) {
		bool is_negative = is_signed && i >= FIRST_NEGATIVE;

		histogram->buckets[is_negative ? ZERO_BUCKET - 1 - (i - FIRST_NEGATIVE) :
						 ZERO_BUCKET + i] += tally->buckets[i];
	}
}

static unsigned int width_of(u64 number)
{
	return number ? 64 - (unsigned int)__builtin_clzll(number) : 0;
}

void histogram_count(struct histogram *histogram, __int128 value)
{
	if (!histogram->count || value < histogram->min)
		histogram->min = value;
	if (!histogram->count || value > histogram->max)
		histogram->max = value;
	histogram->count++;
	histogram->sum += value;
	histogram->buckets[value < 0 ? ZERO_BUCKET - 1 - width_of(~(u64)value) :
				       ZERO_BUCKET + width_of((u64)value)]++;
}

__int128 bucket_start(unsigned int bucket)
{
	if (bucket < ZERO_BUCKET)
		return -((__int128)1 << (ZERO_BUCKET - 1 - bucket));
	return bucket == ZERO_BUCKET ? 0 : (__int128)1 << (bucket - ZERO_BUCKET - 1);
}

__int128 histogram_bound(const struct histogram *histogram, unsigned int percent)
{
	u64 rank = (u64)(((__int128)histogram->count * percent + 99) / 100), seen = 0;

	for (unsigned int i = 0; i < NR_BUCKETS; i++) {
		seen += histogram->buckets[i];
		if (seen >= rank && bucket_start(i + 1) <= histogram->max)
			return bucket_start(i + 1) - 1;
	}
	return histogram->max;
}
