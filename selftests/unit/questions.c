// SPDX-License-Identifier: GPL-2.0
/* What --if, --slower, --errors, --by and --of compile to, at a made-up function. */
#include "base/pool.h"
#include "commands/query_options.h"
#include "kselftest_harness.h"
#include "made_up.h"

static struct compile_options options = {
	.limits = { 1024, 256, 4064 }, .string_size = 512, .max_keys = 4
};
static struct program program;
static struct layout layout;
static struct error error;

static bool compile_in(const struct scope *scope)
{
	struct probe_syntax syntax;

	return parse_probe("f", &syntax, &error) &&
	       compile_probe(&syntax, scope, &options, &program, &layout, &error);
}

/* As stat, which adds no values. */
static struct query *new_query(void)
{
	error = (struct error) {};
	options.query = (struct query) { .is_aggregated = true };
	return &options.query;
}

static bool compile_if(const char *text)
{
	return take_condition(new_query(), text, &error) && compile_in(describe(true));
}

/* The operations that compare, require and tally; | is the return, # a key, and s signed. */
static const char *outline(void)
{
	static const char *const names[] = {
		[KWITNESS_OP_BOTH] = "&&", [KWITNESS_OP_EITHER] = "||",
		[KWITNESS_OP_EQ] = "==", [KWITNESS_OP_NE] = "!=", [KWITNESS_OP_LT] = "<",
		[KWITNESS_OP_LE] = "<=", [KWITNESS_OP_GT] = ">", [KWITNESS_OP_GE] = ">=",
		[KWITNESS_OP_LOAD] = "load", [KWITNESS_OP_STRING] = "string",
		[KWITNESS_OP_REQUIRE] = "require", [KWITNESS_OP_KEY] = "#",
		[KWITNESS_OP_TALLY] = "tally", [KWITNESS_OP_TALLY_DURATION] = NULL,
	};
	const char *all = "";

	for (u32 i = 0; i < program.nr_entry_ops + program.nr_return_ops; i++) {
		const struct kwitness_op *op = &program.ops[i];
		bool is_lenient = op->code == KWITNESS_OP_REQUIRE && op->flags;

		if (i == program.nr_entry_ops)
			all = pool_printf("%s |", all);
		if (names[op->code])
			all = pool_printf("%s %s%s", all, names[op->code], is_lenient ? "?" :
					  op->flags & KWITNESS_OP_F_SIGNED ? "s" : "");
	}
	return all + !!*all;
}

static bool was_told(const char *text)
{
	const char *told = pool_printf("%s %s", error.cause ?: "", error.hint ?: "");

	if (!strstr(told, text))
		printf("# expected '%s' in: %s\n", text, told);
	return strstr(told, text);
}

TEST(plain_stat_has_no_slots)
{
	new_query();
	ASSERT_TRUE(compile_in(describe(true)));
	EXPECT_EQ(0, program.nr_slots);
	ASSERT_EQ(1, program.nr_entry_ops + program.nr_return_ops);
	EXPECT_EQ(KWITNESS_OP_TALLY_DURATION, program.ops[0].code);
	EXPECT_EQ(MEASURE_DURATION, layout.measure.kind);
	ASSERT_TRUE(compile_in(describe(false)));
	EXPECT_EQ(MEASURE_NOTHING, layout.measure.kind);
}

TEST(signs_are_those_of_c_and_the_entry_decides_what_it_can)
{
	static const char *const cases[][2] = {
		{ "n < 0", "<s require" },
		{ "n < 1u", "< require" },
		{ "(u32)n < 1L", "<s require" },
		{ "n:u8 > -1", ">s require" },
		{ "p >= 1", ">= require" },
		{ "p != NULL and not n == 1", "!= == == && require" },
		{ "$retval < 0", "| <s require" },
		{ "n > 1 && $retval < 0", ">s require? | <s && require" },
		{ "n > 1 || $retval < 0", ">s | <s || require" },
		{ "!(n > 1 || $retval < 0)", ">s == require? | <s || == require" },
		{ "n == 1 && $retval || n == 2 && $duration",
		  "== == || require? | != && != && || require" },
		{ "p->items[0] == $retval", "load | == require" },
		{ "@exit(p->items[0]) == n", "| load == require" },
		{ "$comm == 'cat'", "== require" },
		/* The string may be readable only at the return. */
		{ "buffer == \"x\"", "!= string == && require? | == && require" },
		{ "buffer[0] == 'x'", "load == require" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_TRUE(compile_if(cases[i][0]))
			TH_LOG("%s: %s", cases[i][0], error.cause);
		EXPECT_STREQ(cases[i][1], outline());
	}
}

TEST(constants_as_people_type_them)
{
	static const struct {
		const char *text;
		u64 value;
	} cases[] = {
		{ "4k", 4096 }, { "1.5MiB", 3 << 19 }, { "10ms", 10000000 }, { "2 us", 2000 },
		{ "0x1b", 27 }, { "0644", 420 }, { "ENOENT", 2 }, { "ERESTARTSYS", 512 },
		{ "'\\n'", 10 }, { "true", 1 }, { "NULL", 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_TRUE(compile_if(pool_printf("$duration>=%s", cases[i].text)))
			TH_LOG("%s: %s", cases[i].text, error.cause);
		EXPECT_EQ(cases[i].value, program.ops[program.nr_entry_ops + 1].imm);
	}
}

TEST(mistakes_have_a_caret_and_a_hint)
{
	/* The condition, the text at the caret, and part of the message. */
	static const char *const cases[][3] = {
		{ "n = 1", "= 1", "==" },
		{ "n > ", "", "expected a value" },
		{ "n 1", "1", "an operator" },
		{ "1 < n < 9", "< 9", "1 < n && n < 9" },
		{ "n & 4 == 4", "& 4 == 4", "(flags & 4) == 4" },
		{ "n > 1.5", "1.5", "a float can be shown, but not compared" },
		{ "n > 1e3", "1e3", "floating-point" },
		{ "n > 1.5x", "1.5x", "not a number" },
		{ "n > 1m", "1m", "M, ms or min" },
		{ "m > 1", "m > 1", "no parameter 'm'" },
		{ "$duraton > 1", "$duraton > 1", "did you mean $duration" },
		{ "$comm == cat", "== cat", "in quotes" },
		{ "buffer == cat", "cat", "\"cat\"" },
		{ "buffer == buffer + 1", "== buffer + 1", "(void *)" },
		{ "buffer < \"a\"", "< \"a\"", "only ==, != and ~" },
		{ "buffer ~ a", "~ a", "a pattern goes in quotes" },
		{ "n:signal ~ \"SIG*\"", "n:signal ~ \"SIG*\"", "flags & O_CREAT" },
		{ "n:signal == \"SIGKIL\"", "\"SIGKIL\"", "'SIGKIL' is no name" },
		{ "n:ipv4 == \"10.0.0\"", "\"10.0.0\"", "no IPv4 address" },
		{ "n:path ~ \"/*\"", "path ~ \"/*\"", "a descriptor takes :fd" },
		{ "n:fd", "fd", "neither true nor false" },
		{ "n:fd == 3", "== 3", "in quotes" },
		{ "n:flags & 1", "& 1", ":flags(O_)" },
		{ "buffer == \"a", "\"a", "never closed" },
		{ "buffer == \"\\q\"", "\\q\"", "escape" },
		{ "buffer == \"a\\0b\"", "\"a\\0b\"", "NUL" },
		{ "n == \"1\"", "n == \"1\"", "'int' is not a string" },
		{ "\"a\"", "\"a\"", "only be compared" },
		{ "$comm == \"systemd-journald\"", "\"systemd-journald\"", "\"systemd-journal\"" },
		{ "*p == 1", "*p == 1", "not 'struct s'" },
		{ "n:f32 > 1", "f32 > 1", "such as u32" },
		{ "%di < 0", "< 0", "(int)$retval" },
		{ "-1 == %di", "== %di", "no known type" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_FALSE(compile_if(cases[i][0]))
			TH_LOG("%s", cases[i][0]);
		EXPECT_STREQ(cases[i][0], error.source);
		EXPECT_STREQ(cases[i][1], error.at);
		EXPECT_TRUE(was_told(cases[i][2]));
	}
}

static bool compile_errors(struct type *result)
{
	struct scope *scope = describe(true);

	scope->result.type = result;
	new_query()->only_errors = true;
	return compile_in(scope);
}

TEST(an_error_is_negative_or_an_err_ptr)
{
	ASSERT_TRUE(compile_errors(type_builtin("int")));
	EXPECT_STREQ("| <s require", outline());
	ASSERT_TRUE(compile_errors(type_pointer(type_void())));
	EXPECT_STREQ("| >= require", outline());
	EXPECT_EQ(-4095ULL, program.ops[program.nr_entry_ops + 1].imm);
	ASSERT_TRUE(compile_errors(type_builtin("size_t")));
	EXPECT_TRUE(layout.cannot_fail);
	EXPECT_STREQ("require", outline());
	EXPECT_FALSE(compile_errors(type_word()));
	EXPECT_TRUE(was_told("(int)$retval < 0"));
}

TEST(a_point_has_no_result_and_no_duration)
{
	new_query()->only_errors = true;
	EXPECT_FALSE(compile_in(describe(false)));
	EXPECT_TRUE(was_told("--errors needs the return"));
	new_query()->only_slow = true;
	EXPECT_FALSE(compile_in(describe(false)));
	EXPECT_TRUE(was_told("--slower needs the return"));
	ASSERT_TRUE(take_measured(new_query(), "$duration", &error));
	EXPECT_FALSE(compile_in(describe(false)));
	EXPECT_TRUE(was_told("$duration needs the return"));
}

TEST(a_missing_value_is_never_taken_for_zero)
{
	struct scope *scope = describe(true);

	variable_set_absent(&scope->variables[1], ABSENT_OPTIMIZED_OUT);
	ASSERT_TRUE(take_measured(new_query(), "n", &error));
	EXPECT_FALSE(compile_in(scope));
	EXPECT_TRUE(was_told("--of needs is optimized out in f"));
	ASSERT_TRUE(take_condition(new_query(), "n == 0", &error));
	EXPECT_FALSE(compile_in(scope));
	EXPECT_TRUE(was_told("--if needs is optimized out in f"));

	/* In one of several functions of a name, each call is lost instead. */
	options.is_lenient = true;
	ASSERT_TRUE(compile_in(scope));
	EXPECT_EQ(KWITNESS_OP_DIV, program.ops[1].code);
	EXPECT_EQ(0, program.ops[1].imm);
	EXPECT_STREQ("require", outline());
}

TEST(keys_and_what_is_measured)
{
	ASSERT_TRUE(take_keys(new_query(), "n / 2 , name=buffer:string $retval", &error));
	ASSERT_TRUE(take_measured(&options.query, "n", &error));
	ASSERT_TRUE(compile_in(describe(true)));
	EXPECT_STREQ("n / 2", layout.values.items[0].name);
	EXPECT_STREQ("name", layout.values.items[1].name);
	EXPECT_STREQ("string # # tallys | #", outline());

	ASSERT_TRUE(take_keys(new_query(), "p, n, buffer, $pid, $comm", &error));
	EXPECT_FALSE(compile_in(describe(true)));
	EXPECT_TRUE(was_told("the limit is 4"));
	ASSERT_TRUE(take_measured(new_query(), "buffer", &error));
	EXPECT_FALSE(compile_in(describe(true)));
	EXPECT_TRUE(was_told("--of takes an integer, not 'char *'"));
}

static bool compile_of(const char *text, struct type *result)
{
	struct scope *scope = describe(true);

	scope->result.type = result;
	return take_measured(new_query(), text, &error) && compile_in(scope);
}

TEST(a_result_of_unknown_type_is_measured_only_with_a_cast)
{
	EXPECT_FALSE(compile_of("$retval", type_word()));
	EXPECT_TRUE(was_told("(int)$retval"));
	ASSERT_TRUE(compile_of("(int)$retval", type_word()));
	EXPECT_STREQ("| tallys", outline());
	ASSERT_TRUE(compile_of("$retval:u64", type_word()));
	EXPECT_STREQ("| tally", outline());
	EXPECT_FALSE(compile_of("$retval * 2", type_new(TYPE_FLOAT, "double", 8, NULL)));
	EXPECT_TRUE(was_told("a float can be shown"));
}

TEST(damaged_conditions_compile_or_are_refused)
{
	static const char sound[] = "!(p->flag && n:u8 <= 4k) or buffer != \"a\\x41\" && "
				    "@exit($comm) == 'c' || $retval == -EIO";
	static const char signs[] = "()[]*&|-><!.:=@$%\"'\\ 0n\xff";

	ASSERT_TRUE(compile_if(sound));
	srandom(1);
	for (int round = 0; round < 3000; round++) {
		char *text = pool_strdup(sound);

		for (int i = 0; i <= round % 3; i++)
			text[random() % (sizeof(sound) - 1)] = signs[random() % sizeof(signs)];
		if (!compile_if(text))
			ASSERT_TRUE(error.cause && error.at >= text &&
				    error.at <= text + strlen(text))
				TH_LOG("%s", text);
	}
}

TEST_HARNESS_MAIN
