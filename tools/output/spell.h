/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Spells numbers into memory, several digits at a time. Each function returns where its text
 * ends, and may write anything into the SPELLING_ROOM bytes from @at on.
 */
#ifndef KW_SPELL_H
#define KW_SPELL_H

#include <endian.h>
#include <string.h>

#include "base/base.h"

#define SPELLING_ROOM 32

/* The first number that has more digits than a word has bytes. */
#define NINE_DIGITS 100000000U
#define ZERO_DIGITS 0x3030303030303030ULL

char *spell_long_unsigned(char *at, u64 number);

static inline ALWAYS_INLINE char *spell_word(char *at, const char *word)
{
	return mempcpy(at, word, strlen(word));
}

/* Gives each of eight digits a byte, the first the lowest. All parts are divided at once. */
static inline u64 eight_digits(u32 number)
{
	u64 high = number / 10000, parts = high | (number - high * 10000) << 32;

	high = parts * 10486 >> 20 & 0x7f0000007f;
	parts = (parts << 16) - high * ((100 << 16) - 1);
	high = parts * 103 >> 10 & 0x000f000f000f000f;
	return (parts << 8) - high * ((10 << 8) - 1);
}

/* The same for a number of four digits at most, in half the time. */
static inline u32 four_digits(u32 number)
{
	u32 high = number * 10486 >> 20, parts = (number << 16) - high * ((100 << 16) - 1);

	high = parts * 103 >> 10 & 0x000f000f;
	return (parts << 8) - high * ((10 << 8) - 1);
}

static inline char *spell_last_digits(char *at, u64 digits, unsigned int count)
{
	digits = htole64((digits | ZERO_DIGITS) >> (64 - 8 * count));
	memcpy(at, &digits, sizeof(digits));
	return at + count;
}

static inline ALWAYS_INLINE char *spell_unsigned(char *at, u64 number)
{
	u64 digits;

	if (number < 10) {
		*at = (char)('0' + number);
		return at + 1;
	}
	if (number < 10000)
		digits = (u64)four_digits((u32)number) << 32;
	else if (number < NINE_DIGITS)
		digits = eight_digits((u32)number);
	else
		return spell_long_unsigned(at, number);
	return spell_last_digits(at, digits, 8 - (unsigned int)__builtin_ctzll(digits) / 8);
}

static inline ALWAYS_INLINE char *spell_signed(char *at, s64 number)
{
	if (number >= 0)
		return spell_unsigned(at, (u64)number);
	*at = '-';
	return spell_unsigned(at + 1, -(u64)number);
}

/* WHOLE.FRACTION, with zeros before the fraction to make it @places digits, from 1 to 8. */
static inline ALWAYS_INLINE char *spell_fixed_point(char *at, u64 whole, u32 fraction,
						    unsigned int places)
{
	at = spell_unsigned(at, whole);
	*at = '.';
	return spell_last_digits(at + 1, places <= 4 ? (u64)four_digits(fraction) << 32 :
						       eight_digits(fraction), places);
}

/* With "0x" before it. */
static inline ALWAYS_INLINE char *spell_hex(char *at, u64 number)
{
	VECTOR_OF(u8, 8) bytes;
	VECTOR_OF(u16, 16) pairs;
	unsigned int nr_zeros = (unsigned int)__builtin_clzll(number | 1) / 4;
	byte_vector digits;

	bytes = (VECTOR_OF(u8, 8))htobe64(number << 4 * nr_zeros);
	pairs = __builtin_convertvector(bytes, VECTOR_OF(u16, 16));
	/* Each byte becomes two, and its upper half comes first in memory. */
	pairs = htole16(1) == 1 ? pairs >> 4 | pairs << 8 : pairs << 4 | pairs;
	digits = (byte_vector)pairs & 15;
	digits += '0' + ((digits > 9) & ('a' - '9' - 1));
	at[0] = '0';
	at[1] = 'x';
	memcpy(at + 2, &digits, sizeof(digits));
	return at + 18 - nr_zeros;
}

#endif
