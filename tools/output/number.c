// SPDX-License-Identifier: GPL-2.0
#include <float.h>
#include <stdlib.h>

#include "base/put.h"
#include "output/number.h"

#define MAX_DIGITS 40

void write_padded(FILE *out, u64 number, int width)
{
	char digits[MAX_DIGITS], *at = digits + sizeof(digits);

	*--at = '\0';
	do
		*--at = (char)('0' + number % 10);
	while ((number /= 10) | (--width > 0));
	put_text(out, at);
}

void write_unsigned(FILE *out, u64 number)
{
	write_padded(out, number, 1);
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

void write_hex(FILE *out, u64 number)
{
	put_text(out, "0x");
	for (int shift = (63 - __builtin_clzll(number | 1)) & ~3; shift >= 0; shift -= 4)
		put_char(out, "0123456789abcdef"[number >> shift & 15]);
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
