// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "kernel/btf_entry.h"
#include "kernel/describe.h"
#include "kernel/globals.h"

struct description {
	struct function function;
	struct debug_function *debug;	/* or NULL */
};

static struct lookup find_type(const struct scope *scope, enum type_kind kind, const char *name)
{
	const struct description *description = scope->context;
	struct lookup lookup = {};

	if (description->debug)
		lookup = debug_function_type(description->debug, kind, name);
	return lookup.type ? lookup : object_find_type(description->function.object, kind, name);
}

static bool find_global(const struct scope *scope, const char *name, struct variable *global)
{
	const struct description *description = scope->context;

	return find_global_variable(&description->function, description->debug, name, global);
}

static void declare_from_btf(struct scope *scope, struct type *prototype)
{
	scope_declare(scope, prototype);
	/* BTF may have a system call's entry from the stub that stands in when it is left out. */
	if (scope->nr_parameters == 1 && !strcmp(scope->variables->name, "__unused") &&
	    strstr(scope->function, "_sys_"))
		scope->variables->name = "regs";
}

static void from_dwarf(struct scope *scope, const struct description *description)
{
	const struct function *function = &description->function;
	struct debug_function *debug = description->debug;
	bool is_inside = function->offset || function->line;

	scope_declare(scope, debug_function_prototype(debug));
	if (!is_inside && !function->is_clone && !debug_function_is_private_call(debug)) {
		scope_follow_convention(scope, debug);
		return;
	}
	if (!function->is_clone && debug_function_keeps_result(debug))
		arch_place_call(scope->arch, &scope->result, NULL, 0);
	debug_function_locate(debug, scope->arch, function->offset, scope->variables);
	if (is_inside)
		scope_add_locals(scope, debug, function->offset);
}

/* Why the calling convention cannot be trusted here, or NULL. */
static const char *convention_doubt(const struct function *function)
{
	const char *name = function->symbol->name;

	if (function->offset || function->line)
		return pool_printf("only DWARF says where values are inside %s", name);
	if (function->is_clone)
		return pool_printf("%s is a clone, and only DWARF says where its values are", name);
	if (function->object->kernel->built_by_clang && !symbol_is_external(function->symbol))
		return pool_printf("%s is %s, and clang may have changed its parameters", name,
				   function->symbol->module ? "not exported" : "static");
	return NULL;
}

/* Padding that its members do not explain. */
static bool looks_overaligned(struct type *type)
{
	u64 end = 0;

	type = type_whole(type);
	if (!type_is_record(type) || type->size % 16)
		return false;
	for (size_t i = 0; i < type->nr_members; i++)
		end = max_u64(end,
			      type->members[i].bit_offset / 8 + type_size(type->members[i].type));
	return round_up(end, POINTER_SIZE) < type->size;
}

/* BTF leaves out __aligned(). Doubting every struct would lose sockptr_t and its like. */
static const char *doubt_alignment(struct scope *scope)
{
	for (size_t i = 0; i < scope->nr_parameters; i++) {
		if (!looks_overaligned(scope->variables[i].type))
			continue;
		for (size_t later = i; later < scope->nr_parameters; later++)
			variable_set_absent(&scope->variables[later], ABSENT_UNAVAILABLE);
		scope->by_convention = false;
		return pool_printf("%s takes an aligned struct, and only DWARF can place that",
				   scope->function);
	}
	return pool_printf("%s takes a struct by value: BTF cannot say, so it is taken not to be "
			   "__aligned(16)", scope->function);
}

static void from_btf(struct scope *scope, const struct function *function, struct lookup lookup,
		     const char *doubt)
{
	const struct object *object = function->object;
	bool is_shared = function->has_namesakes || lookup.ambiguous;

	if (lookup.type)
		declare_from_btf(scope, lookup.type);
	if (!lookup.type || is_shared)
		scope_forget_types(scope);
	if (!doubt)
		scope_follow_convention(scope, NULL);

	if (doubt)
		scope->caveat = doubt;
	else if (lookup.type && is_shared)
		scope->caveat = pool_printf("BTF may describe another function that is called %s",
					    function->name);
	else if (!object->btf && !object->debug)
		scope->caveat =
			pool_printf("%s has no BTF, and no DWARF was found: there are no types",
				    object_title(object));
	else if (!lookup.type)
		scope->caveat = pool_printf("the debug information of %s leaves out %s",
					    object_title(object), function->name);
	else if (arch_alignment_matters(scope->arch, lookup.type))
		scope->caveat = doubt_alignment(scope);
	if (scope->caveat && !object->debug)
		scope->caveat_hint = object_debug_hint(object);
}

static struct debug_function *typed_debug(const struct function *function)
{
	struct debug_function *debug = function_debug(function);

	return debug && debug_function_prototype(debug) ? debug : NULL;
}

void describe_surroundings(const struct function *function, const struct target *target,
			   struct scope *scope)
{
	struct description *description = pool_new(struct description);

	description->function = *function;
	*scope = (struct scope) {
		.function = function->is_clone ? function->symbol->name : function->name,
		.arch = function->object->kernel->arch,
		.has_return = !target->is_point,
		.result.name = "$retval",
		.find_type = find_type,
		.find_global = find_global,
		.context = description,
	};
}

void describe_function(const struct function *function, const struct target *target,
		       struct scope *scope)
{
	const char *doubt = convention_doubt(function);
	struct object *object = function->object;
	struct description *description;
	struct lookup lookup = {};

	describe_surroundings(function, target, scope);
	description = scope->context;
	/* DWARF is slow to read, so it is opened only when asked for, or when BTF may not do. */
	if (kernel_prefers_dwarf(object->kernel) || doubt || function->has_namesakes ||
	    !symbol_is_external(function->symbol))
		description->debug = typed_debug(function);
	if (!description->debug)
		lookup = btf_prototype_of(object_btf(object), &object->kernel->symbols,
					  function->symbol, function->name);
	if (!description->debug && (!lookup.type || lookup.ambiguous ||
				    arch_alignment_matters(scope->arch, lookup.type)))
		description->debug = typed_debug(function);

	if (description->debug)
		from_dwarf(scope, description);
	else
		from_btf(scope, function, lookup, doubt);
}
