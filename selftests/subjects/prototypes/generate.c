// SPDX-License-Identifier: GPL-2.0
/*
 * generate SEED COUNT: writes C with that many random functions. It is compiled
 * twice, once with -DCALLEE, so that no compiler sees both sides of a call.
 */
#include <stdint.h>
#include <stdlib.h>

#include "generate.h"

#define MAX_PARAMETERS 20
/* So that a call fits in one record. */
#define MAX_TOTAL_SIZE 900

enum style { PROTOTYPED, VARIADIC, OLD_STYLE };

struct function {
	unsigned int number, count;
	enum style style;
	struct kind result, parameters[MAX_PARAMETERS];
};

static uint64_t state;

/* Not the C library's, so that a seed means the same on every machine. */
unsigned int below(unsigned int limit)
{
	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (unsigned int)(state >> 33) % limit;
}

bool one_in(unsigned int chances)
{
	return !below(chances);
}

static bool has_all(struct kind kind, unsigned int traits)
{
	return (kind.traits & traits) == traits;
}

/* Many of the @favoured kind use its registers up. */
static struct kind pick_kind(unsigned int favoured, unsigned int unwanted)
{
	if (favoured & ~unwanted && !one_in(3))
		return pick_scalar(favoured, unwanted | WIDE_VECTOR);
	return one_in(3) ? pick_scalar(~0U, unwanted) : make_record();
}

static void invent(struct function *function)
{
	static const unsigned int favourites[] = { 0, 0, INTEGER, FLOATING, FLOATING, VECTOR };
	unsigned int favoured = favourites[below(COUNT_OF(favourites))], total = 0;
	unsigned int wanted = 1 + below(favoured ? MAX_PARAMETERS : 8);

	function->style = one_in(10) ? VARIADIC : one_in(10) ? OLD_STYLE : PROTOTYPED;
	function->result = pick_kind(0, 0);
	while (function->count < wanted && total < MAX_TOTAL_SIZE) {
		bool is_old = function->style == OLD_STYLE;
		struct kind kind = pick_kind(favoured, is_old ? VECTOR | HALF : 0);

		/*
		 * Callers without a prototype take a wide vector for a variadic argument, and
		 * on POWER, GCC 12 can crash over such a function's vectors and long floats.
		 */
		if (is_old && (kind.traits & VECTOR || has_all(kind, ALIGNED | FLOATING)))
			continue;
		function->parameters[function->count++] = kind;
		total += kind.size;
	}
}

/* @format gets the type's name and the position. */
static void write_list(const struct function *function, const char *format, const char *between)
{
	for (unsigned int i = 0; i < function->count; i++) {
		printf("%s", i ? between : "");
		printf(format, function->parameters[i].name, i);
	}
}

static void write_head(const struct function *function, bool is_definition)
{
	printf("%s f%u(", function->result.name, function->number);
	if (function->style != OLD_STYLE) {
		write_list(function, "%s p%u", ", ");
		printf(function->style == VARIADIC ? ", ...)" : ")");
	} else if (is_definition) {
		write_list(function, "%.0sp%u", ", ");
		printf(") ");
		write_list(function, "%s p%u;", " ");
	} else {
		printf(")");
	}
}

static void excuse(bool applies, const char *condition)
{
	if (applies)
		printf(" | IF_%s", condition);
}

static void write_value(struct kind kind, bool is_crowded, bool is_of_variadic)
{
	printf(" { &%s_shape, 0", kind.name);
	excuse(kind.traits & WIDE_VECTOR, "AVX_IS_UNKNOWN");
	excuse(has_all(kind, PACKED | ALIGNED), "PACKING_IS_UNKNOWN");
	excuse(has_all(kind, QUAD | PICKY) && !(kind.traits & INTEGER), "FORMATS_ARE_CONFUSED");
	excuse(kind.traits & NO_ELEMENTS, "EMPTY_ARRAYS_ARE_UNKNOWN");
	excuse(kind.traits & UNNAMED_FIELD || has_all(kind, PACKED | BIT_FIELD),
	       "BIT_FIELDS_ARE_UNKNOWN");
	excuse(kind.traits & VECTOR_UNION || (is_crowded && kind.traits & AGGREGATE) ||
	       (is_of_variadic && kind.traits & WIDE_VECTOR), "CLANG_STRAYS");
	printf(" },");
}

static void write_values(const struct function *function)
{
	unsigned int most_registers = 0;
	bool is_miscounted = false;

	printf("static const struct value values%u[] = {", function->number);
	write_value(function->result, false, false);
	for (unsigned int i = 0; i < function->count; i++) {
		struct kind kind = function->parameters[i];
		bool is_floating = kind.traits & (FLOATING | VECTOR);

		most_registers += is_floating ? 1 + (kind.size > 8 || kind.traits & AGGREGATE) : 0;
		is_miscounted |= (kind.traits & (QUAD | AGGREGATE)) == QUAD ||
				 kind.traits & UNNAMED_FIELD;
		write_value(kind, is_miscounted && is_floating && most_registers > 8,
			    function->style == VARIADIC);
	}
	printf(" {} };\n");
}

static void write_function(const struct function *function)
{
	printf("#ifdef CALLEE\n");
	write_head(function, true);
	printf(" { ");
	write_list(function, "USE(%.0sp%u)", " ");
	printf(" return *(%s *)result_to_give; }\n#else\n", function->result.name);
	write_head(function, false);
	printf(";\nstatic void call%u(void *result, void **a) { *(%s *)result = f%u(",
	       function->number, function->result.name, function->number);
	write_list(function, "*(%s *)a[%u]", ", ");
	printf("%s); }\n", function->style == VARIADIC ? ", 1.5, 2L" : "");
	write_values(function);
	printf("#endif\n");
}

int main(int argc, char **argv)
{
	unsigned int count;

	if (argc != 3) {
		fprintf(stderr, "usage: generate SEED COUNT\n");
		return 2;
	}
	state = strtoull(argv[1], NULL, 0);
	count = (unsigned int)strtoul(argv[2], NULL, 0);
	printf("#include \"prelude.inc\"\n");
	for (unsigned int i = 0; i < count; i++) {
		struct function function = { .number = i };

		invent(&function);
		write_function(&function);
	}
	printf("#ifndef CALLEE\nconst struct call calls[] = {\n");
	for (unsigned int i = 0; i < count; i++)
		printf("{ call%u, values%u },\n", i, i);
	printf("{} };\n#endif\n");
	return fflush(stdout) ? 1 : 0;
}
