/* SPDX-License-Identifier: GPL-2.0 */
/* The same numbers on every machine, from KWITNESS_SEED or else from 1. */
#ifndef KW_RANDOM_H
#define KW_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

/* Each thread has a sequence of its own. */
uint64_t random_word(void);
uint32_t random_below(uint32_t limit);
bool one_in(uint32_t count);
#define ONE_OF(array) ((array)[random_below(sizeof(array) / sizeof((array)[0]))])

/* @usual, times KWITNESS_ROUNDS if that is set. */
unsigned long rounds(unsigned long usual);

#endif
