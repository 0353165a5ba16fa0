// SPDX-License-Identifier: GPL-2.0
/* Floating-point numbers of every format, and registers wider than a word. */
#include <float.h>
#include <math.h>

#include "base/base.h"
#include "kselftest_harness.h"
#include "output/float.h"
#include "output/number.h"

static char text[1024];

static const char *shown(enum float_format format, u64 size, u64 high, u64 low)
{
	struct type type = { .kind = TYPE_FLOAT, .format = format, .size = size };
	FILE *out = fmemopen(text, sizeof(text), "w");
	const u64 words[] = { low, high };
	const char *name = write_float_bytes(out, &type, (const u8 *)words);

	fclose(out);
	return name ?: text;
}

static u64 bits_of(double number)
{
	u64 bits;

	memcpy(&bits, &number, sizeof(bits));
	return bits;
}

static const char *pair(double high, double low)
{
	return shown(FLOAT_IBM, 16, bits_of(low), bits_of(high));
}

static u64 random_word(void)
{
	return (u64)random() << 42 ^ (u64)random() << 21 ^ (u64)random();
}

TEST(halves)
{
	EXPECT_STREQ("0.1", shown(FLOAT_IEEE, 2, 0, 0x2e66));
	EXPECT_STREQ("65500", shown(FLOAT_IEEE, 2, 0, 0x7bff));
	EXPECT_STREQ("-6e-08", shown(FLOAT_IEEE, 2, 0, 0x8001));
	EXPECT_STREQ("-inf", shown(FLOAT_IEEE, 2, 0, 0xfc00));
	EXPECT_STREQ("nan", shown(FLOAT_IEEE, 2, 0, 0x7c01));
	EXPECT_STREQ("3.14", shown(FLOAT_BRAIN, 2, 0, 0x4049));
}

TEST(x87)
{
	EXPECT_STREQ("0.1", shown(FLOAT_X87, 16, 0xdead3ffb, 0xcccccccccccccccd));
	EXPECT_STREQ("-0.0", shown(FLOAT_X87, 10, 0x8000, 0));
	EXPECT_STREQ("1.189731495357231765e+4932", shown(FLOAT_X87, 16, 0x7ffe, ~0ULL));
	EXPECT_STREQ("4e-4951", shown(FLOAT_X87, 16, 0, 1));
	EXPECT_STREQ("inf", shown(FLOAT_X87, 16, 0x7fff, 1ULL << 63));
	EXPECT_STREQ("nan", shown(FLOAT_X87, 16, 0x7fff, 0));
	EXPECT_STREQ("nan", shown(FLOAT_X87, 16, 0x3fff, 1));
}

TEST(binary128)
{
	EXPECT_STREQ("0.1", shown(FLOAT_IEEE, 16, 0x3ffb999999999999, 0x999999999999999a));
	EXPECT_STREQ("1.0000000000000000000000000000000002",
		     shown(FLOAT_IEEE, 16, 0x3fff000000000000, 1));
	EXPECT_STREQ("1.189731495357231765085759326628007e+4932",
		     shown(FLOAT_IEEE, 16, 0x7ffeffffffffffff, ~0ULL));
	EXPECT_STREQ("6e-4966", shown(FLOAT_IEEE, 16, 0, 1));
}

TEST(double_doubles)
{
	EXPECT_STREQ("0.1", pair(0.1, -0x1.999999999999ap-58));
	EXPECT_STREQ("-2.5", pair(-2.5, 0));
	EXPECT_STREQ("0.99999999999999999999999999999999", pair(1, -0x1p-106));
	EXPECT_STREQ("1.0000000000000000000000000000000000000007346839692639297",
		     pair(1, 0x1p-130));
	EXPECT_STREQ("5e-324", pair(DBL_TRUE_MIN, 0));
	EXPECT_LT(630, strlen(pair(DBL_MAX, DBL_TRUE_MIN)));
	EXPECT_STREQ("-inf", pair(-INFINITY, 0));
	EXPECT_STREQ("nan", pair(1, -1));
}

TEST(the_c_library_reads_back_its_long_double)
{
	enum float_format format = LDBL_MANT_DIG == 64 ? FLOAT_X87 : FLOAT_IEEE;

	if (LDBL_MANT_DIG != 64 && LDBL_MANT_DIG != 113)
		SKIP(return, "random bits are no long double here");
	srandom(1);
	for (int i = 0; i < 2000; i++) {
		long double number;
		u64 words[] = { i % 4 ? random_word() | 1ULL << 63 : 1ULL << 63, random_word() };

		memcpy(&number, words, sizeof(number));
		if (!isnan(number)) {
			ASSERT_TRUE(strtold(shown(format, 16, words[1], words[0]), NULL) == number)
				TH_LOG("%La is not %s", number, text);
		}
	}
}

TEST(a_widened_float_keeps_its_bits)
{
	EXPECT_EQ(0x3dcccccd, float_narrowed(bits_of(0.1)));
	EXPECT_EQ(0x80000001, float_narrowed(bits_of(-0x1p-149)));
	EXPECT_EQ(0x7f800000, float_narrowed(bits_of(INFINITY)));
	EXPECT_EQ(0xff800001, float_narrowed(0xfff0000020000000));
}

TEST(a_wide_register_is_one_number)
{
	const u8 bytes[32] = { [0] = 0xef, [8] = 0x01, [17] = 0x0a };
	FILE *out = fmemopen(text, sizeof(text), "w");

	write_wide_hex(out, bytes, sizeof(bytes));
	write_wide_hex(out, bytes + 18, 10);
	fclose(out);
	EXPECT_STREQ("0xa00000000000000000100000000000000ef0x0", text);
}

TEST_HARNESS_MAIN
