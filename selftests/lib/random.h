/* SPDX-License-Identifier: GPL-2.0 */
/* The same numbers on every machine, from KWITNESS_SEED or else from 1. */
#ifndef KW_RANDOM_H
#define KW_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Gives the calling thread a sequence of its own. */
void branch(uint32_t number);

uint64_t random_word(void);
/* From 0 to below @limit. */
uint32_t draw(uint32_t limit);
bool one_in(uint32_t count);
#define ONE_OF(array) ((array)[draw(sizeof(array) / sizeof((array)[0]))])
void shuffle(const char **words, size_t count);

#endif
