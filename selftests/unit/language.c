// SPDX-License-Identifier: GPL-2.0
/* The probe language, at a made-up function. */
#include "base/pool.h"
#include "kselftest_harness.h"
#include "made_up.h"

static struct probe_syntax syntax;
static struct program program;
static struct layout layout;
static struct error error;

static bool compile(const char *text)
{
	const struct compile_options options = { .limits = { 1024, 256, 4064 },
						 .string_size = 512 };

	error = (struct error) {};
	return parse_probe(text, &syntax, &error) &&
	       compile_probe(&syntax, describe(!syntax.target.is_point), &options, &program,
			     &layout, &error);
}

TEST(targets)
{
	ASSERT_TRUE(compile("  module:ext4:f@fs/a.c+0x10/0x80\tn"));
	EXPECT_STREQ("ext4", syntax.target.scopes[1]);
	EXPECT_STREQ("f", syntax.target.function);
	EXPECT_STREQ("fs/a.c", syntax.target.file);
	EXPECT_EQ(16, syntax.target.offset);
	ASSERT_TRUE(compile("tcp_*%entry"));
	EXPECT_TRUE(syntax.target.is_pattern && syntax.target.is_point);
	ASSERT_TRUE(compile("\"a+b*\""));
	EXPECT_STREQ("a+b*", syntax.target.function);
	EXPECT_FALSE(syntax.target.is_pattern);
}

TEST(values_are_keyed_by_name_or_as_typed)
{
	ASSERT_TRUE(compile("f p->items[ n + 1 ]:x32, total=n buffer:bytes[n]"));
	ASSERT_EQ(3, layout.values.count);
	EXPECT_STREQ("p->items[ n + 1 ]", layout.values.items[0].name);
	EXPECT_STREQ("total", layout.values.items[1].name);
	EXPECT_STREQ("buffer", layout.values.items[2].name);
}

TEST(names_may_be_qualified)
{
	ASSERT_TRUE(parse_probe("f a::b::count:x32 (const a::item *)p", &syntax, &error));
	EXPECT_STREQ("a::b::count", syntax.values[0].expression->name);
	EXPECT_STREQ("x32", syntax.values[0].format);
	EXPECT_STREQ("a::item", syntax.values[1].expression->cast.name);
	EXPECT_FALSE(parse_probe("f a::", &syntax, &error));
}

TEST(parameters_inside_exit_are_taken_at_entry)
{
	ASSERT_TRUE(compile("f @exit(p->next)"));
	ASSERT_EQ(1, program.nr_entry_ops);
	EXPECT_EQ(KWITNESS_OP_REG, program.ops[0].code);
	EXPECT_EQ(KWITNESS_OP_LOAD, program.ops[1].code);
}

TEST(mistakes_have_a_caret_and_a_hint)
{
	/* The probe, the text at the caret, and part of the message. */
	static const char *const cases[][3] = {
		{ "f%return", "%return", "@exit(EXPR)" },
		{ "f(n)", "(n)", "no brackets" },
		{ "f,g", ",g", "one target" },
		{ "f+x", "x", "an offset" },
		{ "f (n", "(n", "never closed" },
		{ "f bufer", "bufer", "did you mean buffer?" },
		{ "f p->nxet", "nxet", "did you mean next?" },
		{ "f p.next", "next", "write ->next" },
		{ "f n if", "", "expected a value" },
		{ "f n if m > 1", "m > 1", "no parameter 'm'" },
		{ "f buffer:path", "path", "takes :string" },
		{ "f p:fd", "fd", "takes an integer" },
		{ "f n:strings", "strings", "takes a pointer" },
		{ "f n:ipv6", "ipv6", "16 bytes" },
		{ "f n:be64", "be64", "an integer of that size" },
		{ "f n:flags(PORT_)", "flags(PORT_)", "did you mean PROT_" },
		{ "f n:signal[2]", "2]", "takes no length" },
		{ "f $cgroup:u32", "u32", "$cgroup is a string" },
		{ "f $tdi", "$tdi", "did you mean $tid?" },
		{ "f p->items[3]", "3]", "3 elements" },
		{ "f &p->flag", "&p->flag", "no address" },
		{ "f *n", "*n", "not a pointer" },
		{ "f $arg0", "$arg0", "from $arg1" },
		{ "f $arg4", "$arg4", "takes 3 arguments" },
		{ "f $n", "$n", "write n" },
		{ "f %rdii", "%rdii", "did you mean" },
		{ "f n:u33", "u33", "did you mean u32" },
		{ "f n n:x32", "n:x32", "two values" },
		{ "f%entry $retval", "$retval", "leave out %entry" },
		{ "f+4 @exit(n)", "@exit(n)", "one point" },
		{ "f @entry($retval)", "$retval)", "not known at entry" },
		{ "f (struct t *)p", "t *)p", "no type 'struct t'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_FALSE(compile(cases[i][0]))
			TH_LOG("%s", cases[i][0]);
		EXPECT_STREQ(cases[i][1], error.at);
		EXPECT_NE(NULL,
			  strstr(pool_printf("%s %s", error.cause, error.hint ?: ""), cases[i][2]))
		TH_LOG("%s: %s; %s", cases[i][0], error.cause, error.hint ?: "");
	}
}

TEST(past_a_limit_comes_a_refusal)
{
	char stars[1000] = "";

	memset(stars, '*', sizeof(stars) - 1);
	EXPECT_FALSE(compile(pool_printf("f %s$arg1", stars)));
	EXPECT_NE(NULL, strstr(error.cause, "64 levels"));
	EXPECT_FALSE(compile("f buffer:bytes[5000]"));
	EXPECT_NE(NULL, strstr(error.cause, "record"));
}

TEST(damaged_probes_compile_or_are_refused)
{
	static const char sound[] = "m:f a=p->next->items[n%3]:x8 @exit(*(const char **)buffer) "
				    "(&p->items[1] - p->items) buffer:bytes[$retval] *p %di:symbol";
	static const char signs[] = "()[]*&-><.:=@$%\"+ ,0n\xff";

	ASSERT_TRUE(compile(sound));
	srandom(1);
	for (int round = 0; round < 5000; round++) {
		char *text = pool_strdup(sound);

		for (int i = 0; i <= round % 3; i++)
			text[random() % (sizeof(sound) - 1)] = signs[random() % sizeof(signs)];
		if (compile(text)) {
			ASSERT_LE(program.record_size, 4064);
		} else {
			ASSERT_TRUE(error.cause && error.at >= text &&
				    error.at <= text + strlen(text))
			TH_LOG("%s", text);
		}
	}
}

TEST_HARNESS_MAIN
