// SPDX-License-Identifier: GPL-2.0
/* A frame that is written from the cache reads as if it had been formatted anew. */
#include "base/base.h"
#include "kselftest_harness.h"
#include "output/frame_cache.h"

/* Several times what the cache holds. */
#define NR_ADDRESSES 10000

static const struct frame_site sites[] = { { .module = "one" },
					   { .module = "a much longer other" } };
static size_t nr_formatted;

static void format_frame(FILE *out, const struct frame *frame)
{
	nr_formatted++;
	fprintf(out, "%s %*ju\n", frame->site->module, (int)(frame->address % 50), frame->address);
}

static char *write_frames(struct frame_cache *cache)
{
	size_t length;
	char *written;
	FILE *out = open_memstream(&written, &length);

	for (u64 i = 0; i < 4ULL * NR_ADDRESSES; i++) {
		struct frame frame = { .site = &sites[i % 2], .address = i / 4 };

		if (cache)
			write_cached_frame(out, cache, format_frame, &frame);
		else
			format_frame(out, &frame);
	}
	fclose(out);
	return written;
}

TEST(more_frames_than_it_holds)
{
	struct frame_cache cache = {};
	const char *cached = write_frames(&cache);

	EXPECT_LT(nr_formatted, 3 * NR_ADDRESSES);
	EXPECT_LT(cache.count, NR_ADDRESSES / 2);
	EXPECT_EQ(0, strcmp(write_frames(NULL), cached));
}

TEST_HARNESS_MAIN
