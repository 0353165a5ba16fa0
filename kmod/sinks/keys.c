// SPDX-License-Identifier: GPL-2.0
/* A text is read by words, from its end. */
#include "sinks/keys.h"

u64 kw_hash_texts(const struct kw_aggregation_spec *how, const struct kwitness_record *record,
		  const struct kw_key_secret *secret, u64 hash)
{
	u32 i;

	for (i = 0; i < how->nr_texts; i++) {
		u64 slot = record->slots[how->texts[i]];
		long left = KWITNESS_SLOT_LENGTH(slot);

		hash = kw_hash_word(hash, left, secret);
		for (; left > 0; left -= sizeof(u64))
			hash = kw_hash_word(hash, kw_last_bytes(kw_data_of(record, slot) + left,
								min(left, 8L)), secret);
	}
	return hash;
}

static bool is_same_text(const void *one, const void *other, long left)
{
	for (; left > 0; left -= sizeof(u64))
		if (kw_last_bytes(one + left, min(left, 8L)) !=
		    kw_last_bytes(other + left, min(left, 8L)))
			return false;
	return true;
}

bool kw_have_same_texts(const struct kw_aggregation_spec *how, const struct kwitness_record *one,
			const struct kwitness_record *other)
{
	u32 i;

	for (i = 0; i < how->nr_texts; i++) {
		u8 at = how->texts[i];
		u64 a = one->slots[at], b = other->slots[at];

		if ((kw_status_bytes(one)[at] ^ kw_status_bytes(other)[at]) &
		    ~KWITNESS_STATUS_F_RETRIED ||
		    KWITNESS_SLOT_LENGTH(a) != KWITNESS_SLOT_LENGTH(b) ||
		    !is_same_text(kw_data_of(one, a), kw_data_of(other, b), KWITNESS_SLOT_LENGTH(a)))
			return false;
	}
	return true;
}
