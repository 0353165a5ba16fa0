// SPDX-License-Identifier: GPL-2.0
/* A perf map, which must give the same names however it is cut into reads. */
#include <string.h>

#include "lib/fuzz.h"
#include "stack/perf_map.h"

static void compare_at(struct perf_map *whole, struct perf_map *pieced, u64 address)
{
	struct named_code *a = perf_map_find(whole, address, 1);
	const struct named_code *b = perf_map_find(pieced, address, 1);

	CHECK(!a == !b);
	if (!a)
		return;
	CHECK(a->start <= address && address <= a->last && !strchr(a->name, '\n'));
	CHECK(a->start == b->start && a->last == b->last && !strcmp(a->name, b->name));
	CHECK(named_code_site(a, address, "map")->offset == address - a->start);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct perf_map whole = {}, pieced = {};
	const char *text = (const char *)data;
	u64 state = size;

	perf_map_feed(&whole, text, size, 1);
	for (size_t at = 0, length; at < size; at += length) {
		length = 1 + pick(&state, min_u64(size - at, 40));
		perf_map_feed(&pieced, text + at, length, 1);
	}
	CHECK(whole.memory == pieced.memory);
	for (size_t at = 0; at < size; at++) {
		char number[24] = "";

		if (at && text[at - 1] != '\n')
			continue;
		memcpy(number, text + at, min_u64(size - at, sizeof(number) - 1));
		compare_at(&whole, &pieced, strtoull(number, NULL, 16) + pick(&state, 3) - 1);
	}
	perf_map_clear(&whole);
	perf_map_clear(&pieced);
	return 0;
}
