// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/base.h"
#include "lib/random.h"

static unsigned long setting(const char *name)
{
	return strtoul(getenv(name) ?: "1", NULL, 0);
}

uint64_t random_word(void)
{
	static __thread uint64_t state;
	uint64_t word;

	state = (state ?: setting("KWITNESS_SEED") << 32) + HASH_FACTOR;
	word = (state ^ state >> 32) * HASH_FACTOR;
	return word ^ word >> 29;
}

uint32_t random_below(uint32_t limit)
{
	return (uint32_t)(random_word() % limit);
}

bool one_in(uint32_t count)
{
	return !random_below(count);
}

unsigned long rounds(unsigned long usual)
{
	return usual * setting("KWITNESS_ROUNDS");
}
