// SPDX-License-Identifier: GPL-2.0
/* Long division of big integers, which stops once the digits identify one number. */
#include "output/decimal.h"

/* Enough 32-bit limbs for the smallest binary128, which is two to the -16494. */
#define MAX_LIMBS (16640 / 32)
/* The halves of a double-double can be 2098 bits apart. */
#define MAX_DIGITS 640
/* Longer whole numbers get an exponent, since readers take them for 64-bit integers. */
#define MAX_WHOLE_DIGITS 18

struct big {
	size_t count;
	u32 limbs[MAX_LIMBS];
};

/* The number is @rest / @unit. What is within @below or @above of @rest reads back as it. */
struct division {
	struct big rest, unit, below, above;
};

static void set(struct big *big, __uint128_t value)
{
	for (big->count = 0; value; value >>= 32)
		big->limbs[big->count++] = (u32)value;
}

static void multiply(struct big *big, u32 factor)
{
	u64 carry = 0;

	for (size_t i = 0; i < big->count; i++, carry >>= 32) {
		carry += (u64)big->limbs[i] * factor;
		big->limbs[i] = (u32)carry;
	}
	if (carry)
		big->limbs[big->count++] = (u32)carry;
}

/* Multiplies by @base to the @power, or does nothing if @power is negative. */
static void scale(struct big *big, u32 base, int power)
{
	while (power > 0) {
		u32 factor = 1;

		for (; power > 0 && factor <= UINT32_MAX / base; power--)
			factor *= base;
		multiply(big, factor);
	}
}

static s64 limb(const struct big *big, size_t index)
{
	return index < big->count ? big->limbs[index] : 0;
}

/* Sets @sum, which may be @a, to @a plus @sign (1 or -1) times @b. That must not be negative. */
static void add(struct big *sum, const struct big *a, int sign, const struct big *b)
{
	size_t count = max_u64(a->count, b->count) + 1;
	s64 carry = 0;

	for (size_t i = 0; i < count; i++, carry >>= 32) {
		carry += limb(a, i) + sign * limb(b, i);
		sum->limbs[i] = (u32)carry;
	}
	while (count && !sum->limbs[count - 1])
		count--;
	sum->count = count;
}

static bool is_less(const struct big *a, const struct big *b)
{
	for (size_t i = max_u64(a->count, b->count); i--;)
		if (limb(a, i) != limb(b, i))
			return limb(a, i) < limb(b, i);
	return false;
}

static bool sum_exceeds(const struct big *a, const struct big *b, const struct big *limit)
{
	struct big sum;

	add(&sum, a, 1, b);
	return is_less(limit, &sum);
}

static void scale_number(struct division *d, u32 base, int power)
{
	scale(&d->rest, base, power);
	scale(&d->below, base, power);
	scale(&d->above, base, power);
	scale(&d->unit, base, -power);
}

static void set_in_units(struct big *big, const struct binary *number, int unit)
{
	int shift = number->significand ? number->exponent - unit : 0;

	set(big, shift < 0 ? number->significand >> -shift : number->significand);
	scale(big, 2, shift);
}

/* Leaves the number just below one, and returns the power of ten that it was divided by. */
static int prepare(struct division *d, const struct binary *high, const struct binary *low,
		   int last_place)
{
	int quarter = last_place - 2, bits, power;

	set_in_units(&d->rest, high, quarter);
	set_in_units(&d->unit, low, quarter);
	add(&d->rest, &d->rest, high->is_negative == low->is_negative ? 1 : -1, &d->unit);
	bits = 32 * (int)d->rest.count - __builtin_clz((u32)limb(&d->rest, d->rest.count - 1));
	set(&d->unit, 1);
	set(&d->above, 2);
	/* Below a power of two, the numbers lie twice as close. */
	set(&d->below, high->significand & (high->significand - 1) ? 2 : 1);
	scale_number(d, 2, quarter);

	/* An estimate that is never too high. */
	power = (bits + quarter - 1) * 30103 / 100000 - 1;
	scale_number(d, 10, -power);
	for (; sum_exceeds(&d->rest, &d->above, &d->unit); power++)
		multiply(&d->unit, 10);
	return power;
}

static int divide(struct division *d, char *digits)
{
	bool may_round_down = false, may_round_up = false;
	int count = 0;

	for (; !may_round_down && !may_round_up && count < MAX_DIGITS; count++) {
		scale_number(d, 10, 1);
		for (digits[count] = '0'; !is_less(&d->rest, &d->unit); digits[count]++)
			add(&d->rest, &d->rest, -1, &d->unit);
		may_round_down = is_less(&d->rest, &d->below);
		may_round_up = sum_exceeds(&d->rest, &d->above, &d->unit);
	}
	if (may_round_up && (!may_round_down || sum_exceeds(&d->rest, &d->rest, &d->unit)))
		digits[count - 1]++;
	return count;
}

/* The decimal point comes after @point of the digits. */
static void lay_out(FILE *out, const char *digits, int count, int point)
{
	static const char zeros[] = "000000000000000000";

	if (point < -3 || point > MAX_WHOLE_DIGITS)
		fprintf(out, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1,
			point - 1);
	else if (point <= 0)
		fprintf(out, "0.%.*s%s", -point, zeros, digits);
	else if (point >= count)
		fprintf(out, "%s%.*s", digits, point - count, zeros);
	else
		fprintf(out, "%.*s.%s", point, digits, digits + point);
}

void write_decimal(FILE *out, const struct binary *high, const struct binary *low, int last_place)
{
	char digits[MAX_DIGITS + 1] = "";
	struct division division;
	int point;

	if (!high->significand) {
		fputs(high->is_negative ? "-0.0" : "0", out);
		return;
	}
	if (high->is_negative)
		putc('-', out);
	point = prepare(&division, high, low, last_place);
	lay_out(out, digits, divide(&division, digits), point);
}
