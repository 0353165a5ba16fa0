// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "kernel/describe.h"
#include "kernel/modules.h"
#include "kernel/syscalls.h"
#include "kernel/tracefs.h"
#include "kernel/tracepoints.h"

/* Each tracepoint has a function of this prefix. It takes a pointer, and then the arguments. */
#define ITERATOR "__traceiter_"

static const char *tracepoint_of(const struct symbol *symbol)
{
	return !strncmp(symbol->name, ITERATOR, strlen(ITERATOR)) && !strchr(symbol->name, '.') &&
	       symbol_is_function(symbol) ? symbol->name + strlen(ITERATOR) : NULL;
}

static bool is_in_group(const struct site *tracepoint, const char *pattern)
{
	return !fnmatch(pattern, tracepoint->group ?: "", 0) ||
	       !fnmatch(module_normal_name(pattern), tracepoint->module ?: "kernel", 0);
}

static int compare_tracepoints(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return strcmp(a->group ?: "~", b->group ?: "~") ?: strcmp(a->name, b->name);
}

static bool fail_missing(const struct object *object, const struct target *target,
			 struct error *error)
{
	const char *group = target->scopes[1], *name = target->function;
	struct nearest nearest = { .wanted = name };

	if ((group && !strcmp(group, "syscalls")) || !strncmp(name, "sys_enter_", 10) ||
	    !strncmp(name, "sys_exit_", 9))
		return fail_syscall_event(target, target->function_at, error);
	error_set(error, target->function_at, "no tracepoint %s %s%s%s",
		  target->is_pattern ? "matches" : "is called", name, group ? " in " : "",
		  group ?: "");
	if (group && !object->file && !tracefs_is_readable())
		return hint(error, "groups are read from tracefs, which needs root; leave out %s:",
			    group);
	if (group && tracefs_group_of(name))
		return hint(error, "it is in the group %s", tracefs_group_of(name));
	for_each_symbol(symbol, object_symbols(object))
		if (tracepoint_of(symbol) && !target->is_pattern)
			nearest_offer(&nearest, tracepoint_of(symbol));
	nearest_suggest(&nearest, error);
	return hint(error, "kwitness list 'tracepoint:*' shows them; a module that is not loaded "
			   "needs tracepoint:MODULE:NAME");
}

static void collect(struct object *object, const struct target *target, struct sites *sites)
{
	const char *group = target->nr_scopes > 1 ? target->scopes[1] : NULL;

	for_each_symbol(symbol, object_symbols_starting(object, ITERATOR)) {
		const char *name = tracepoint_of(symbol);
		struct site site;

		if (!name || !target_names(target, name))
			continue;
		site = kernel_site(object->kernel, symbol, name);
		site.kind = SITE_TRACEPOINT;
		site.is_point = true;
		site.group = tracefs_group_of(name);
		site.follows_module = group && site.module;
		if (!group || object->file || is_in_group(&site, group))
			sites_add(sites, site);
	}
}

/* The file of the module that the target's group names, unless that is loaded; or NULL. */
static const char *file_of_group(const struct target *target)
{
	const char *group = target->nr_scopes > 1 ? target->scopes[1] : NULL;

	if (!group || strchr(group, '/'))
		return group;
	group = module_normal_name(group);
	return module_is_loaded(group) ? NULL : module_installed_path(group);
}

bool match_tracepoints(struct kernel *kernel, const struct probe_syntax *probe,
		       struct sites *sites, struct error *error)
{
	const struct target *target = &probe->target;
	struct object *object = NULL;
	const char *path;

	if (target->file || target->offset_at)
		return fail_at(error, target->file_at ?: target->offset_at,
			       "a tracepoint takes no file, line or offset");
	collect(&kernel->core, target, sites);
	path = sites->count ? NULL : file_of_group(target);
	if (path) {
		object = kernel_object_of_file(kernel, path, error);
		if (!object)
			return false;
		collect(object, target, sites);
	}
	if (!sites->count)
		return fail_missing(object ?: &kernel->core, target, error);
	qsort(sites->items, sites->count, sizeof(*sites->items), compare_tracepoints);
	return true;
}

static void place_argument(const struct scope *scope, size_t index, struct variable *argument)
{
	struct variable *all = pool_alloc((index + 2) * sizeof(*all));
	struct variable result = { .type = type_void() };

	for (size_t i = 0; i < index + 2; i++)
		all[i].type = type_word();
	arch_place_call(scope->arch, &result, all, index + 2);
	argument->location = all[index + 1].location;
}

void describe_tracepoint(const struct site *tracepoint, struct scope *scope)
{
	struct site iterator = *tracepoint;

	iterator.name = iterator.title = iterator.symbol;
	describe_kernel_function(&iterator, scope);
	scope_make_tracepoint(scope, tracepoint->name, place_argument);
}
