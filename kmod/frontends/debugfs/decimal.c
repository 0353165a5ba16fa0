// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>

#include "frontends/debugfs/decimal.h"

/* Enough for the smallest double, scaled to an integer, and then some. */
#define NR_LIMBS	36
#define MAX_DIGITS	17

struct big {
	u32 limbs[NR_LIMBS];
};

static void multiply(struct big *big, u32 factor)
{
	u64 carry = 0;
	int i;

	for (i = 0; i < NR_LIMBS; i++) {
		carry += (u64)big->limbs[i] * factor;
		big->limbs[i] = carry;
		carry >>= 32;
	}
}

/* @value times two to the @power. */
static void set(struct big *big, u64 value, int power)
{
	*big = (struct big) { { lower_32_bits(value), upper_32_bits(value) } };
	for (; power > 0; power -= 31)
		multiply(big, 1U << min(power, 31));
}

/* The sign of @a + @b - @c. @b may be NULL. */
static int compare(const struct big *a, const struct big *b, const struct big *c)
{
	bool is_zero = true;
	s64 carry = 0;
	int i;

	for (i = 0; i < NR_LIMBS; i++) {
		carry += (s64)a->limbs[i] + (b ? b->limbs[i] : 0) - c->limbs[i];
		is_zero &= !(u32)carry;
		carry >>= 32;
	}
	return carry ?: !is_zero;
}

static void subtract(struct big *a, const struct big *b)
{
	s64 carry = 0;
	int i;

	for (i = 0; i < NR_LIMBS; i++) {
		carry += (s64)a->limbs[i] - b->limbs[i];
		a->limbs[i] = carry;
		carry >>= 32;
	}
}

/* The number is rest / scale; so are the distances to the points half way to its neighbours. */
struct fraction {
	struct big rest, scale, below, above;
	/* Reading rounds a tie to this number. */
	bool owns_ends;
};

static void times_ten(struct fraction *f)
{
	multiply(&f->rest, 10);
	multiply(&f->below, 10);
	multiply(&f->above, 10);
}

static bool may_round_up(const struct fraction *f)
{
	return compare(&f->rest, &f->above, &f->scale) + f->owns_ends > 0;
}

/* Steele and White's method. The number is 0.DIGITS times ten to the result. */
static int shortest(u64 significand, int power, bool is_lopsided, char *digits)
{
	int up = max(power, 0), down = max(-power, 0), exponent = 0, count = 0;
	struct fraction f = { .owns_ends = !(significand & 1) };
	bool may_stop;

	set(&f.rest, significand, up + 2);
	set(&f.scale, 1, down + 2);
	set(&f.above, 1, up + 1);
	set(&f.below, 1, up + !is_lopsided);
	for (; may_round_up(&f); exponent++)
		multiply(&f.scale, 10);
	for (times_ten(&f); !may_round_up(&f); exponent--)
		times_ten(&f);
	for (;; times_ten(&f)) {
		char digit = '0';

		for (; compare(&f.rest, NULL, &f.scale) >= 0; digit++)
			subtract(&f.rest, &f.scale);
		may_stop = compare(&f.rest, NULL, &f.below) - f.owns_ends < 0;
		digits[count++] = digit;
		if (may_stop || may_round_up(&f) || count == MAX_DIGITS)
			break;
	}
	if (may_round_up(&f) && (!may_stop || compare(&f.rest, &f.rest, &f.scale) > 0))
		digits[count - 1]++;
	digits[count] = '\0';
	return exponent;
}

static void print_digits(struct seq_buf *out, const char *digits, int exponent)
{
	static const char zeros[] = "00000000000000000";
	int count = strlen(digits);

	if (exponent < -3 || exponent > MAX_DIGITS)
		seq_buf_printf(out, "%c%s%se%+03d", *digits, count > 1 ? "." : "", digits + 1,
			       exponent - 1);
	else if (exponent <= 0)
		seq_buf_printf(out, "0.%.*s%s", -exponent, zeros, digits);
	else if (exponent >= count)
		seq_buf_printf(out, "%s%.*s", digits, exponent - count, zeros);
	else
		seq_buf_printf(out, "%.*s.%s", exponent, digits, digits + exponent);
}

void kw_print_float(struct seq_buf *out, u64 bits, unsigned int size)
{
	const int fraction_bits = size == sizeof(u32) ? 23 : 52;
	const int all_ones = size == sizeof(u32) ? 0xff : 0x7ff;
	int biased = (bits >> fraction_bits) & all_ones, exponent;
	u64 fraction = bits & (BIT_ULL(fraction_bits) - 1);
	char digits[MAX_DIGITS + 1];

	if (biased == all_ones && fraction) {
		seq_buf_printf(out, "nan");
		return;
	}
	if (bits & BIT_ULL(8 * size - 1))
		seq_buf_printf(out, "-");
	if (biased == all_ones || (!biased && !fraction)) {
		seq_buf_printf(out, "%s", biased ? "inf" : "0");
		return;
	}
	exponent = shortest(fraction | (biased ? BIT_ULL(fraction_bits) : 0),
			    (biased ?: 1) - all_ones / 2 - fraction_bits, !fraction && biased > 1,
			    digits);
	print_digits(out, digits, exponent);
}

void kw_print_widened(struct seq_buf *out, u64 bits)
{
	enum { EXTRA_BITS = 52 - 23, EXTRA_BIAS = 1023 - 127 };
	int biased = (int)((bits >> 52) & 0x7ff) - EXTRA_BIAS;

	if (bits & (BIT_ULL(EXTRA_BITS) - 1) || biased <= 0 || biased >= 0xff)
		kw_print_float(out, bits, sizeof(u64));
	else
		kw_print_float(out, bits >> 63 << 31 | biased << 23 |
				    ((bits >> EXTRA_BITS) & GENMASK(22, 0)), sizeof(u32));
}
