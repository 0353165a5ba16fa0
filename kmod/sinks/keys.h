/* SPDX-License-Identifier: GPL-2.0 */
/* Hashes and compares the keys of records: first their words, and then their texts. Any context. */
#ifndef KW_SINKS_KEYS_H
#define KW_SINKS_KEYS_H

#include "arch/words.h"
#include "core/program.h"

/* Random, since any user can choose keys, and a chain is walked with interrupts off. */
struct kw_key_secret {
	u64 start, factor;
};

static __always_inline u64 kw_hash_word(u64 hash, u64 word, const struct kw_key_secret *secret)
{
	unsigned __int128 product = (unsigned __int128)(hash ^ word) * secret->factor;

	return (u64)product ^ (u64)(product >> 64);
}

static __always_inline u64 kw_hash_words(const struct kw_aggregation_spec *how,
					 const struct kwitness_record *record,
					 const struct kw_key_secret *secret)
{
	u64 hash = secret->start + record->probe;
	unsigned long i;

	for (i = how->nr_words; i--;)
		hash = kw_hash_word(hash, kw_get_word((void *)record + how->words[i].offset),
				    secret);
	return hash;
}

u64 kw_hash_texts(const struct kw_aggregation_spec *how, const struct kwitness_record *record,
		  const struct kw_key_secret *secret, u64 hash);

/* For these two, the records are of one probe. */
static __always_inline bool kw_have_same_words(const struct kw_aggregation_spec *how,
					       const void *one, const void *other)
{
	unsigned long i;

	for (i = how->nr_words; i--;) {
		unsigned long at = how->words[i].offset, status = how->words[i].status_offset;

		if (kw_get_word(one + at) != kw_get_word(other + at) ||
		    ((u8 *)one)[status] != ((u8 *)other)[status])
			return false;
	}
	return true;
}

bool kw_have_same_texts(const struct kw_aggregation_spec *how, const struct kwitness_record *one,
			const struct kwitness_record *other);

#endif
