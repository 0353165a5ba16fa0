// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "kernel/inlined.h"
#include "kernel/match.h"
#include "kernel/missing.h"
#include "kernel/modules.h"
#include "site/inlined.h"
#include "site/source.h"

static bool is_cold_part(const char *name)
{
	const char *suffix = strstr(name, ".cold");

	return suffix && (!suffix[5] || suffix[5] == '.');
}

/* A cold part is jumped to and never called, so only its own full name matches it. */
static bool name_matches(const struct target *target, const char *name)
{
	size_t length = strcspn(name, ".");
	char plain[MAX_SYMBOL_LENGTH];

	if (!target->is_pattern)
		return !strcmp(name, target->function) ||
		       (!strncmp(name, target->function, length) && !target->function[length] &&
			!is_cold_part(name));
	if (!fnmatch(target->function, name, 0))
		return !is_cold_part(name);
	if (!name[length] || length >= sizeof(plain) || is_cold_part(name))
		return false;
	*(char *)mempcpy(plain, name, length) = '\0';
	return !fnmatch(target->function, plain, 0);
}

/* The longest text that every match of @pattern holds. fnmatch() costs many times a search. */
static const char *longest_literal(const char *pattern)
{
	const char *best = "";

	/* What follows a bracket or a backslash is left to fnmatch(). */
	for (const char *at = pattern; *at && *at != '[' && *at != '\\'; at += strspn(at, "*?")) {
		size_t length = strcspn(at, "*?[\\");

		if (length > strlen(best))
			best = pool_strndup(at, length);
		at += length;
	}
	return best;
}

struct site kernel_site(struct kernel *kernel, const struct symbol *symbol, const char *name)
{
	return (struct site) {
		.name = name, .title = name, .symbol = symbol->name, .module = symbol->module,
		.address = symbol->address,
		.language = strncmp(symbol->name, "_R", 2) ? LANGUAGE_C : LANGUAGE_RUST,
		.is_clone = strchr(symbol->name, '.'),
		.may_be_private = kernel->built_by_clang && !symbol_is_external(symbol),
		.object = kernel_object(kernel, symbol->module), .kernel_symbol = symbol,
		.is_init = range_has(kernel->symbols.init_text, symbol->address),
	};
}

/* Every module has these two names, and only the functions' own have types. */
static const struct symbol *without_alias(const struct object *object, const struct symbol *symbol)
{
	const struct symbols *symbols = object_symbols(object);
	const struct symbol *other = symbol;

	if (!symbol->module || !symbol->address ||
	    !is_listed(symbol->name, "|init_module|cleanup_module|"))
		return symbol;
	while (other > symbols->all && other[-1].address == symbol->address)
		other--;
	other += other == symbol;
	return other < symbols->all + symbols->count && other->address == symbol->address ? other :
											    symbol;
}

static void collect(struct kernel *kernel, const struct target *target,
		    const struct search_scope *searched, struct sites *sites)
{
	const char *literal = target->is_pattern ? longest_literal(target->function) :
						   target->function;
	struct object *object = kernel_object(kernel, searched->module);
	const struct symbols *symbols = target->is_pattern ?
		object_symbols(object) : object_symbols_starting(object, literal);
	const struct symbol *last = NULL;

	for_each_symbol(symbol, symbols) {
		struct site site;

		if (target->is_pattern ? !strstr(symbol->name, literal) : *symbol->name != *literal)
			continue;
		if (!search_scope_has(searched, symbol) || !name_matches(target, symbol->name) ||
		    !symbol_is_function(symbol))
			continue;
		/* Several names for one function would report each call several times. */
		if (last && symbol->address && symbol->address == last->address)
			continue;
		last = without_alias(object, symbol);
		site = kernel_site(kernel, last, last->name);
		if (site.is_clone)
			site.name = pool_strndup(last->name, strcspn(last->name, "."));
		site.kind = target->offset ? SITE_INSIDE : SITE_ENTRY;
		site.offset = target->offset;
		sites_add(sites, site);
	}
}

static int compare_sites(const void *left, const void *right)
{
	const struct symbol *a = ((const struct site *)left)->kernel_symbol;
	const struct symbol *b = ((const struct site *)right)->kernel_symbol;

	return strcmp(a->module ?: "", b->module ?: "") ?: strcmp(a->name, b->name) ?:
	       (a > b) - (a < b);
}

/* A split function's other half is its own; any other clone may be of a namesake. */
static bool may_be_namesake(const struct site *site, const struct site *other)
{
	return !other->is_clone || site->is_clone || !strstr(other->symbol, ".part.");
}

/* BTF has one entry for a name, and does not say whose it is. */
static void mark_namesakes(struct sites *sites)
{
	struct site *all = sites->items;

	qsort(all, sites->count, sizeof(*all), compare_sites);
	for (size_t i = 1; i < sites->count; i++) {
		struct site *before = &all[i - 1];

		if (before->object != all[i].object || strcmp(before->name, all[i].name) != 0)
			continue;
		if (may_be_namesake(before, &all[i]))
			before->has_namesakes = all[i].has_namesakes = true;
	}
}

struct debug_function *kernel_site_debug(const struct site *site)
{
	struct debug_file *file = object_debug(site->object);

	return site->debug ?: file ? debug_file_function(file, site->symbol, site->address) : NULL;
}

/* A kprobe is given by its distance from a symbol, and must lie within that symbol. */
static bool drop_cold_lines(struct sites *sites, const struct target *target, struct error *error)
{
	const char *name = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < sites->count; i++) {
		if (sites->items[i].offset < debug_function_size(sites->items[i].debug))
			sites->items[kept++] = sites->items[i];
		else
			name = sites->items[i].name;
	}
	if (!kept)
		return fail_at(error, target->file_at,
			       "that line is in the cold part of %s, which cannot be probed", name);
	if (name)
		notice("a copy of that line is in the cold part of %s, and is not probed", name);
	sites->count = kept;
	return true;
}

static bool keep_source(struct sites *sites, const struct target *target, struct error *error)
{
	const struct object *without_debug = NULL;

	for (struct site *site = sites->items; site < sites->items + sites->count; site++) {
		site->debug = kernel_site_debug(site);
		if (!site->object->debug)
			without_debug = site->object;
	}
	if (without_debug && !sites_have_dwarf(sites))
		return fail_at(error, target->file_at,
			       "@FILE needs DWARF, and there is none for %s",
			       object_title(without_debug)) ||
		       hint(error, "%s", object_debug_hint(without_debug));
	return sites_keep_source(sites, target, error) &&
	       (!target->line || drop_cold_lines(sites, target, error));
}

/* An offset means something in one body of code only. */
static bool keep_one(struct sites *sites, const struct target *target, struct error *error)
{
	size_t kept = 0;

	for (size_t i = 0; !target->is_pattern && i < sites->count; i++)
		if (!strcmp(sites->items[i].symbol, target->function))
			sites->items[kept++] = sites->items[i];
	sites->count = kept ?: sites->count;
	return sites->count == 1 ||
	       fail_at(error, target->offset_at, "an offset needs one function, and %s names %zu",
		       target->function, sites->count) ||
	       hint(error, "choose one by MODULE:, by @FILE, or by a clone's full name; see "
			   "'kwitness list'");
}

static bool match(struct kernel *kernel, const struct target *target, struct search_scope searched,
		  struct sites *sites, struct error *error)
{
	if (target->line && target->offset_at)
		return fail_at(error, target->offset_at, "give a line or an offset, not both");
	collect(kernel, target, &searched, sites);
	if (target_means_copies(target, sites->count))
		return match_kernel_copies(kernel, target, &searched, sites, error);
	if (!sites->count)
		return fail_missing_function(kernel, target, &searched, error);
	mark_namesakes(sites);
	return (!target->file || keep_source(sites, target, error)) &&
	       (!target->offset || keep_one(sites, target, error));
}

/* A loaded module no longer has its init functions, but its file does, for the next load. */
static bool match_installed(struct kernel *kernel, const struct target *target, const char *module,
			    struct sites *sites)
{
	struct search_scope searched;
	struct error ignored = {};
	const char *path;

	if (sites->count || kernel_object(kernel, module)->file)
		return false;
	path = module_installed_path(module);
	return path && choose_module_file(kernel, path, &searched, &ignored) &&
	       match(kernel, target, searched, sites, &ignored);
}

static bool match_in_chosen_module(struct kernel *kernel, const struct target *target,
				   struct sites *sites, struct error *error)
{
	struct search_scope searched;

	if (!choose_module(kernel, target, &searched, error))
		return false;
	if (!match(kernel, target, searched, sites, error) &&
	    !(searched.module && match_installed(kernel, target, searched.module, sites)))
		return false;
	for (size_t i = 0; i < sites->count; i++)
		sites->items[i].follows_module = searched.module;
	return true;
}

bool match_in_all_objects(struct kernel *kernel, const struct probe_syntax *probe,
			  struct sites *sites, struct error *error)
{
	struct search_scope all = { .has_core = true, .has_modules = true };

	return match(kernel, &probe->target, all, sites, error);
}

bool match_in_core(struct kernel *kernel, const struct probe_syntax *probe,
		   struct sites *sites, struct error *error)
{
	struct search_scope core = { .has_core = true };

	return check_one_scope(&probe->target, error) &&
	       match(kernel, &probe->target, core, sites, error);
}

bool match_in_modules(struct kernel *kernel, const struct probe_syntax *probe,
		      struct sites *sites, struct error *error)
{
	const struct target *target = &probe->target;
	struct search_scope searched = { .has_modules = true };

	return target->nr_scopes == 1 ? match(kernel, target, searched, sites, error) :
					match_in_chosen_module(kernel, target, sites, error);
}

bool match_in_named_module(struct kernel *kernel, const struct probe_syntax *probe,
			   struct sites *sites, struct error *error)
{
	const struct target *target = &probe->target;

	return check_no_foreign_prefix(target, error) && check_one_scope(target, error) &&
	       match_in_chosen_module(kernel, target, sites, error);
}
