// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/pool.h"
#include "output/frame_cache.h"

#define SLOT_BITS 13
#define NR_SLOTS (1U << SLOT_BITS)
#define MAX_BYTES (2 << 20)

struct cached_frame {
	u64 site;	/* its key, or 0 if the slot is free */
	u64 address;
	struct phrase text;
};

/* Returns the slot that has @frame, or else the free one that it would take. */
static struct cached_frame *slot_of(const struct frame_cache *cache, const struct frame *frame)
{
	u64 site = site_key(frame->site);
	u64 index = (frame->address + site) * HASH_FACTOR >> (64 - SLOT_BITS);

	for (;; index = (index + 1) % NR_SLOTS) {
		struct cached_frame *slot = &cache->slots[index];

		if ((slot->site == site && slot->address == frame->address) || !slot->site)
			return slot;
	}
}

static void forget_all(struct frame_cache *cache)
{
	for (size_t i = 0; i < NR_SLOTS; i++) {
		free(cache->slots[i].text.text);
		cache->slots[i] = (struct cached_frame) {};
	}
	cache->count = 0;
	cache->bytes = 0;
}

void write_cached_frame(FILE *out, struct frame_cache *cache, frame_writer *write,
			const struct frame *frame)
{
	struct cached_frame *slot;

	if (!frame->site) {
		write(out, frame);
		return;
	}
	if (!cache->slots)
		cache->slots = pool_alloc(NR_SLOTS * sizeof(*cache->slots));
	slot = slot_of(cache, frame);
	if (slot->site) {
		put_phrase(out, slot->text);
		return;
	}
	write(phrase_begin(), frame);
	*slot = (struct cached_frame) { site_key(frame->site), frame->address, phrase_end() };
	put_phrase(out, slot->text);
	cache->bytes += slot->text.length;
	if (++cache->count == NR_SLOTS / 2 || cache->bytes > MAX_BYTES)
		forget_all(cache);
}
