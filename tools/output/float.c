// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "output/decimal.h"
#include "output/float.h"
#include "output/number.h"

/* The bits of precision that the C library keeps when it parses a double-double. */
#define IBM_PRECISION 106

struct encoding {
	enum float_format format;
	unsigned int size, exponent_bits, precision;
};

static const struct encoding encodings[] = {
	{ FLOAT_IEEE, 8, 11, 53 },
	{ FLOAT_IEEE, 4, 8, 24 },
	{ FLOAT_IEEE, 2, 5, 11 },
	{ FLOAT_IEEE, 16, 15, 113 },
	{ FLOAT_BRAIN, 2, 8, 8 },
	{ FLOAT_X87, 10, 15, 64 },
	{ FLOAT_IBM, 16, 11, 53 },
};

static const struct encoding *const of_double = &encodings[0];

static const struct encoding *encoding_of(const struct type *type)
{
	for (const struct encoding *e = encodings; e < encodings + ARRAY_SIZE(encodings); e++)
		if (e->format == type->format &&
		    (e->size == type->size || (e->format == FLOAT_X87 && e->size < type->size)))
			return e;
	return NULL;
}

u64 float_size(const struct type *type)
{
	return encoding_of(type) ? encoding_of(type)->size : 0;
}

/* Returns "nan", "inf" or "-inf", or NULL for a finite number. */
static const char *decode(const struct encoding *e, const u8 *bytes, struct binary *number)
{
	unsigned int stored = 8 * e->size - 1 - e->exponent_bits;
	int highest = (1 << e->exponent_bits) - 1, exponent;
	__uint128_t bits = 0, one = (__uint128_t)1 << (e->precision - 1);

	memcpy(&bits, bytes, e->size);
	exponent = (int)(bits >> stored) & highest;
	*number = (struct binary) {
		.is_negative = bits >> (8 * e->size - 1),
		.significand = bits & (((__uint128_t)1 << stored) - 1),
		.exponent = (exponent ?: 1) - highest / 2 - (int)(e->precision - 1),
	};
	/* The x87 stores the leading bit, and takes a number that lacks it for invalid. */
	if (exponent && e->format != FLOAT_X87)
		number->significand |= one;
	if (exponent == highest && number->significand == one)
		return number->is_negative ? "-inf" : "inf";
	return exponent == highest || (exponent && number->significand < one) ? "nan" : NULL;
}

static int top_bit(const struct binary *number)
{
	return number->exponent + 63 - __builtin_clzll((u64)number->significand);
}

static int lowest_bit(const struct binary *number)
{
	return number->exponent + __builtin_ctzll((u64)number->significand);
}

/* The exponent of the last place of a double-double whose high half is not zero. */
static int last_place(const struct binary *high, const struct binary *low)
{
	const int finest = -1074;
	int place = top_bit(high) - (IBM_PRECISION - 1);

	if (low->significand && low->is_negative != high->is_negative &&
	    top_bit(high) == lowest_bit(high))
		place--;
	/* The two halves can be more than IBM_PRECISION bits apart. */
	if (low->significand && lowest_bit(low) < place)
		place = low->exponent;
	return place < finest ? finest : place;
}

static const char *write_double_double(FILE *out, const u8 *bytes)
{
	struct binary high, low;
	const char *name = decode(of_double, bytes, &high) ?: decode(of_double, bytes + 8, &low);

	if (name)
		return name;
	/* A low half that is as large as the high one is invalid. */
	if (low.significand && (!high.significand || top_bit(&low) >= top_bit(&high)))
		return "nan";
	write_decimal(out, &high, &low, high.significand ? last_place(&high, &low) : 0);
	return NULL;
}

const char *write_float_bytes(FILE *out, const struct type *type, const u8 *bytes)
{
	const struct encoding *e = encoding_of(type);
	struct binary number;
	const char *name;
	double twice;
	float single;

	if (e->format == FLOAT_IBM)
		return write_double_double(out, bytes);
	name = decode(e, bytes, &number);
	if (name)
		return name;
	if (e->size == sizeof(single)) {
		memcpy(&single, bytes, sizeof(single));
		write_float(out, single, true);
	} else if (e->size == sizeof(twice)) {
		memcpy(&twice, bytes, sizeof(twice));
		write_float(out, twice, false);
	} else {
		write_decimal(out, &number, &(struct binary) {}, number.exponent);
	}
	return NULL;
}

u32 float_narrowed(u64 bits)
{
	u32 payload = (u32)take_bits(bits, 29, 23, false), narrowed;
	double twice;
	float single;

	/* A conversion would quieten a signalling NaN. */
	if (take_bits(bits, 52, 11, false) == 0x7ff && payload)
		return (u32)(bits >> 63) << 31 | 0xffU << 23 | payload;
	memcpy(&twice, &bits, sizeof(twice));
	single = (float)twice;
	memcpy(&narrowed, &single, sizeof(narrowed));
	return narrowed;
}
