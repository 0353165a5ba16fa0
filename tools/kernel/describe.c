// SPDX-License-Identifier: GPL-2.0
#include "kernel/describe.h"

#include <string.h>

#include "kernel/btf_entry.h"
#include "kernel/globals.h"
#include "kernel/match.h"

static struct lookup find_type(const struct scope *scope, enum type_kind kind, const char *name)
{
	const struct site *site = scope->context;
	struct lookup lookup = {};

	if (site->debug)
		lookup = debug_function_type(site->debug, kind, name);
	return lookup.type ? lookup : object_find_type(site->object, kind, name);
}

static bool find_global(const struct scope *scope, const char *name, struct variable *global)
{
	return find_global_variable(scope->context, name, global);
}

static bool find_enumerator(const struct scope *scope, const char *name, s64 *value)
{
	const struct site *site = scope->context;

	return object_find_enumerator(site->object, name, value);
}

struct scope kernel_scope(const struct site *site)
{
	struct scope scope = site_scope(site, site->object->kernel->arch);

	scope.find_type = find_type;
	scope.find_global = find_global;
	scope.find_enumerator = find_enumerator;
	return scope;
}

static void describe_by_btf(const struct site *site, struct lookup prototype, struct scope *scope)
{
	const struct object *object = site->object;

	site_describe_without_dwarf(site, prototype, scope);
	/* Doubting every struct would lose sockptr_t and its like. */
	scope_doubt_alignment(scope, true);
	/* BTF may have a system call's entry from the stub that stands in when it is left out. */
	if (scope->nr_parameters == 1 && !strcmp(scope->variables->name, "__unused") &&
	    strstr(site->name, "_sys_"))
		scope->variables->name = "regs";

	if (!scope->caveat && !object->btf && !object->debug)
		scope->caveat =
			pool_printf("%s has no BTF, and no DWARF was found: there are no types",
				    object_title(object));
	else if (!scope->caveat && !prototype.type)
		scope->caveat = pool_printf("the debug information of %s leaves out %s",
					    object_title(object), site->name);
	if (scope->caveat && !object->debug)
		scope->caveat_hint = object_debug_hint(object);
}

static bool describe_by_dwarf(struct site *site, struct scope *scope)
{
	site->debug = kernel_site_debug(site);
	return site_describe_by_dwarf(site, scope);
}

/* DWARF is slow to read, so it is opened only when asked for, or when BTF may not do. */
void describe_kernel_function(const struct site *site, struct scope *scope)
{
	struct site *own = memcpy(pool_new(struct site), site, sizeof(*site));
	const struct kernel *kernel = site->object->kernel;
	struct lookup prototype;

	*scope = kernel_scope(own);
	if ((kernel_prefers_dwarf(kernel) || site_convention_doubt(site) || site->has_namesakes ||
	     !symbol_is_external(site->kernel_symbol)) && describe_by_dwarf(own, scope))
		return;
	prototype = btf_prototype_of(object_btf(site->object), object_symbols(site->object),
				     site->kernel_symbol, site->name);
	if ((!prototype.type || prototype.ambiguous ||
	     arch_alignment_matters(scope->arch, prototype.type)) && describe_by_dwarf(own, scope))
		return;
	describe_by_btf(site, prototype, scope);
}
