/* SPDX-License-Identifier: GPL-2.0 */
/* A function to compile probes for: long f(struct s *p, int n, char *buffer). */
#ifndef KW_MADE_UP_H
#define KW_MADE_UP_H

#include "base/pool.h"
#include "language/compile.h"

static struct lookup find_no_type(const struct scope *scope, enum type_kind kind, const char *name)
{
	return (struct lookup) {};
}

static bool find_no_global(const struct scope *scope, const char *name, struct variable *global)
{
	return false;
}

static struct scope *describe(bool has_return)
{
	struct type *record = type_new(TYPE_STRUCT, "s", 24, NULL), *integer = type_builtin("int");
	const struct member members[] = {
		{ .name = "next", .type = type_pointer(record) },
		{ .name = "items", .type = type_array(integer, 3), .bit_offset = 64 },
		{ .name = "flag", .type = integer, .bit_offset = 160, .bit_size = 1 },
	};
	const struct member parameters[] = {
		{ .name = "p", .type = type_pointer(record) },
		{ .name = "n", .type = integer },
		{ .name = "buffer", .type = type_pointer(type_builtin("char")) },
	};
	struct scope *scope = pool_new(struct scope);

	*scope = (struct scope){
		.function = "f",
		.arch = &arch_x86_64,
		.has_return = has_return,
		.trust = TRUST_CONVENTION,
		.prototype = type_new(TYPE_FUNCTION, NULL, 0, type_builtin("long")),
		.result = { .name = "$retval", .type = type_builtin("long") },
		.find_type = find_no_type,
		.find_global = find_no_global,
	};
	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		*pool_append(record->members, record->nr_members) = members[i];
		*pool_append(scope->prototype->members,
			     scope->prototype->nr_members) = parameters[i];
		*pool_append(scope->variables, scope->nr_variables) = (struct variable) {
			.name = parameters[i].name, .type = parameters[i].type
		};
	}
	scope->nr_parameters = scope->nr_variables;
	arch_place_call(scope->arch, &scope->result, scope->variables, scope->nr_parameters);
	return scope;
}

#endif
