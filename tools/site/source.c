// SPDX-License-Identifier: GPL-2.0
#include "site/source.h"

#include <string.h>

#define MAX_FILES_SHOWN 8

bool sites_have_dwarf(const struct sites *sites)
{
	for (size_t i = 0; i < sites->count; i++)
		if (sites->items[i].debug)
			return true;
	return false;
}

static bool add_lines(struct sites *sites, const struct target *target, struct site site,
		      struct error *error)
{
	size_t count;
	u64 *offsets;

	if (!debug_function_line(site.debug, target->file, target->line, &offsets, &count, error))
		return false;
	site.kind = SITE_INSIDE;
	for (size_t i = 0; i < count; i++) {
		site.offset = offsets[i];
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
		    add_lines(&kept, target, *site, &failure) || is_explained)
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
