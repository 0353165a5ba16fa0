// SPDX-License-Identifier: GPL-2.0
#include <float.h>
#include <stdlib.h>

#include "output/number.h"

#define MAX_DIGITS 40

void write_unsigned(FILE *out, u64 number)
{
	char digits[MAX_DIGITS], *end = digits + sizeof(digits), *at = end;

	do
		*--at = (char)('0' + number % 10);
	while (number /= 10);
	fwrite(at, 1, (size_t)(end - at), out);
}

void write_signed(FILE *out, s64 number)
{
	if (number < 0)
		putc('-', out);
	write_unsigned(out, number < 0 ? -(u64)number : (u64)number);
}

void write_wide(FILE *out, u64 high, u64 low, bool is_signed)
{
	unsigned __int128 number = (unsigned __int128)high << 64 | low;
	char digits[MAX_DIGITS], *end = digits + sizeof(digits), *at = end;

	if (is_signed && (s64)high < 0) {
		putc('-', out);
		number = -number;
	}
	do
		*--at = (char)('0' + number % 10);
	while (number /= 10);
	fwrite(at, 1, (size_t)(end - at), out);
}

void write_hex(FILE *out, u64 number)
{
	char digits[MAX_DIGITS], *end = digits + sizeof(digits), *at = end;

	do
		*--at = "0123456789abcdef"[number % 16];
	while (number /= 16);
	*--at = 'x';
	*--at = '0';
	fwrite(at, 1, (size_t)(end - at), out);
}

void write_wide_hex(FILE *out, const u8 *bytes, size_t size)
{
	while (size > 1 && !bytes[size - 1])
		size--;
	write_hex(out, bytes[--size]);
	while (size--) {
		putc("0123456789abcdef"[bytes[size] / 16], out);
		putc("0123456789abcdef"[bytes[size] % 16], out);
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
	fputs(number == 0 && text[0] == '-' ? "-0.0" : text, out);
}
