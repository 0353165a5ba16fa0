/* SPDX-License-Identifier: GPL-2.0 */
/* Exact sums of the module's tallies. Signed and unsigned values share one wider type. */
#ifndef KW_HISTOGRAM_H
#define KW_HISTOGRAM_H

#include "base/base.h"
#include "uapi/kwitness.h"

/* From the most negative up. Zero has one of its own, and each other a power of two. */
#define ZERO_BUCKET	64
#define NR_BUCKETS	(ZERO_BUCKET + 65)

struct histogram {
	u64 count;
	__int128 sum, min, max;
	u64 buckets[NR_BUCKETS];
};

/* The record that tells a tally's probe and key; NULL unless all lies within @room bytes. */
struct kwitness_record *tally_record(struct kwitness_tally *tally, size_t room);

/* @histogram starts out zero. */
void histogram_add(struct histogram *histogram, const struct kwitness_tally *tally);

/* A bucket holds what is below the next one's start. @bucket may be NR_BUCKETS. */
__int128 bucket_start(unsigned int bucket);

/* At least @percent of the values are at most this. The histogram is not empty. */
__int128 histogram_bound(const struct histogram *histogram, unsigned int percent);

#endif
