// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "kernel/match.h"
#include "kernel/missing.h"
#include "kernel/syscalls.h"
#include "kernel/tracepoints.h"

static bool is_cold_part(const char *name)
{
	const char *suffix = strstr(name, ".cold");

	return suffix && (!suffix[5] || suffix[5] == '.');
}

/* A cold part is the inside of a function, so only its own full name takes it in. */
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

static void collect(struct kernel *kernel, const struct target *target,
		    const struct search_scope *searched, struct matches *matches)
{
	const char *literal = target->is_pattern ? longest_literal(target->function) :
						   target->function;
	const struct symbols *symbols = target->is_pattern ?
		&kernel->symbols : kernel_symbols_starting(kernel, literal);
	const struct symbol *last = NULL;

	for_each_symbol(symbol, symbols) {
		size_t length;

		if (target->is_pattern ? !strstr(symbol->name, literal) : *symbol->name != *literal)
			continue;
		if (!search_scope_has(searched, symbol) || !name_matches(target, symbol->name) ||
		    !symbol_is_function(symbol))
			continue;
		/* Several names for one function would report each call several times. */
		if (last && symbol->address && symbol->address == last->address)
			continue;
		last = symbol;
		length = strcspn(symbol->name, ".");
		*pool_append(matches->items, matches->count) = (struct function) {
			.object = kernel_object(kernel, symbol->module),
			.symbol = symbol,
			.name = symbol->name[length] ? pool_strndup(symbol->name, length) :
						       symbol->name,
			.offset = target->offset,
			.is_clone = symbol->name[length],
			.is_init = range_has(symbols->init_text, symbol->address),
		};
	}
}

static int compare_functions(const void *left, const void *right)
{
	const struct symbol *a = ((const struct function *)left)->symbol;
	const struct symbol *b = ((const struct function *)right)->symbol;

	return strcmp(a->module ?: "", b->module ?: "") ?: strcmp(a->name, b->name) ?:
	       (a > b) - (a < b);
}

/* A split function's other half is its own; any other clone may be of a namesake. */
static bool may_be_namesake(const struct function *function, const struct function *other)
{
	return !other->is_clone || function->is_clone || !strstr(other->symbol->name, ".part.");
}

/* BTF has one entry for a name, and does not say whose it is. */
static void mark_namesakes(struct matches *matches)
{
	struct function *all = matches->items;

	qsort(all, matches->count, sizeof(*all), compare_functions);
	for (size_t i = 1; i < matches->count; i++) {
		struct function *before = &all[i - 1];

		if (before->object != all[i].object || strcmp(before->name, all[i].name) != 0)
			continue;
		if (may_be_namesake(before, &all[i]))
			before->has_namesakes = all[i].has_namesakes = true;
	}
}

struct debug_function *function_debug(const struct function *function)
{
	struct debug_file *file = object_debug(function->object);

	if (function->line)
		return function->line;
	return file ? debug_file_function(file, function->symbol->name, function->symbol->address) :
		      NULL;
}

static bool keep_file(const struct target *target, struct matches *matches, struct error *error)
{
	enum { MAX_SHOWN = 8 };
	const struct object *without_debug = NULL;
	const char *others = "";
	size_t kept = 0, nr_others = 0;

	for (size_t i = 0; i < matches->count; i++) {
		const struct function *function = &matches->items[i];
		struct debug_function *debug = function_debug(function);
		const char *unit = debug ? debug_function_unit(debug) : NULL;

		if (!function->object->debug)
			without_debug = function->object;
		if (!debug)
			continue;
		/* A line may be of a header whose code was inlined here. */
		if (target->line || debug_function_is_in(debug, target->file))
			matches->items[kept++] = *function;
		else if (unit && !strstr(others, unit) && nr_others++ < MAX_SHOWN)
			others = pool_printf("%s %s", others, unit);
	}
	matches->count = kept;
	if (kept)
		return true;
	if (without_debug && !nr_others)
		return fail_at(error, target->file_at,
			       "@FILE needs DWARF, and there is none for %s",
			       object_title(without_debug)) ||
		       hint(error, "%s", object_debug_hint(without_debug));
	error_set(error, target->file_at, "%s has no function %s", target->file, target->function);
	return nr_others && hint(error, "there is one in:%s", others);
}

static bool add_places(const struct target *target, struct function function,
		       struct matches *places, struct error *error)
{
	size_t count, before = places->count;
	u64 *offsets;

	function.line = function_debug(&function);
	if (!debug_function_line(function.line, target->file, target->line, &offsets, &count,
				 error))
		return false;
	for (size_t i = 0; i < count; i++) {
		function.offset = offsets[i];
		if (offsets[i] < debug_function_size(function.line))
			*pool_append(places->items, places->count) = function;
	}
	if (places->count == before)
		return fail(error, "that line is in the cold part of %s, which cannot be probed",
			    function.name);
	if (places->count < before + count)
		notice("a copy of that line is in the cold part of %s, and is not probed",
		       function.name);
	return true;
}

/* Of several functions, those that have the line count. */
static bool keep_line(const struct target *target, struct matches *matches, struct error *error)
{
	struct matches places = {};
	bool is_explained = false;

	for (size_t i = 0; i < matches->count; i++) {
		struct error failure = { .source = error->source };

		if (add_places(target, matches->items[i], &places, &failure) || is_explained)
			continue;
		*error = failure;
		error->at = target->file_at;
		is_explained = debug_function_is_in(function_debug(&matches->items[i]),
						    target->file);
	}
	*matches = places;
	return places.count;
}

/* An offset means something in one body of code only. */
static bool keep_one(const struct target *target, struct matches *matches, struct error *error)
{
	size_t kept = 0;

	for (size_t i = 0; !target->is_pattern && i < matches->count; i++)
		if (!strcmp(matches->items[i].symbol->name, target->function))
			matches->items[kept++] = matches->items[i];
	matches->count = kept ?: matches->count;
	return matches->count == 1 ||
	       fail_at(error, target->offset_at, "an offset needs one function, and %s names %zu",
		       target->function, matches->count) ||
	       hint(error, "choose one by MODULE:, by @FILE, or by a clone's full name; see "
			   "'kwitness list'");
}

bool match_target(struct kernel *kernel, const struct probe_syntax *probe, struct matches *matches,
		  struct error *error)
{
	const struct target *target = &probe->target;
	struct search_scope searched;

	*matches = (struct matches) {};
	error->source = probe->text;
	if (target->nr_scopes && !strcmp(target->scopes[0], "tracepoint"))
		return match_tracepoints(kernel, probe, matches, error);
	if (target->nr_scopes && !strcmp(target->scopes[0], "syscall"))
		return match_syscalls(kernel, probe, matches, error);
	if (!search_scope_of_probe(kernel, probe, &searched, error))
		return false;
	if (target->line && target->offset_at)
		return fail_at(error, target->offset_at, "give a line or an offset, not both");
	collect(kernel, target, &searched, matches);
	if (!matches->count)
		return fail_missing_function(kernel, target, &searched, error);
	mark_namesakes(matches);
	return (!target->file || keep_file(target, matches, error)) &&
	       (!target->line || keep_line(target, matches, error)) &&
	       (!target->offset || keep_one(target, matches, error));
}
