// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "user/standard_floats.h"

/*
 * The result, then the parameters. r is a double, or a float if the name has an f added;
 * d is always a double; i and l are int and long; s is a string; a capital is a pointer.
 */
static const struct family {
	const char *letters, *parameters, *names;
} families[] = {
	{ "rr", "x",
	  "|acos|acosh|asin|asinh|atan|atanh|cbrt|ceil|cos|cosh|erf|erfc|exp|exp2|exp10|expm1|fabs"
	  "|floor|j0|j1|lgamma|log|log10|log1p|log2|logb|nearbyint|rint|round|roundeven|sin|sinh"
	  "|sqrt|tan|tanh|tgamma|trunc|y0|y1|" },
	{ "rrr", "x y", "|copysign|fdim|fmax|fmin|fmod|hypot|nextafter|pow|remainder|" },
	{ "rrr", "y x", "|atan2|" },
	{ "rrrr", "x y z", "|fma|" },
	{ "rrrI", "x y quo", "|remquo|" },
	{ "rri", "x exp", "|ldexp|scalbn|" },
	{ "rrl", "x exp", "|scalbln|" },
	{ "rrI", "x exp", "|frexp|" },
	{ "rrR", "x iptr", "|modf|" },
	{ "rir", "n x", "|jn|yn|" },
	{ "vrRR", "x sin cos", "|sincos|" },
	{ "ir", "x", "|ilogb|" },
	{ "lr", "x", "|lrint|llrint|lround|llround|" },
	{ "rs", "tagp", "|nan|" },
	{ "ds", "nptr", "|atof|" },
	{ "dsS", "nptr endptr", "|strtod|" },
	{ "rsS", "nptr endptr", "|strto|" },
	{ "dll", "time1 time0", "|difftime|" },
	{ "d", "", "|drand48|" },
};

static struct type *type_of_letter(char letter, const char *real)
{
	switch (letter) {
	case 'r':
		return type_builtin(real);
	case 'd':
		return type_builtin("double");
	case 'i':
		return type_builtin("int");
	case 'l':
		return type_builtin("long");
	case 's':
		return type_pointer(type_new(TYPE_CONST, NULL, 0, type_builtin("char")));
	case 'S':
		return type_pointer(type_pointer(type_builtin("char")));
	case 'v':
		return type_builtin("void");
	default:
		return type_pointer(type_of_letter(letter == 'R' ? 'r' : 'i', real));
	}
}

static struct type *prototype_of(const struct family *family, const char *real)
{
	struct type *prototype = type_new(TYPE_FUNCTION, NULL, 0,
					  type_of_letter(family->letters[0], real));
	char *names = pool_strdup(family->parameters);

	for (const char *letter = family->letters + 1; *letter; letter++)
		*pool_append(prototype->members, prototype->nr_members) = (struct member) {
			.name = strsep(&names, " "), .type = type_of_letter(*letter, real)
		};
	return prototype;
}

static const struct family *family_of(const char *name, size_t length)
{
	const char *wanted = pool_printf("|%.*s|", (int)length, name);

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (strstr(families[i].names, wanted))
			return &families[i];
	return NULL;
}

struct type *standard_float_prototype(const char *name)
{
	size_t length = strlen(name);
	const struct family *family;

	family = family_of(name, length);
	if (family)
		return prototype_of(family, "double");
	family = length && name[length - 1] == 'f' ? family_of(name, length - 1) : NULL;
	return family ? prototype_of(family, "float") : NULL;
}
