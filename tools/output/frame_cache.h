/* SPDX-License-Identifier: GPL-2.0 */
/* The text of the frames that were written lately, since stacks repeat themselves. */
#ifndef KW_FRAME_CACHE_H
#define KW_FRAME_CACHE_H

#include "output/phrase.h"
#include "output/stack.h"

/* Its output is cached, so it must depend on nothing but the frame. */
typedef void frame_writer(FILE *out, const struct frame *frame);

/* A zeroed cache is empty. It is emptied again when it gets too large. */
struct frame_cache {
	struct cached_frame *slots;
	size_t count, bytes;
};

/* Writes what @write would. Use each cache with only one @write. */
void write_cached_frame(FILE *out, struct frame_cache *cache, frame_writer *write,
			const struct frame *frame);

#endif
