// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <float.h>
#include <stdlib.h>

#include "base/put.h"
#include "output/number.h"

#define MAX_DIGITS 40

/* Puts the digits before @end, and returns where they start. */
static inline char *spell_decimal(char *end, u64 number)
{
	static const char pairs[100][3] = {
		"00", "01", "02", "03", "04", "05", "06", "07", "08", "09",
		"10", "11", "12", "13", "14", "15", "16", "17", "18", "19",
		"20", "21", "22", "23", "24", "25", "26", "27", "28", "29",
		"30", "31", "32", "33", "34", "35", "36", "37", "38", "39",
		"40", "41", "42", "43", "44", "45", "46", "47", "48", "49",
		"50", "51", "52", "53", "54", "55", "56", "57", "58", "59",
		"60", "61", "62", "63", "64", "65", "66", "67", "68", "69",
		"70", "71", "72", "73", "74", "75", "76", "77", "78", "79",
		"80", "81", "82", "83", "84", "85", "86", "87", "88", "89",
		"90", "91", "92", "93", "94", "95", "96", "97", "98", "99",
	};

	for (; number >= 100; number /= 100) {
		end -= 2;
		memcpy(end, pairs[number % 100], 2);
	}
	memcpy(end - 2, pairs[number], 2);
	return end - 1 - (number >= 10);
}

void write_unsigned(FILE *out, u64 number)
{
	char text[MAX_DIGITS + PUT_BLOCK], *end = text + MAX_DIGITS;
	const char *start = spell_decimal(end, number);

	put_block(out, start, (size_t)(end - start));
}

void write_fixed_point(FILE *out, u64 whole, u32 fraction, unsigned int places)
{
	char text[MAX_DIGITS + PUT_BLOCK], *end = text + MAX_DIGITS, *point = end - places - 1;
	const char *start;

	memset(end - MAX_PLACES, '0', MAX_PLACES);
	spell_decimal(end, fraction);
	*point = '.';
	start = spell_decimal(point, whole);
	put_block(out, start, (size_t)(end - start));
}

void write_signed(FILE *out, s64 number)
{
	if (number < 0)
		put_char(out, '-');
	write_unsigned(out, number < 0 ? -(u64)number : (u64)number);
}

void write_wide(FILE *out, u64 high, u64 low, bool is_signed)
{
	unsigned __int128 number = (unsigned __int128)high << 64 | low;
	char digits[MAX_DIGITS], *end = digits + sizeof(digits), *at = end;

	if (is_signed && (s64)high < 0) {
		put_char(out, '-');
		number = -number;
	}
	do
		*--at = (char)('0' + number % 10);
	while (number /= 10);
	fwrite(at, 1, (size_t)(end - at), out);
}

/* All eight digits at once: each nibble is moved to a byte of its own. */
static inline void spell_hex(char *digits, u32 number)
{
	const u64 each = 0x0101010101010101;
	u64 bytes = number;

	bytes = (bytes | bytes << 16) & 0x0000ffff0000ffff;
	bytes = (bytes | bytes << 8) & 0x00ff00ff00ff00ff;
	bytes = (bytes | bytes << 4) & 15 * each;
	bytes += '0' * each + ((bytes + 6 * each) >> 4 & each) * ('a' - '9' - 1);
	bytes = htobe64(bytes);
	memcpy(digits, &bytes, sizeof(bytes));
}

void write_hex(FILE *out, u64 number)
{
	size_t nr_zeros = (size_t)__builtin_clzll(number | 1) / 4;
	char text[MAX_DIGITS + PUT_BLOCK], *start = text + nr_zeros;

	spell_hex(text + 2, (u32)(number >> 32));
	spell_hex(text + 10, (u32)number);
	start[0] = '0';
	start[1] = 'x';
	put_block(out, start, 18 - nr_zeros);
}

void write_wide_hex(FILE *out, const u8 *bytes, size_t size)
{
	while (size > 1 && !bytes[size - 1])
		size--;
	write_hex(out, bytes[--size]);
	while (size--) {
		put_char(out, "0123456789abcdef"[bytes[size] / 16]);
		put_char(out, "0123456789abcdef"[bytes[size] % 16]);
	}
}

void write_float(FILE *out, double number, bool is_single)
{
	char text[MAX_DIGITS];

	for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, number);
		if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == number)
			break;
	}
	/* "-0" would be read as an integer, which has no sign at zero. */
	put_text(out, number == 0 && text[0] == '-' ? "-0.0" : text);
}
