// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "commands/span_plan.h"
#include "language/span.h"
#include "site/inlined.h"

/* Each pair is a probe, and each hit of an end runs one for every start. */
#define MAX_PAIRS 256

struct side_site {
	struct plan *plan;
	const struct site *site;
};

struct planner {
	const struct span_syntax *syntax;
	const struct compile_options *options;
	struct span_places *places;
	u32 number;
	struct side_site *sites;	/* the starts, and then the ends */
	size_t nr_starts, count;
	bool has_key_in_process;
	struct error *error;
};

static bool check_keys(const struct span_syntax *syntax, struct error *error)
{
	const struct value_syntax *first = side_key(syntax->sides);

	for (const struct probe_syntax *side = syntax->sides;
	     side < syntax->sides + syntax->nr_sides; side++) {
		const struct value_syntax *key = side_key(side);

		error->source = side->text;
		if (strcmp(key ? key->key : "", first ? first->key : "") != 0)
			return fail_at(error, key ? key->at : side->target.at,
				       "either each side of a span has %s=, or none",
				       (first ?: key)->key) ||
			       hint(error, "with none, a start and an end of one thread are paired");
		if (side >= syntax->sides + syntax->nr_starts && side_value(side, "task"))
			return fail_at(error, side_value(side, "task")->at,
				       "a span's task is given at its start");
	}
	return true;
}

static bool find_sites(struct planner *planner, struct plan *plans, struct resolver *resolver)
{
	const struct span_syntax *syntax = planner->syntax;

	for (size_t i = 0; i < syntax->nr_sides; i++) {
		struct sites sites;

		plans[i] = (struct plan) { .syntax = syntax->sides[i] };
		plans[i].syntax.target.is_point |= i >= syntax->nr_starts;
		if (!resolver_find_sites(resolver, &plans[i].syntax, NULL, &sites, planner->error))
			return false;
		for (size_t j = 0; j < sites.count; j++)
			*pool_append(planner->sites, planner->count) =
				(struct side_site) { &plans[i], &sites.items[j] };
		if (i < syntax->nr_starts)
			planner->nr_starts = planner->count;
	}
	planner->error->source = syntax->text;
	return planner->nr_starts * (planner->count - planner->nr_starts) <= MAX_PAIRS ||
	       fail(planner->error, "that is %zu starts and %zu ends; a span has %d pairs at most",
		    planner->nr_starts, planner->count - planner->nr_starts, MAX_PAIRS);
}

/* A program's addresses and descriptors mean something else in each process. */
static bool is_key_in_process(const struct planner *planner)
{
	for (size_t i = 0; i < planner->count; i++)
		if (!planner->sites[i].site->binary && planner->sites[i].site->kind != SITE_SYSCALL)
			return false;
	return side_value(planner->syntax->sides, "key");
}

static const char *text_of_key(const struct probe_syntax *probe)
{
	const struct value_syntax *key = side_key(probe);

	return key ? pool_strndup(key->at, (size_t)(key->end - key->at)) : "";
}

/* The kernel calls the probes of one place in no certain order. */
static bool check_apart(const struct side_site *start, const struct side_site *end,
			struct error *error)
{
	const struct site *a = start->site, *b = end->site;
	const struct probe_syntax *probe = &end->plan->syntax;

	error->source = probe->text;
	if (!a->is_point || a->binary != b->binary || a->address != b->address ||
	    a->offset != b->offset || strcmp(a->symbol, b->symbol) != 0 || probe->condition ||
	    start->plan->syntax.condition ||
	    strcmp(text_of_key(&start->plan->syntax), text_of_key(probe)) != 0)
		return true;
	return fail_at(error, probe->target.at, "one hit of %s would both end and start this span",
		       b->title) ||
	       hint(error, "give the sides different keys, or conditions that exclude each other");
}

static struct span_side side_at(const struct planner *planner, const struct side_site *at,
				struct planned *planned, struct probe_role role)
{
	struct span_side side = {
		.probe = &at->plan->syntax,
		.limits = plan_limits(at->site, planner->options),
		.program = &planned->program,
		.layout = &planned->layout,
	};

	*planned = (struct planned) {
		.site = at->site, .probe = planner->syntax->text, .role = role,
		.span = planner->places,
	};
	at->site->scope->describe(at->site, &side.scope);
	if (at->site->copy.doubt)
		planned->caveat = pool_printf("%s in %s: %s", at->site->name, at->site->copy.host,
					      site_copy_doubt(at->site));
	else if (side.scope.has_return && !strstr(side.probe->text, "$retval") &&
		 !strstr(side.probe->text, "@exit"))
		planned->caveat = pool_printf("%s opens the span when it returns; if an end can come "
					      "before that, write %s%%entry",
					      side.probe->target.function, side.probe->target.function);
	else if (!side.probe->nr_values && !planner->options->query.is_aggregated)
		planned->caveat = side.scope.caveat;
	return side;
}

/* With --unfinished an end only closes spans, and one probe can do that for all starts. */
static bool plan_start(const struct planner *planner, size_t index)
{
	bool is_unfinished = planner->options->query.only_unfinished;
	size_t nr_ends = is_unfinished && index ? 0 : planner->count - planner->nr_starts;
	const struct side_site *start = &planner->sites[index];
	const struct side_site *ends = &planner->sites[planner->nr_starts];
	struct span_side *sides = pool_alloc((1 + nr_ends) * sizeof(*sides));
	struct planned *planned = pool_alloc((1 + nr_ends) * sizeof(*planned));
	struct probe_role role = {
		KWITNESS_ROLE_START, planner->number, is_unfinished ? 0 : (u32)index + 1
	};

	sides[0] = side_at(planner, start, planned, role);
	role.kind = KWITNESS_ROLE_END;
	for (size_t i = 0; i < nr_ends; i++)
		sides[i + 1] = side_at(planner, &ends[i], &planned[i + 1], role);
	if (!compile_span(sides, 1 + nr_ends, planner->has_key_in_process, planner->options,
			  planner->error))
		return false;
	for (size_t i = 0; i <= nr_ends; i++) {
		struct plan *plan = i ? ends[i - 1].plan : start->plan;

		planner->error->source = plan->syntax.text;
		if (!plan_complete(&planned[i], &plan->syntax, &sides[i].scope, planner->error))
			return false;
		*pool_append(plan->items, plan->count) = planned[i];
		plan->nr_matches++;
	}
	return true;
}

/* Only now do the starts' arrays stay where they are. */
static void link_ends(const struct span_syntax *syntax, struct plan *plans)
{
	for (struct plan *ends = plans + syntax->nr_starts; ends < plans + syntax->nr_sides; ends++) {
		for (struct planned *end = ends->items; end < ends->items + ends->count; end++) {
			const struct plan *starts = plans;
			size_t position = end->role.start;

			while (position > starts->count)
				position -= starts++->count;
			end->start = position ? &starts->items[position - 1] : NULL;
		}
	}
}

/* Each line of a table repeats the title, so a long list is cut short. */
static const char *names_of(const struct probe_syntax *sides, size_t count)
{
	const char *first = sides->target.function;

	if (count > 2)
		return pool_printf("%s and %zu more", first, count - 1);
	return count == 2 ? pool_printf("%s; %s", first, sides[1].target.function) : first;
}

static const char *title_of(const struct span_syntax *syntax)
{
	size_t nr_starts = syntax->nr_starts;

	return pool_printf("%s => %s", names_of(syntax->sides, nr_starts),
			   names_of(syntax->sides + nr_starts, syntax->nr_sides - nr_starts));
}

bool plan_span(const struct span_syntax *syntax, u32 number, struct plan *plans,
	       struct resolver *resolver, const struct compile_options *options,
	       struct error *error)
{
	struct planner planner = {
		syntax, options, pool_new(struct span_places), number, .error = error
	};

	planner.places->title = title_of(syntax);
	if (!check_keys(syntax, error) || !find_sites(&planner, plans, resolver))
		return false;
	planner.has_key_in_process = is_key_in_process(&planner);
	for (size_t i = 0; i < planner.nr_starts; i++) {
		for (size_t j = planner.nr_starts; j < planner.count; j++)
			if (!check_apart(&planner.sites[i], &planner.sites[j], error))
				return false;
		if (!plan_start(&planner, i))
			return false;
	}
	link_ends(syntax, plans);
	return true;
}
