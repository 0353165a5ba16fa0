// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/file.h"
#include "base/nearest.h"
#include "base/word_list.h"
#include "kernel/modules.h"
#include "kernel/search_scope.h"
#include "kernel/syscalls.h"
#include "kernel/tracefs.h"

bool search_scope_has(const struct search_scope *searched, const struct symbol *symbol)
{
	if (!symbol->module)
		return searched->has_core;
	return searched->has_modules &&
	       (!searched->module || !strcmp(searched->module, symbol->module));
}

static bool no_such_module(const struct kernel *kernel, const char *name, const char *at,
			   struct error *error)
{
	struct nearest nearest = { .wanted = name };
	const char *last = "";

	error_set(error, at, "the module %s is not loaded, and not installed", name);
	for_each_symbol(symbol, &kernel->symbols) {
		if (symbol->module && strcmp(symbol->module, last) != 0) {
			last = symbol->module;
			nearest_offer(&nearest, last);
		}
	}
	nearest_offer(&nearest, "kernel");
	if (!nearest_suggest(&nearest, error))
		error_add_hint(error, "to wait for it, give its file: ./%s.ko", name);
	return false;
}

bool choose_module_file(struct kernel *kernel, const char *path, struct search_scope *searched,
			struct error *error)
{
	const struct object *object = kernel_object_of_file(kernel, path, error);

	if (object)
		*searched = (struct search_scope) { .has_modules = true, .module = object->module };
	return object;
}

bool choose_module(struct kernel *kernel, const struct target *target,
		   struct search_scope *searched, struct error *error)
{
	const char *typed = target->scopes[target->nr_scopes - 1], *at = target->at;
	bool is_certain = target->nr_scopes > 1;
	char *name = module_normal_name(typed), *suffix = strstr(name, ".ko");
	const char *path = strchr(typed, '/') ? typed : NULL;
	bool is_loaded;

	if (suffix && !suffix[3])
		*suffix = '\0';
	is_loaded = !path && module_is_loaded(name);
	if (!is_loaded && !path)
		path = module_installed_path(name);
	if (path) {
		if (choose_module_file(kernel, path, searched, error))
			return true;
		error->at = at;
		return false;
	}
	if (!is_loaded && !module_is_built_in(name))
		return no_such_module(kernel, name, at, error) ||
		       (!is_certain &&
			hint(error, "nor is there such a program on PATH; for a file, write ./%s",
			     typed));
	if (!is_certain && find_program(typed))
		return fail_at(error, at, "%s is both a module and a program", typed) ||
		       hint(error, "write module:%s: or user:%s:", typed, typed);
	*searched = (struct search_scope) { !is_loaded, is_loaded, is_loaded ? name : NULL };
	return true;
}

bool check_one_scope(const struct target *target, struct error *error)
{
	return target->nr_scopes == 1 ||
	       fail_at(error, target->at, "expected FUNC, MODULE:FUNC or module:MODULE:FUNC");
}

bool check_no_foreign_prefix(const struct target *target, struct error *error)
{
	const char *scope = target->scopes[0], *at = target->at;

	if (is_listed(scope, "|t|tp|rawtracepoint|rt|") ||
	    (target->nr_scopes == 1 && is_tracepoint_event(scope, target->function) &&
	     !module_is_loaded(scope) && !module_is_built_in(scope)))
		return fail_at(error, at, "a tracepoint's scope is tracepoint:") ||
		       hint(error, "write tracepoint:%s", target->function);
	if (!strcmp(scope, "syscalls"))
		return fail_syscall_event(target, at, error);
	if (is_listed(scope, "|uprobe|uretprobe|u|ur|"))
		return fail_at(error, at, "a program's function needs no %s:", scope) ||
		       hint(error, "write FILE:%s", target->function);
	if (is_listed(scope, "|kprobe|kretprobe|kfunc|fentry|fexit|k|kr|p|r|"))
		return fail_at(error, at, "a kernel function needs no %s:", scope) ||
		       hint(error, "write %s for whole calls, or %s%%entry for the entry alone",
			    target->function, target->function);
	return true;
}
