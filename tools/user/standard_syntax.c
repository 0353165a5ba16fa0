// SPDX-License-Identifier: GPL-2.0
/* Reads the declarations of standard_table.c. */
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "user/standard_table.h"

/* These are the same on all the architectures that the module runs on. */
static const struct {
	const char *names, *base;
} typedefs[] = {
	{ "|clockid_t|key_t|wchar_t|", "int" },
	{ "|id_t|idtype_t|in_addr_t|mode_t|pthread_key_t|socklen_t|useconds_t|", "unsigned int" },
	{ "|clock_t|intmax_t|off_t|time_t|", "long" },
	{ "|dev_t|nfds_t|pthread_t|uintmax_t|", "unsigned long" },
	/* Whatever a va_list is, what is passed is its address. */
	{ "|iconv_t|locale_t|va_list|", "void *" },
};

/* Pointers to functions, whose own prototypes do not matter here. */
#define CALLBACKS "|comparison_fn_t|destructor_t|routine_t|sighandler_t|start_routine_t|"

static struct type *type_of(const char *text, size_t length);

static struct type *type_named(const char *name)
{
	if (!strncmp(name, "struct ", 7)) {
		struct type *type = type_new(TYPE_STRUCT, name + 7, 0, NULL);

		type->is_incomplete = true;
		return type;
	}
	if (is_listed(name, CALLBACKS))
		return type_new(TYPE_TYPEDEF, name, 0,
				type_pointer(type_new(TYPE_FUNCTION, NULL, 0, type_void())));
	for (size_t i = 0; i < ARRAY_SIZE(typedefs); i++)
		if (is_listed(name, typedefs[i].names))
			return type_new(TYPE_TYPEDEF, name, 0,
					type_of(typedefs[i].base, strlen(typedefs[i].base)));
	/* The rest, such as FILE, are only pointed to. */
	return type_builtin(name) ?:
	       type_new(TYPE_TYPEDEF, name, 0, type_named(pool_printf("struct %s", name)));
}

static struct type *type_of(const char *text, size_t length)
{
	const size_t keyword = strlen("const");

	while (text[length - 1] == ' ')
		length--;
	if (text[length - 1] == '*')
		return type_pointer(type_of(text, length - 1));
	if (length > keyword && !strncmp(text + length - keyword, "const", keyword))
		return type_new(TYPE_CONST, NULL, 0, type_of(text, length - keyword));
	if (!strncmp(text, "const ", keyword + 1))
		return type_new(TYPE_CONST, NULL, 0,
				type_of(text + keyword + 1, length - keyword - 1));
	return type_named(pool_strndup(text, length));
}

static const char *word_before(const char *end)
{
	while (end[-1] != ' ' && end[-1] != '*')
		end--;
	return end;
}

const char *declaration_names(const char *declaration)
{
	return word_before(strchr(declaration, '('));
}

static struct member parameter_of(const char *text, size_t length)
{
	bool is_array = text[length - 1] == ']';
	const char *end = text + length - (is_array ? 2 : 0), *name = word_before(end);

	/* Without its const, a pointer to char is not taken for a string. */
	return (struct member) {
		.name = pool_strndup(name, (size_t)(end - name)),
		.type = is_array ? type_pointer(type_builtin("char")) :
				   type_of(text, (size_t)(name - text)),
	};
}

struct type *declaration_prototype(const char *declaration)
{
	const char *names = declaration_names(declaration), *at = strchr(names, '(') + 1;
	struct type *prototype = type_new(TYPE_FUNCTION, NULL, 0,
					  type_of(declaration, (size_t)(names - declaration)));

	while (*at && strcmp(at, "void)") != 0) {
		size_t length = strcspn(at, ",)");

		if (*at == '.')
			prototype->is_variadic = true;
		else
			*pool_append(prototype->members, prototype->nr_members) =
				parameter_of(at, length);
		at += length + strspn(at + length, ",) ");
	}
	return prototype;
}
