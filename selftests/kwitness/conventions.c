// SPDX-License-Identifier: GPL-2.0
/* Random prototypes: the tracer must show what each program says that it passed and got back. */
#include <float.h>
#include <math.h>

#include "lib/test.h"

#define MARK "{\"$error\":\"unavailable\"}"
#define MAX_REPORTS 10

/* Two texts that are read side by side; see subjects/prototypes/main.c. */
struct comparison {
	const char *expected, *actual;
	unsigned int nr_calls, nr_values, nr_marked, nr_wrong;
};

static bool skip(const char **at, const char *wanted)
{
	if (strncmp(*at, wanted, strlen(wanted)) != 0)
		return false;
	*at += strlen(wanted);
	return true;
}

/* The C library cannot read these. One reads back if it is nearer than its neighbours. */
static bool is_half(const char *digits, unsigned int bits)
{
	int exponent = (int)(bits >> 10 & 31), significand = (int)(bits & 1023);
	double place = ldexp(1, (exponent ?: 1) - 25), shown = strtod(digits, NULL), error;

	if (exponent == 31)
		return !strcmp(digits, significand ? "nan" : bits >> 15 ? "-inf" : "inf");
	error = fabs(shown) - (significand + (exponent ? 1024 : 0)) * place;
	return !signbit(shown) == !(bits >> 15) && fabs(error) < place / 2;
}

#define READS_BACK(type, read, digits, bits) ({					\
	type shown = read(digits, NULL), passed;				\
										\
	memcpy(&passed, bits, sizeof(passed));					\
	isnan(passed) ? !strcmp(digits, "nan") :				\
			shown == passed && !signbit(shown) == !signbit(passed);	\
})

static bool is_float(const char *digits, long precision, const uint64_t *bits)
{
	if (precision == 11)
		return is_half(digits, bits[0] & 0xffff);
	if (precision == FLT_MANT_DIG)
		return READS_BACK(float, strtof, digits, bits);
	if (precision == DBL_MANT_DIG)
		return READS_BACK(double, strtod, digits, bits);
	if (precision == LDBL_MANT_DIG)
		return READS_BACK(long double, strtold, digits, bits);
#if __HAVE_FLOAT128
	return READS_BACK(_Float128, strtof128, digits, bits);
#else
	give_up("this compiler has no type for a float of %ld bits", precision);
#endif
}

static bool match_float(struct comparison *c)
{
	bool is_word = skip(&c->actual, "\"");
	size_t length = strspn(c->actual, is_word ? "-afin" : "+-.0123456789e");
	char *end, *digits = strndupa(c->actual, length);
	long precision = strtol(c->expected, &end, 10);
	uint64_t bits[2];

	bits[0] = strtoull(end, &end, 16);
	bits[1] = strtoull(end, &end, 16);
	if (!length || !is_float(digits, precision, bits))
		return false;
	c->expected = end + 1;
	c->actual += length + is_word;
	return true;
}

static bool match_line(struct comparison *c)
{
	while (*c->expected != '\n') {
		if (skip(&c->expected, "(")) {
			c->nr_values++;
			if (skip(&c->expected, "?") && skip(&c->actual, MARK)) {
				c->expected = strchr(c->expected, ')');
				c->nr_marked++;
			}
		} else if (skip(&c->expected, "<")) {
			if (!match_float(c))
				return false;
		} else if (!skip(&c->expected, ")")) {
			if (*c->expected != *c->actual)
				return false;
			c->expected++;
			c->actual++;
		}
	}
	return *c->actual == ',' || *c->actual == '}';
}

static void compare_call(struct comparison *c, const char *expected, const char *line)
{
	const char *name = NULL;

	c->expected = expected;
	c->actual = strstr(line, "\"values\":");
	if (match_line(c))
		return;
	if (++c->nr_wrong > MAX_REPORTS)
		return;
	for (const char *at = expected; at && at < c->expected; at = strchr(at + 1, '('))
		name = at;
	fprintf(stderr, "# f%u, after %.6s expected %.70s\n#   but got %.70s\n", c->nr_calls,
		name > expected ? name - 6 : "", c->expected, c->actual);
}

/* By text, since a JSON library keeps no more than 64 bits of a number. Moves @line on. */
static bool is_traced_rightly(const char *build, const char **line)
{
	struct comparison c = {};

	for (const char *expected = slurp(build); *expected; c.nr_calls++) {
		*line = strstr(*line + 1, "{\"type\":\"call\"");
		if (!*line)
			give_up("f%u of %s has no record", c.nr_calls, build);
		compare_call(&c, expected, *line);
		expected = strchr(expected, '\n') + 1;
	}
	fprintf(stderr, "# %s: %u calls, %u wrong; %u values, %u marked where that is allowed\n",
		build, c.nr_calls, c.nr_wrong, c.nr_values, c.nr_marked);
	return c.nr_calls && !c.nr_wrong;
}

#define BUILDS "gcc-O0 gcc-O2 clang-O0 clang-O2"
#define ALL_OF(build) text("%s:f[0-9]*", test_file("prototypes-" build))

TEST(random_prototypes)
{
	const char *script = "for b in " BUILDS "; do \"$0-$b\" >$b || exit; done", *line;
	struct trace trace;

#ifdef __x86_64__
	SKIP_UNLESS(__builtin_cpu_supports("avx"), "this processor has no AVX");
#endif
	trace = TRACE(ALL_OF("gcc-O0"), ALL_OF("gcc-O2"), ALL_OF("clang-O0"), ALL_OF("clang-O2"),
		      "--", "sh", "-c", script, test_file("prototypes"));
	line = trace.run->out;
	for (char *builds = text(BUILDS); builds;) {
		const char *build = strsep(&builds, " ");

		EXPECT_TRUE(is_traced_rightly(build, &line))
			TH_LOG("the tool said: %s", trace.run->err);
	}
	EXPECT_EQ(NULL, strstr(line + 1, "{\"type\":\"call\""));
}

TEST(a_prototype_that_hides_the_convention)
{
	struct trace trace =
		TRACE(IN("misdeclared-O2", "[fo][ol][rd]*"), SUBJECT("misdeclared-O2"));
	struct trace plain =
		TRACE(IN("misdeclared-O0", "[fo][ol][rd]*"), SUBJECT("misdeclared-O0"));

	EXPECT_JSON(only_call(trace, "old_style"), "{'values':{'x':1.5,'n':2},'retval':3}");
	EXPECT_JSON(only_call(plain, "old_style"), "{'values':{'x':1.5,'n':2},'retval':3}");
#ifdef __x86_64__
	EXPECT_JSON(only_call(trace, "foreign"), "{'values':{'a':3,'b':4},'retval':34}");
	EXPECT_JSON(only_call(plain, "foreign"), "{'values':{'a':%s,'b':%s}}", MARK, MARK);
#endif
}

TEST_HARNESS_MAIN
