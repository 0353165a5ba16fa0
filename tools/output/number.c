// SPDX-License-Identifier: GPL-2.0
#include <float.h>
#include <stdlib.h>

#include "base/put.h"
#include "output/number.h"
#include "output/spell.h"

#define MAX_DIGITS 40

char *spell_long_unsigned(char *at, u64 number)
{
	return spell_last_digits(spell_unsigned(at, number / NINE_DIGITS),
				 eight_digits((u32)(number % NINE_DIGITS)), 8);
}

void write_unsigned(FILE *out, u64 number)
{
	char *start = put_begin(out);

	put_end(out, start, spell_unsigned(start, number));
}

void write_fixed_point(FILE *out, u64 whole, u32 fraction, unsigned int places)
{
	char *start = put_begin(out);

	put_end(out, start, spell_fixed_point(start, whole, fraction, places));
}

void write_signed(FILE *out, s64 number)
{
	char *start = put_begin(out);

	put_end(out, start, spell_signed(start, number));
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

void write_hex(FILE *out, u64 number)
{
	char *start = put_begin(out);

	put_end(out, start, spell_hex(start, number));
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
