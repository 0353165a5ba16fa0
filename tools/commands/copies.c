// SPDX-License-Identifier: GPL-2.0
#include "commands/copies.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/match.h"

#define INLINED_CALLS_SHOWN 4

static int compare_names(const void *left, const void *right)
{
	const struct place *a = *(struct place *const *)left, *b = *(struct place *const *)right;

	return strcmp(a->name, b->name) ?: (a > b) - (a < b);
}

void copies_attached(struct output *output, size_t start, const struct target *target,
		     bool lacks_some)
{
	size_t count = output->nr_places - start;
	struct place **places = pool_alloc(count * sizeof(struct place *)), *first = NULL;

	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		places[i] = &output->places[start + i];
	qsort(places, count, sizeof(struct place *), compare_names);
	for (size_t i = 0; i < count; i++) {
		if (!first || strcmp(first->name, places[i]->name) != 0)
			first = places[i];
		places[i]->copies.first_id = first->id;
		first->copies.count++;
		first->copies.is_inexact |= lacks_some || places[i]->is_inexact;
	}
	notice("%s: probing %zu inlined cop%s; a call that was optimized away has none",
	       target->function, count, count == 1 ? "y" : "ies");
}

/* The kernel's DWARF is slow to read, so it is asked only if the user has said where it is. */
static struct debug_function *debug_of(const struct site *site, const struct target *target)
{
	if (site->kind != SITE_ENTRY && site->kind != SITE_INSIDE)
		return NULL;
	if (site->binary)
		return site->debug;
	return !target->is_pattern && kernel_prefers_dwarf(site->object->kernel) ?
	       kernel_site_debug(site) : NULL;
}

const char *unseen_calls_of(const struct site *site, const struct target *target)
{
	struct debug_function *debug = debug_of(site, target);
	struct inlined_call *calls = NULL;
	const char *list = "";
	size_t count = debug ? debug_function_inlined_calls(debug, &calls) : 0;

	if (!count)
		return NULL;
	for (size_t i = 0; i < count && i < INLINED_CALLS_SHOWN; i++)
		list = pool_printf("%s%s in %s (%s:%" PRIu64 ")", list, i ? "," : "",
				   calls[i].caller ?: "?", basename(calls[i].file ?: "?"),
				   calls[i].line);
	if (count > INLINED_CALLS_SHOWN)
		list = pool_printf("%s, and %zu more", list, count - INLINED_CALLS_SHOWN);
	return pool_printf("%s is also inlined, and only %s%%inlined sees these calls:%s",
			   site->name, site->name, list);
}
