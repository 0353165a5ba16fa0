// SPDX-License-Identifier: GPL-2.0
#include "kernel/inlined.h"

#include <string.h>

#include "kernel/match.h"
#include "kernel/missing.h"
#include "site/inlined.h"

/* The function of that name in @object. If there are several, it is the one at @address. */
static const struct symbol *find_listed(struct object *object, const char *name, u64 address)
{
	const struct symbol *found = NULL;
	size_t count = 0;

	for_each_symbol(symbol, object_symbols_starting(object, name)) {
		if (*symbol->name != *name || strcmp(symbol->name, name) != 0 ||
		    strcmp(symbol->module ?: "", object->module ?: "") != 0 ||
		    !symbol_is_function(symbol))
			continue;
		if (address && symbol->address == address)
			return symbol;
		found = symbol;
		count++;
	}
	return count == 1 && (!address || !found->address) ? found : NULL;
}

static bool find_host(void *context, u64 address, struct site *site, struct error *error)
{
	struct object *object = context;
	const struct symbol *symbol;
	struct debug_symbol host;

	if (!debug_file_symbol_around(object->debug, address, &host))
		return fail(error, "it is in code that has no symbol");
	symbol = find_listed(object, host.name, host.loaded);
	if (!symbol)
		return !host.is_transient &&
		       fail(error, "it is in %s, whose address is not known", host.name);
	*site = kernel_site(object->kernel, symbol, symbol->name);
	site->debug = debug_file_function_named(object->debug, host.name, host.address, host.size);
	return !site->is_init;
}

static void add_object(struct copy_search *search, struct object *object)
{
	if (object_debug(object))
		copy_search_add(search, object->debug, find_host, object);
}

static void add_modules(struct copy_search *search, struct kernel *kernel)
{
	const char *last = "";

	for_each_symbol(symbol, &kernel->symbols) {
		if (!symbol->module || !strcmp(symbol->module, last) || !symbol_is_function(symbol))
			continue;
		last = symbol->module;
		kernel_object(kernel, last);
	}
	for (struct object *object = kernel->core.next; object; object = object->next)
		add_object(search, object);
}

/* A function of a header may be inlined anywhere, and only DWARF tells. */
static void tell_unsearched(struct kernel *kernel, const struct target *target,
			    const struct search_scope *searched)
{
	bool lacks_core = searched->has_core && !kernel->core.debug;
	size_t nr_modules = 0;

	for (struct object *object = kernel->core.next; object; object = object->next)
		nr_modules += searched->has_modules && !searched->module && !object->debug;
	if (lacks_core)
		notice("%s: any copies in the kernel itself are not seen: it has no DWARF",
		       target->function);
	if (nr_modules)
		notice("%s: any copies in the %zu module%s without DWARF are not seen",
		       target->function, nr_modules, plural(nr_modules));
}

bool match_kernel_copies(struct kernel *kernel, const struct target *target,
			 const struct search_scope *searched, struct sites *sites,
			 struct error *error)
{
	struct copy_search search = { .target = target, .refuses_cold_parts = true };
	struct object *home = sites->count ? sites->items->object :
					     kernel_object(kernel, searched->module);
	bool has_body = sites->count;

	*sites = (struct sites) {};
	if (searched->has_core || searched->module)
		add_object(&search, kernel_object(kernel, searched->module));
	if (searched->has_modules && !searched->module)
		add_modules(&search, kernel);
	if (copy_search_end(&search, sites, error)) {
		tell_unsearched(kernel, target, searched);
		return true;
	}
	if (search.problem.cause)
		return false;
	if (target->is_inlined && !object_debug(home))
		return fail_at(error, target->function_at,
			       "inlined copies need DWARF, and there is none for %s",
			       object_title(home)) ||
		       hint(error, "%s", object_debug_hint(home));
	return has_body ? fail_never_inlined(target, error) :
			  fail_missing_function(kernel, target, searched, error);
}
