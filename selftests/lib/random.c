// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/base.h"
#include "lib/random.h"

static __thread uint64_t state;

void branch(uint32_t number)
{
	state = (uint64_t)strtoul(getenv("KWITNESS_SEED") ?: "1", NULL, 0) << 32 | number;
}

uint64_t random_word(void)
{
	uint64_t word;

	if (!state)
		branch(0);
	state += HASH_FACTOR;
	word = (state ^ state >> 32) * HASH_FACTOR;
	return word ^ word >> 29;
}

uint32_t draw(uint32_t limit)
{
	return (uint32_t)(random_word() % limit);
}

bool one_in(uint32_t count)
{
	return !draw(count);
}

void shuffle(const char **words, size_t count)
{
	for (; count > 1; count--) {
		size_t other = draw(count);
		const char *word = words[other];

		words[other] = words[count - 1];
		words[count - 1] = word;
	}
}
