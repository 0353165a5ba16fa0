// SPDX-License-Identifier: GPL-2.0
/* Writes types in C syntax, which grows outwards from the declared name. */
#include <inttypes.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/type.h"

static const char *join(const char *left, const char *right)
{
	return *right ? pool_printf("%s %s", left, right) : left;
}

static const char *parameter_list(const struct type *function)
{
	const char *list = "";

	for (size_t i = 0; i < function->nr_members; i++)
		list = pool_printf("%s%s%s", list, i ? ", " : "",
				   type_declaration(function->members[i].type,
						    function->members[i].name ?: ""));
	if (function->is_variadic)
		return pool_printf("%s%s...", list, *list ? ", " : "");
	return *list ? list : "void";
}

static const char *tagged(const char *keyword, const struct type *type, const char *name)
{
	if (type->name && (type->is_class || type->is_complex))
		return join(type->name, name);
	return join(join(keyword, type->name ?: "{...}"), name);
}

/* GCC has its own spellings of the basic types. */
static const char *usual_name(const char *name)
{
	static const char *const spellings[][2] = {
		{ "short int", "short" },
		{ "short unsigned int", "unsigned short" },
		{ "long int", "long" },
		{ "long unsigned int", "unsigned long" },
		{ "long long int", "long long" },
		{ "long long unsigned int", "unsigned long long" },
		{ "__int128 unsigned", "unsigned __int128" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		if (!strcmp(name, spellings[i][0]))
			return spellings[i][1];
	return name;
}

const char *type_declaration(struct type *type, const char *name)
{
	struct type *target = type->target;

	switch (type->kind) {
	case TYPE_POINTER:
	case TYPE_REFERENCE:
		name = pool_printf("%s%s", type->kind == TYPE_POINTER ? "*" : type->name, name);
		if ((target->kind == TYPE_ARRAY && !target->is_vector) ||
		    target->kind == TYPE_FUNCTION)
			name = pool_printf("(%s)", name);
		return type_declaration(target, name);
	case TYPE_CONST:
		if (target->kind == TYPE_POINTER)
			return type_declaration(target, join("const", name));
		return join("const", type_declaration(target, name));
	case TYPE_ARRAY:
		if (type->is_vector)
			return join(pool_printf("%s __attribute__((vector_size(%" PRIu64 ")))",
						type_declaration(target, ""), type_size(type)),
				    name);
		if (!type->length)
			return type_declaration(target, pool_printf("%s[]", name));
		return type_declaration(target, pool_printf("%s[%" PRIu64 "]", name, type->length));
	case TYPE_FUNCTION:
		return type_declaration(target, pool_printf("%s(%s)", name, parameter_list(type)));
	case TYPE_STRUCT:
		return tagged("struct", type, name);
	case TYPE_UNION:
		return tagged("union", type, name);
	case TYPE_ENUM:
		return tagged("enum", type, name);
	default:
		return join(usual_name(type->name ?: "?"), name);
	}
}
