// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "kernel/missing.h"
#include "kernel/modules.h"
#include "site/inlined.h"

static bool explain_elsewhere(struct kernel *kernel, const struct target *target,
			      const char *place, struct error *error)
{
	const char *name = target->function;

	for_each_symbol(symbol, &kernel->symbols) {
		if (strcmp(symbol->name, name) != 0 || !symbol_is_function(symbol))
			continue;
		/* Another build of that module is loaded. */
		if (!strcmp(object_title(kernel_object(kernel, symbol->module)), place))
			continue;
		error_set(error, target->function_at, "%s is in %s, not in %s", name,
			  object_title(kernel_object(kernel, symbol->module)), place);
		error_add_hint(error, "write %s:%s", symbol->module ?: "kernel", name);
		return true;
	}
	for_each_symbol(symbol, &kernel->symbols) {
		if (strcmp(symbol->name, name) != 0 || !symbol_is_variable(symbol) ||
		    !symbol_is_external(symbol))
			continue;
		error_set(error, target->function_at, "%s is a variable, not a function", name);
		error_add_hint(error, "read it at a function, as in 'vfs_read %s:u64'", name);
		return true;
	}
	return false;
}

static bool has_inlined(struct object *object, const char *name)
{
	return object_debug(object) && debug_file_has_inlined(object->debug, name);
}

static bool is_inlined(struct kernel *kernel, const struct search_scope *searched, const char *name)
{
	if (searched->module)
		return has_inlined(kernel_object(kernel, searched->module), name);
	if (searched->has_modules && kernel_prefers_dwarf(kernel))
		for_each_symbol(symbol, &kernel->symbols)
			if (symbol->module && symbol_is_function(symbol))
				kernel_object(kernel, symbol->module);
	for (struct object *object = kernel->core.next; searched->has_modules && object;
	     object = object->next)
		if (has_inlined(object, name))
			return true;
	return searched->has_core && has_inlined(&kernel->core, name);
}

/* A module's functions mostly start with its name. */
static const char *likely_module(const char *name)
{
	char *prefix = pool_strndup(name, strcspn(name, "*?["));

	for (char *end = prefix + strlen(prefix); end; end = strrchr(prefix, '_')) {
		*end = '\0';
		if (*prefix && module_installed_path(prefix))
			return module_is_loaded(prefix) ? NULL : prefix;
	}
	return NULL;
}

static void suggest(struct kernel *kernel, const struct target *target,
		    const struct search_scope *searched, struct error *error)
{
	struct nearest nearest = { .wanted = target->function };

	for_each_symbol(symbol, object_symbols(kernel_object(kernel, searched->module))) {
		const char *name = symbol->name, *dot = strchr(name, '.');

		if (search_scope_has(searched, symbol) && symbol_is_function(symbol))
			nearest_offer(&nearest,
				      dot ? pool_strndup(name, (size_t)(dot - name)) : name);
	}
	nearest_suggest(&nearest, error);
}

bool fail_missing_function(struct kernel *kernel, const struct target *target,
			   const struct search_scope *searched, struct error *error)
{
	const char *name = target->function, *at = target->function_at;
	const struct object *object = kernel_object(kernel, searched->module);
	const char *place = searched->module || !searched->has_modules ? object_title(object) :
			    searched->has_core ? "the kernel or its loaded modules" :
					      "any loaded module";
	const char *module = searched->module ? NULL : module_exporting(name);

	if (!target->is_pattern && explain_elsewhere(kernel, target, place, error))
		return false;
	if (module && !module_is_loaded(module))
		return fail_at(error, at, "%s is in the module %s, which is not loaded", name,
			       module) ||
		       hint(error, "write %s:%s to wait for it, or load it first: modprobe %s",
			    module, name, module);
	if (!target->is_pattern && is_inlined(kernel, searched, name))
		return fail_only_inlined(target, error);

	error_set(error, at, "no function %s %s in %s",
		  target->is_pattern ? "matches" : "is called", name, place);
	if (!target->is_pattern)
		suggest(kernel, target, searched, error);
	module = searched->module ? NULL : likely_module(name);
	if (module)
		error_add_hint(error, "the module %s is not loaded: try modprobe %s, or %s:%s",
			       module, module, module, name);
	if (!target->is_pattern && !object->debug)
		error_add_hint(error,
			       "if the name is right, it is a macro or was inlined everywhere: "
			       "trace its caller, or %s", object_debug_hint(object));
	return false;
}
