/* SPDX-License-Identifier: GPL-2.0 */
/* Exact sums of the module's tallies. Signed and unsigned values share one wider type. */
#ifndef KW_HISTOGRAM_H
#define KW_HISTOGRAM_H

#include "base/base.h"
#include "uapi/kwitness.h"

/* Buckets go from the most negative up. Zero has its own, and each other spans a power of two. */
#define ZERO_BUCKET	64
#define NR_BUCKETS	(ZERO_BUCKET + 65)

struct histogram {
	u64 count;
	__int128 sum, min, max;
	u64 buckets[NR_BUCKETS];
};

/* Returns the record with a tally's probe and key, or NULL unless all fits in @room bytes. */
struct kwitness_record *tally_record(struct kwitness_tally *tally, size_t room);

void histogram_add(struct histogram *histogram, const struct kwitness_tally *tally);
/* Adds one value, which is of 64 bits, signed or not. */
void histogram_count(struct histogram *histogram, __int128 value);

/* Returns a bucket's lowest value, where the one before it ends. @bucket may be NR_BUCKETS. */
__int128 bucket_start(unsigned int bucket);

/* Returns a bound that at least @percent of the values do not exceed. There must be values. */
__int128 histogram_bound(const struct histogram *histogram, unsigned int percent);

#endif
