// SPDX-License-Identifier: GPL-2.0
/* What people type, and what is written back to them. */
#include "base/escape.h"
#include "base/nearest.h"
#include "base/quantity.h"
#include "kselftest_harness.h"
#include "output/errno_name.h"
#include "output/number.h"

/* What the statement writes to "out". */
#define WRITTEN(statement) ({					\
	char *written;						\
	size_t length;						\
	FILE *out = open_memstream(&written, &length);		\
								\
	statement;						\
	fclose(out);						\
	written;						\
})

#define ESCAPED(how, literal) WRITTEN(escape_##how(out, literal, sizeof(literal) - 1))

static u64 parsed(bool (*parse)(const char *, u64 *), const char *text)
{
	u64 value;

	return parse(text, &value) ? value : 0;
}

TEST(quantities_as_people_type_them)
{
	EXPECT_EQ(1500000000, parsed(parse_duration, "1.5"));
	EXPECT_EQ(10000000, parsed(parse_duration, "10 ms"));
	EXPECT_EQ(250000, parsed(parse_duration, "250\xc2\xb5s"));
	EXPECT_EQ(120 * NS_PER_SECOND, parsed(parse_duration, "2m"));
	EXPECT_EQ(64 << 20, parsed(parse_size, "64MiB"));
	EXPECT_EQ(1536, parsed(parse_size, "1.5k"));
	EXPECT_EQ(1000000, parsed(parse_count, "1,000,000"));
	EXPECT_EQ(10000, parsed(parse_count, "10k"));
}

TEST(quantities_that_are_not)
{
	EXPECT_EQ(0, parsed(parse_duration, "-1s"));
	EXPECT_EQ(0, parsed(parse_duration, "1,5s"));
	EXPECT_EQ(0, parsed(parse_duration, "5 parsecs"));
	EXPECT_EQ(0, parsed(parse_duration, "99999999999h"));
	EXPECT_EQ(0, parsed(parse_count, "1.5"));
	EXPECT_EQ(0, parsed(parse_count, "18446744073709551616"));
}

TEST(no_control_code_gets_through)
{
	EXPECT_STREQ("\\x1b[1m\\\"\\n\\x7f", ESCAPED(c, "\033[1m\"\n\x7f"));
	EXPECT_STREQ("\\xc2\\x9b\\xff\xc3\xa9", ESCAPED(c, "\xc2\x9b\xff\xc3\xa9"));
	EXPECT_STREQ("\"\\u0000\\u2028\\\\\"", ESCAPED(json, "\0\xe2\x80\xa8\\"));
	EXPECT_STREQ("\"caf\\u00e9\"", ESCAPED(json_key, "caf\xe9"));
	EXPECT_STREQ("{\"$bytes\":\"c0af\"}", ESCAPED(json, "\xc0\xaf"));
	EXPECT_STREQ("{\"$bytes\":\"eda080\"}", ESCAPED(json, "\xed\xa0\x80"));
}

/* Sixteen bytes are tested at once, and the rest one by one. */
TEST(a_byte_is_escaped_alike_wherever_it_stands)
{
	static const char plain[] = "0123456789 abcdefghijklmnopqrstuvwxyz!~";
	const int size = sizeof(plain) - 1;

	for (int byte = 0; byte < 256; byte++) {
		const char *alone = WRITTEN(escape_c(out, &(char) { byte }, 1));

		for (int at = 0; at < size; at++) {
			char text[sizeof(plain)];

			memcpy(text, plain, sizeof(plain));
			text[at] = (char)byte;
			ASSERT_STREQ(WRITTEN(fprintf(out, "%.*s%s%s", at, plain, alone,
						     plain + at + 1)),
				     WRITTEN(escape_c(out, text, size)));
		}
	}
}

TEST(a_cut_string_keeps_whole_characters)
{
	EXPECT_EQ(1, utf8_whole_length("a\xe2\x82", 3));
	EXPECT_EQ(4, utf8_whole_length("a\xe2\x82\xac", 4));
	EXPECT_EQ(2, utf8_whole_length("\xff\xe2", 2));
}

TEST(numbers_are_exact)
{
	EXPECT_STREQ("-9223372036854775808", WRITTEN(write_signed(out, INT64_MIN)));
	EXPECT_STREQ("0x0", WRITTEN(write_hex(out, 0)));
	EXPECT_STREQ("340282366920938463463374607431768211455",
		     WRITTEN(write_wide(out, ~0ULL, ~0ULL, false)));
	EXPECT_STREQ("0.1", WRITTEN(write_float(out, 0.1f, true)));
	EXPECT_STREQ("0.30000000000000004", WRITTEN(write_float(out, 0.1 + 0.2, false)));
	EXPECT_STREQ("-0.0", WRITTEN(write_float(out, -0.0, false)));
}

static void write_forms(FILE *out, u64 number)
{
	write_unsigned(out, number);
	write_signed(out, (s64)number);
	write_hex(out, number);
	write_fixed_point(out, number, number % 10, 1);
	write_fixed_point(out, number, number % 1000000, 6);
}

static void print_forms(FILE *out, u64 number)
{
	fprintf(out, "%ju%jd0x%jx%ju.%ju%ju.%06ju", number, (s64)number, number, number,
		number % 10, number, number % 1000000);
}

/* Every length in both bases, with every digit. The stream's buffer fills up on the way. */
static void for_many_numbers(FILE *out, void (*write)(FILE *out, u64 number))
{
	for (u64 base = 10; base <= 16; base += 6)
		for (u64 power = 1, step = 0; step < 20; step++, power *= base)
			for (u64 factor = 0; factor <= 256; factor++) {
				write(out, factor * power);
				write(out, factor * power - 1);
			}
}

TEST(numbers_are_as_printf_has_them)
{
	EXPECT_EQ(0, strcmp(WRITTEN(for_many_numbers(out, print_forms)),
			    WRITTEN(for_many_numbers(out, write_forms))));
}

/* The digits are split four and four, so this tries every value of each half. */
TEST(every_group_of_digits_is_right)
{
	for (u64 group = 0; group < 10000; group++) {
		ASSERT_STREQ(WRITTEN(print_forms(out, group)), WRITTEN(write_forms(out, group)));
		ASSERT_STREQ(WRITTEN(print_forms(out, group * 10000 + 9999 - group)),
			     WRITTEN(write_forms(out, group * 10000 + 9999 - group)));
	}
}

TEST(errors_have_names)
{
	EXPECT_STREQ("EISDIR", errno_name(-21));
	EXPECT_STREQ("ERESTARTSYS", errno_name(-512));
	EXPECT_STREQ("ENOTSUPP", errno_name(-524));
	EXPECT_STREQ("ENOGRACE", errno_name(-531));
	EXPECT_EQ(NULL, errno_name(21));
	EXPECT_EQ(NULL, errno_name(-532));
	EXPECT_EQ(NULL, errno_name(INT64_MIN));
}

TEST(the_nearest_name_comes_first)
{
	struct nearest nearest = { .wanted = "vfs_raed" };
	struct error error = {};

	nearest_offer(&nearest, "vfs_readv");
	nearest_offer(&nearest, "tcp_sendmsg");
	nearest_offer(&nearest, "vfs_read");
	EXPECT_TRUE(nearest_suggest(&nearest, &error));
	EXPECT_STREQ("did you mean vfs_read or vfs_readv?", error.hint);
}

TEST(a_macros_real_function_is_near)
{
	struct nearest nearest = { .wanted = "kmalloc" };

	nearest_offer(&nearest, "vmalloc");
	nearest_offer(&nearest, "__kmalloc_noprof");
	EXPECT_STREQ("__kmalloc_noprof", nearest.names[0]);
}

TEST_HARNESS_MAIN
