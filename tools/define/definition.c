// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>
#include <search.h>
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "define/definition.h"

/* The kernel's limits. */
#define MAX_EVENT_NAME		63
#define MAX_ARGUMENT_NAME	32
#define MAX_ARGUMENTS		128
#define MAX_RECORD		3072
#define MAX_LINE		4093

#define RETURN_SUFFIX		"__return"
/* Room in an event's name for the suffix that tells namesakes apart. */
#define NUMBER_ROOM		7

static const char *identifier(const char *text, size_t longest)
{
	char *name = pool_printf("%s%s", isdigit((u8)*text) ? "_" : "", text + (*text == '$'));

	for (char *letter = name; *letter; letter++)
		if (!isalnum((u8)*letter))
			*letter = '_';
	return pool_strndup(name, min_u64(strlen(name), longest));
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static const char *event_name(struct event_lines *all, const struct site *site)
{
	const char *file = basename(site->image->path), *group = "probe", *first, *name;

	if (site->image->is_program)
		group = identifier(pool_printf("probe_%.*s", (int)strcspn(file, "."), file),
				   MAX_EVENT_NAME);
	first = name = pool_printf("%s/%s", group, identifier(site->name, MAX_EVENT_NAME -
							      strlen(RETURN_SUFFIX) - NUMBER_ROOM));
	for (unsigned int number = 1; tfind(name, &all->events, compare_names); number++)
		name = pool_printf("%s_%u", first, number);
	tsearch(name, &all->events, compare_names);
	return name;
}

/* Every event has fields of these names. */
static bool is_reserved(const char *name)
{
	return is_listed(name, "|common_type|common_flags|common_preempt_count|common_pid|"
			       "common_tgid|__probe_ip|__probe_ret_ip|__probe_func|");
}

/* A name that the user gave wins, wherever it stands. */
static bool is_taken(const struct arguments *all, size_t index, const char *name)
{
	for (size_t i = 0; i < all->count; i++)
		if (i != index && (i < index || all->items[i].is_named) &&
		    !all->items[i].problem.cause && !strcmp(all->items[i].name, name))
			return true;
	return is_reserved(name);
}

static bool name_argument(struct arguments *all, size_t index, struct error *error)
{
	struct argument *argument = &all->items[index];
	const char *name = identifier(argument->name, MAX_ARGUMENT_NAME);

	if (argument->is_named && (strcmp(name, argument->name) != 0 || is_reserved(name)))
		return fail(error, "the kernel takes no argument called '%s'", argument->name) ||
		       hint(error, "give it another name, of up to %d letters", MAX_ARGUMENT_NAME);
	if (argument->is_named)
		return !is_taken(all, index, name) ||
		       fail(error, "two values are called '%s'", name);
	for (unsigned int number = 2; is_taken(all, index, name); number++)
		name = pool_printf("%s_%u", identifier(argument->name, MAX_ARGUMENT_NAME -
							NUMBER_ROOM), number);
	argument->name = name;
	return true;
}

/* In debugfs, one line has the arguments of both moments. */
static bool add_line(struct event_lines *all, const char *head, const struct arguments *arguments,
		     enum moment moment, struct error *error)
{
	const char *line = head;
	size_t count = 0;
	u64 size = 0;

	for (size_t i = 0; i < arguments->count; i++) {
		const struct argument *argument = &arguments->items[i];

		if (argument->problem.cause ||
		    (!all->for_debugfs && argument->spelling.moment != moment))
			continue;
		line = pool_printf("%s %s=%s", line, argument->name, argument->spelling.text);
		size += argument->spelling.size;
		if (++count > MAX_ARGUMENTS || size > MAX_RECORD || strlen(line) > MAX_LINE)
			return fail(error, "a definition takes at most %d arguments, %d bytes of "
					   "values and %d characters", MAX_ARGUMENTS, MAX_RECORD,
				    MAX_LINE) ||
			       hint(error, "name the members that you need, or use two probes");
	}
	*pool_append(all->lines, all->count) = line;
	return true;
}

static void tell_omissions(const char *event, const struct arguments *arguments)
{
	for (size_t i = 0; i < arguments->count; i++) {
		const struct argument *argument = &arguments->items[i];
		const struct error *problem = &argument->problem;

		if (problem->cause)
			notice("%s leaves out %s: %s%s%s", event, argument->name, problem->cause,
			       problem->hint ? "; " : "", problem->hint ?: "");
	}
}

bool add_definition(struct event_lines *all, const struct site *site, const char *address,
		    struct arguments *arguments, bool has_return, struct error *error)
{
	const char *event = event_name(all, site);
	char kind = site->kind == SITE_TRACEPOINT ? 't' : 'p';

	for (size_t i = 0; i < arguments->count; i++)
		if (!arguments->items[i].problem.cause && !name_argument(arguments, i, error))
			return false;
	tell_omissions(event, arguments);
	if (all->for_debugfs && has_return)
		kind = 'r';
	if (!add_line(all, pool_printf("%c:%s %s", kind, event, address), arguments, AT_ENTRY,
		      error))
		return false;
	return all->for_debugfs || !has_return ||
	       add_line(all, pool_printf("r:%s" RETURN_SUFFIX " %s", event, address), arguments,
			AT_RETURN, error);
}
