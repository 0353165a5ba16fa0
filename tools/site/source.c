// SPDX-License-Identifier: GPL-2.0
#include "site/source.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FILES_SHOWN 8

bool sites_have_dwarf(const struct sites *sites)
{
	for (size_t i = 0; i < sites->count; i++)
		if (sites->items[i].debug)
			return true;
	return false;
}

/* With @copy, only the places that belong to that inlined copy. */
static bool add_lines(struct sites *sites, const struct target *target, struct site site,
		      const struct inlined_copy *copy, struct error *error)
{
	size_t count;
	u64 *offsets;

	if (!debug_function_line(site.debug, target->file, target->line, &offsets, &count, error))
		return false;
	site.kind = copy ? SITE_INLINED : SITE_INSIDE;
	for (size_t i = 0; i < count; i++) {
		site.offset = offsets[i];
		if (!copy || debug_function_is_at_copy(site.debug, site.offset, copy))
			sites_add(sites, site);
	}
	return true;
}

static bool fail_other_file(const struct sites *sites, const struct target *target,
			    struct error *error)
{
	const char *files = "";
	size_t count = 0;

	for (size_t i = 0; i < sites->count && count < MAX_FILES_SHOWN; i++) {
		struct debug_function *debug = sites->items[i].debug;
		const char *unit = debug ? debug_function_unit(debug) : NULL;

		if (unit && !strstr(files, unit))
			files = pool_printf("%s%s%s", files, count++ ? ", " : "", unit);
	}
	error_set(error, target->file_at, "%s has no function %s", target->file, target->function);
	return count && hint(error, "there is one in %s", files);
}

bool sites_keep_source(struct sites *sites, const struct target *target, struct error *error)
{
	struct error problem = {};
	bool is_explained = false;
	struct sites kept = {};

	for (size_t i = 0; i < sites->count; i++) {
		const struct site *site = &sites->items[i];
		bool is_in_file = site->debug && debug_function_is_in(site->debug, target->file);
		struct error failure = { .source = error->source };

		if (!target->line && is_in_file)
			sites_add(&kept, *site);
		/* A line may be of a header whose code was inlined here. */
		if (!target->line || !site->debug ||
		    add_lines(&kept, target, *site, NULL, &failure) || is_explained)
			continue;
		problem = failure;
		is_explained = is_in_file;
	}
	if (!kept.count && !problem.cause) {
		fail_other_file(sites, target, error);
	} else if (!kept.count) {
		*error = problem;
		error->at = target->file_at;
	}
	*sites = kept;
	return kept.count;
}

static bool add_copy(struct sites *sites, const struct target *target,
		     const struct inlined_copy *copy, site_finder *find, const void *object,
		     struct error *error)
{
	struct site site;

	if (target->file && !target->line && !inlined_copy_is_in(copy, target->file))
		return fail(error, "%s is not in %s", copy->name, target->file);
	/* DWARF has a cold part as one with the rest of its function. */
	if (!find(object, copy->address, &site, error) ||
	    (strstr(site.symbol, ".cold") && !find(object, inlined_copy_host(copy), &site, error)))
		return false;
	if (!site.debug || !debug_function_prototype(site.debug))
		return fail(error, "%s is inlined in code that has no DWARF", copy->name);
	site.kind = SITE_INLINED;
	site.name = site.title = copy->name;
	if (target->line)
		return add_lines(sites, target, site, copy, error);
	site.offset = copy->address - site.address;
	if (site.offset < site.entry)
		site.offset = 0;
	debug_function_enter_copy(site.debug, copy);
	sites_add(sites, site);
	return true;
}

static int compare_copies(const void *left, const void *right)
{
	const struct inlined_copy *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static bool wants_name(const void *target, const char *name)
{
	return target_names(target, name);
}

void sites_add_inlined(struct sites *sites, const struct target *target, struct debug_file *file,
		       site_finder *find, const void *object, struct error *problem)
{
	struct inlined_copy *copies;
	size_t count = debug_file_inlined_copies(file, wants_name, target, &copies);
	size_t nr_left_out = 0;
	const char *cause = NULL;

	if (count)
		qsort(copies, count, sizeof(*copies), compare_copies);
	for (size_t i = 0; i < count; i++) {
		struct error error = {};

		if (add_copy(sites, target, &copies[i], find, object, &error))
			continue;
		if (!problem->cause)
			*problem = error;
		cause = cause ?: error.cause;
		nr_left_out++;
	}
	if (nr_left_out && sites->count && !target->file)
		notice("%zu inlined cop%s left out; the first because %s", nr_left_out,
		       nr_left_out == 1 ? "y is" : "ies are", cause);
}
