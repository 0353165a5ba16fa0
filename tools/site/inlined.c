// SPDX-License-Identifier: GPL-2.0
#include "site/inlined.h"

#include <inttypes.h>
#include <string.h>

#include "user/names.h"

bool target_means_copies(const struct target *target, size_t nr_bodies)
{
	/* An offset is into one symbol, and a pattern would take in every small helper. */
	return target->is_inlined || (!nr_bodies && !target->offset_at && !target->is_pattern);
}

/* Spares most functions the demangler: the plain name is part of every way to write it. */
static bool may_want(const void *context, const char *name)
{
	const struct target *target = context;
	const char *typed = target->function;

	return target->is_pattern || !strncmp(name, "operator", strlen("operator")) ||
	       memmem(typed, strlen(typed), name + (*name == '~'),
		      strcspn(name + (*name == '~'), "<"));
}

static enum fit fit_of(const struct target *target, const struct inlined_copy *copy)
{
	const char *typed = target->function, *arguments = strchr(copy->name, '<');
	enum fit fit = name_fit(typed, target->is_pattern, copy->symbol ?: copy->name, copy->is_go);

	/* GCC gives no mangled name for a static function. */
	if (!fit && !copy->symbol && arguments)
		return name_fit(typed, target->is_pattern,
				pool_strndup(copy->name, (size_t)(arguments - copy->name)), false);
	return fit;
}

/* As with symbols, "price" means shop::price only if there is no plain price. */
static size_t keep_best_fits(const struct target *target, struct inlined_copy *copies, size_t count)
{
	enum fit best = FIT_UNQUALIFIED;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		enum fit fit = fit_of(target, &copies[i]);

		if (fit < best)
			continue;
		if (fit > best)
			kept = 0;
		best = fit;
		copies[kept++] = copies[i];
	}
	return kept;
}

static size_t keep_in_file(struct copy_search *search, struct inlined_copy *copies, size_t count)
{
	const struct target *target = search->target;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (inlined_copy_is_in(&copies[i], target->file))
			copies[kept++] = copies[i];
	if (count && !kept && !search->problem.cause)
		error_set(&search->problem, target->file_at, "%s is not in %s", copies->name,
			  target->file);
	return kept;
}

static void leave_out(struct copy_search *search, size_t count, struct error why)
{
	if (!why.cause)
		return;
	if (!search->nr_left_out)
		search->problem = why;
	search->nr_left_out += count;
}

static struct site copy_site(struct site site, const struct inlined_copy *copy)
{
	site.kind = SITE_INLINED;
	site.is_point = true;
	site.copy.host = site.title;
	site.name = copy->symbol ? source_name_of(copy->symbol, copy->is_go).plain : copy->name;
	site.title = site.name;
	return site;
}

/* One instruction away, DWARF's locations are no longer those of the call's beginning. */
static struct site *spare_site(struct site site, struct copy_entry entry)
{
	if (entry.spare_offset == entry.offset)
		return NULL;
	site.offset = entry.offset = entry.spare_offset;
	entry.has_values = false;
	site.debug = debug_function_enter_copy(site.debug, &entry);
	return memcpy(pool_new(struct site), &site, sizeof(site));
}

static void add_site(struct copy_search *search, struct site site)
{
	struct error error = {};

	if (search->refuses_cold_parts && site.offset >= debug_function_size(site.debug))
		error_set(&error, NULL, "it is in the cold part of %s, which cannot be probed",
			  site.copy.host);
	else
		sites_add(&search->sites, site);
	leave_out(search, 1, error);
}

static void add_entries(struct copy_search *search, struct site host,
			const struct inlined_copy *copies, size_t count)
{
	struct copy_entries entries = debug_function_copy_entries(host.debug, copies, count);

	for (const struct copy_entry *entry = entries.items;
	     entry && entry < entries.items + entries.count; entry++) {
		struct site site = host;

		if (!entry->is_instruction) {
			leave_out(search, 1, (struct error) {
				.cause = pool_printf("no instruction of %s begins where the debug "
						     "information puts it", host.title)
			});
			continue;
		}
		site.offset = entry->offset;
		site.debug = debug_function_enter_copy(host.debug, entry);
		site.copy.view = entry->view;
		site.copy.doubt = entry->doubt;
		site = copy_site(site, entry->copy);
		site.copy.spare = spare_site(site, *entry);
		add_site(search, site);
	}
}

static void add_lines(struct copy_search *search, struct site site,
		      const struct inlined_copy *copies, size_t count)
{
	const struct target *target = search->target;
	size_t nr_offsets;
	u64 *offsets;

	if (!debug_function_line(site.debug, target->file, target->line, &offsets, &nr_offsets,
				 &(struct error) {}))
		return;
	for (size_t i = 0; i < nr_offsets; i++) {
		site.offset = offsets[i] ?: site.entry;
		for (size_t j = 0; j < count; j++)
			if (debug_function_is_at_copy(site.debug, site.offset, &copies[j]))
				add_site(search, copy_site(site, &copies[j]));
	}
}

static void add_host(struct copy_search *search, const struct inlined_copy *copies, size_t count,
		     site_finder *find, void *object)
{
	struct error error = {};
	struct site host;

	if (!find(object, copies->host, &host, &error))
		leave_out(search, count, error);
	else if (!host.debug || !debug_function_prototype(host.debug))
		leave_out(search, count, (struct error) {
			.cause = pool_printf("the debug information has no types for %s, which "
					     "holds it", host.title)
		});
	else if (search->target->line)
		add_lines(search, host, copies, count);
	else
		add_entries(search, host, copies, count);
}

void copy_search_add(struct copy_search *search, struct debug_file *file, site_finder *find,
		     void *object)
{
	const struct target *target = search->target;
	struct inlined_copy *copies;
	size_t count = debug_file_inlined_copies(file, may_want, target, &copies);

	count = keep_best_fits(target, copies, count);
	if (target->file && !target->line)
		count = keep_in_file(search, copies, count);
	for (size_t first = 0, end = 1; first < count; first = end++) {
		while (end < count && copies[end].host == copies[first].host)
			end++;
		add_host(search, copies + first, end - first, find, object);
	}
	if (count && target->line && !search->problem.cause)
		error_set(&search->problem, target->file_at, "%s has no code at %s:%" PRIu64,
			  target->function, target->file, target->line);
}

const char *site_copy_doubt(const struct site *site)
{
	static const char *const texts[NR_COPY_DOUBTS] = {
		[COPY_LOOPS] = "a loop leads back to its start, so each turn may be a hit",
		[COPY_IS_SHARED] = "other code leads to its start too, so a hit may be no call",
		[COPY_IS_SCATTERED] = ("the compiler has moved or duplicated parts of it, so calls "
				       "may be missed, and a hit may be no call"),
		[COPY_IS_UNCHECKED] = "its start could not be checked against the code",
	};

	return texts[site->copy.doubt];
}

static void tell_doubts(const struct copy_search *search)
{
	const struct sites *sites = &search->sites;

	for (enum copy_doubt doubt = COPY_IS_EXACT + 1; doubt < NR_COPY_DOUBTS; doubt++) {
		const struct site *first = NULL;
		size_t count = 0;

		for (size_t i = 0; i < sites->count; i++)
			if (sites->items[i].copy.doubt == doubt && !count++)
				first = &sites->items[i];
		if (first)
			notice("%s in %s%s is inexact: %s", first->name, first->copy.host,
			       count > 1 ? pool_printf(", like %zu more of the %zu copies,",
						       count - 1, sites->count) : "",
			       site_copy_doubt(first));
	}
}

bool copy_search_end(struct copy_search *search, struct sites *sites, struct error *error)
{
	const struct target *target = search->target;
	const struct error *problem = &search->problem;
	size_t nr_left_out = search->nr_left_out;

	for (size_t i = 0; i < search->sites.count; i++) {
		search->sites.items[i].copy.lacks_siblings = nr_left_out;
		sites_add(sites, search->sites.items[i]);
	}
	if (sites->count && nr_left_out)
		notice("%s: %zu inlined cop%s left out%s because %s", target->function, nr_left_out,
		       nr_left_out == 1 ? "y is" : "ies are",
		       nr_left_out == 1 ? "," : "; the first", problem->cause);
	tell_doubts(search);
	if (sites->count || !problem->cause)
		return sites->count;
	if (nr_left_out)
		error_set(error, target->function_at, "no inlined copy of %s can be probed: %s",
			  target->function, problem->cause);
	else
		error_set(error, problem->at, "%s", problem->cause);
	return problem->hint && hint(error, "%s", problem->hint);
}

bool fail_never_inlined(const struct target *target, struct error *error)
{
	return fail_at(error, target->function_at, "%s has no inlined copy", target->function) ||
	       hint(error, "leave out %%inlined to trace its calls");
}

bool fail_only_inlined(const struct target *target, struct error *error)
{
	if (target->offset_at)
		return fail_at(error, target->offset_at,
			       "%s is inlined everywhere, so it has no offsets",
			       target->function) ||
		       hint(error, "leave that out for the start of each copy, or give a line");
	return fail_at(error, target->function_at,
		       "%s is inlined everywhere, and no code of it is left", target->function) ||
	       hint(error, "trace a function that calls it");
}
