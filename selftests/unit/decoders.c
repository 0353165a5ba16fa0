// SPDX-License-Identifier: GPL-2.0
/* The notations, the matching of patterns, and the table of what system calls take. */
#include <fcntl.h>
#include <fnmatch.h>

#include "decode/constants.h"
#include "decode/structures.h"
#include "decode/system_calls.h"
#include "kselftest_harness.h"
#include "made_up.h"
#include "output/notation.h"
#include "uapi/glob.h"

static const char *written(struct type *type, u64 number)
{
	return notation_of(type, (const u8 *)&number);
}

TEST(notations)
{
	struct type *open_flags = notation_type("O_", 8), *mode = notation_type("S_", 2);
	struct type *status = structure_type("status"), *set = structure_type("sigset");

	EXPECT_STREQ("O_RDONLY", written(open_flags, 1ULL << 40));
	EXPECT_STREQ("O_WRONLY|O_SYNC|0x40000000",
		     written(open_flags, O_WRONLY | O_SYNC | 1 << 30));
	EXPECT_STREQ("O_DSYNC|0x3", written(open_flags, O_ACCMODE | O_DSYNC));
	EXPECT_STREQ("PROT_NONE", written(notation_type("PROT_", 8), 0));
	EXPECT_STREQ("0", written(notation_type("MSG_", 4), 0));
	EXPECT_STREQ("-7", written(notation_type("SIG", 4), (u64)-7));
	EXPECT_STREQ("SIGRT_32", written(notation_type("SIG", 4), 64));
	EXPECT_STREQ("000", written(mode, 0));
	EXPECT_STREQ("04755", written(mode, 04755));
	EXPECT_STREQ("S_IFREG|S_ISUID|0755", written(mode, 0104755));
	EXPECT_STREQ("4660:1193046", written(notation_type("device", 8), 0x100123423456));
	EXPECT_STREQ("exit 255", written(status, 0xff00));
	EXPECT_STREQ("killed by SIGSEGV (core dumped)", written(status, 0x8b));
	EXPECT_STREQ("stopped by SIGSTOP", written(status, 0x137f));
	EXPECT_STREQ("continued", written(status, 0xffff));
	EXPECT_STREQ("SIGHUP|SIGTERM", written(set, 0x4001));
	EXPECT_STREQ("~(SIGKILL)", written(set, ~0x100ULL));
	EXPECT_STREQ("ENOENT", written(type_styled(4, STYLE_ERRNO), (u32)-2));
	EXPECT_STREQ("4000", written(type_styled(4, STYLE_ERRNO), 4000));
	EXPECT_STREQ("-9223372036854775808", written(type_styled(8, STYLE_ERRNO), 1ULL << 63));
	EXPECT_EQ(NULL, written(type_styled(2, STYLE_IP), 0));
}

/* Counts through all words over @letters. */
static const char *word_number(unsigned int number, const char *letters)
{
	char *word = pool_alloc(16), *at = word;

	for (; number; number = (number - 1) / strlen(letters))
		*at++ = letters[(number - 1) % strlen(letters)];
	return word;
}

static enum kwitness_match match(const char *pattern, const char *text, size_t length)
{
	return kwitness_glob(pattern, strchr(pattern, 0), text, text + length, text[length]);
}

/* Of a text that is cut, it may not know; but it may never be wrong. */
TEST(patterns_match_as_in_fnmatch)
{
	for (unsigned int i = 0; i < 1365; i++) {
		const char *pattern = word_number(i, "ab*?");

		for (unsigned int j = 0; j < 63; j++) {
			const char *text = word_number(j, "ab");
			bool is_match = !fnmatch(pattern, text, 0);

			ASSERT_EQ(is_match, match(pattern, text, strlen(text)));
			for (size_t length = 0; length < strlen(text); length++)
				ASSERT_NE(!is_match, match(pattern, text, length));
		}
	}
	EXPECT_EQ(KWITNESS_MATCH_YES, match("/etc/*", "/etc/passwd", 5));
	EXPECT_EQ(KWITNESS_MATCH_NO, match("/etc/*", "/usr/bin", 5));
	EXPECT_EQ(KWITNESS_MATCH_YES, match("\\*?\\", "*\xc3\xa9\\", 4));
	EXPECT_EQ(KWITNESS_MATCH_NO, match("\\*", "a", 1));
	EXPECT_EQ(KWITNESS_MATCH_NO, match("*x*", pool_printf("%04000d", 0), 4000));
	EXPECT_EQ(KWITNESS_MATCH_UNKNOWN,
		  match(pool_printf("*%0200d", 1), pool_printf("%04000d", 0), 4000));
}

TEST(a_name_has_one_value)
{
	const struct constant_set *const tables[] = { kernel_constants, library_constants }, *first;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct constant_set *set = tables[i]; set->name; set++)
			for (size_t j = 0; j < set->count; j++)
				EXPECT_EQ(set->items[j].value,
					  constant_named(set->items[j].name, &first)->value);
}

/* A misspelt word would only leave its value plain. */
TEST(every_word_of_the_table_decodes)
{
	struct compile_options options = { .limits = { 1024, 256, 4064 }, .string_size = 64 };
	struct scope *scope = describe(true);
	struct probe_syntax syntax;
	struct program program;
	struct layout layout;
	struct error error;

	ASSERT_TRUE(parse_probe("f p", &syntax, &error));
	for (const struct system_call *call = system_calls; call->names; call++) {
		for (char *rest = pool_strdup(call->meanings); rest;) {
			scope->meanings = strsep(&rest, " ");
			ASSERT_TRUE(compile_probe(&syntax, scope, &options, &program, &layout,
						  &error));
			EXPECT_EQ(!strchr("-=", *scope->meanings),
				  !!layout.values.items->nr_decodings)
				TH_LOG("%s in %s", scope->meanings, call->names);
		}
	}
}

TEST_HARNESS_MAIN
