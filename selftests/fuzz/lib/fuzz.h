/* SPDX-License-Identifier: GPL-2.0 */
/* What every fuzzer needs, on the module's side and on the tool's. */
#ifndef KW_FUZZ_H
#define KW_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

#define CHECK(condition) \
	((condition) ? (void)0 : \
	 (dprintf(STDERR_FILENO, "%s:%d: untrue: %s\n", __FILE__, __LINE__, #condition), abort()))

static inline uint64_t scramble(uint64_t number)
{
	number = (number + 1) * 0x9e3779b97f4a7c15ULL;
	number = (number ^ number >> 32) * 0x9e3779b97f4a7c15ULL;
	return number ^ number >> 29;
}

/* Steps *@state, and gives a number below @limit. */
static inline uint64_t pick(uint64_t *state, uint64_t limit)
{
	*state = scramble(*state);
	return *state % limit;
}

#endif
