// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "commands/copies.h"
#include "commands/plan.h"
#include "kernel/compat_program.h"

static bool lacks_a_value(const struct value_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		for (size_t j = 0; j < list->items[i].nr_parts; j++)
			if (list->items[i].parts[j].word.absence)
				return true;
	return false;
}

/* Someone who only counts, or reads only registers at an offset, need not hear about DWARF. */
static bool needs_caveat(const struct plan *plan, const struct scope *scope,
			 const struct compile_options *options, const struct planned *planned)
{
	if (options->query.is_aggregated)
		return options->query.nr_keys || options->query.measured.text;
	return scope->has_return || !plan->syntax.nr_values ||
	       lacks_a_value(&planned->layout.values);
}

static const char *counted_caveat(const struct plan *plan, const struct layout *layout)
{
	for (size_t i = 0; i < layout->values.count; i++) {
		const struct value *value = &layout->values.items[i];

		if (!value->may_be_counted)
			continue;
		if (plan->syntax.target.is_pattern || value->naming == NAMED_BY_USER)
			return "text that may have a length is shown as its address; "
			       "add :string[LENGTH], or :string if it ends with a NUL";
		return pool_printf("%s may have a length, so its address is shown; write "
				   "%s:string[LENGTH], or %s:string if it ends with a NUL",
				   value->name, value->name, value->name);
	}
	return NULL;
}

/* Those who test errno mostly mean the one that the call has set. */
static const char *errno_caveat(const struct plan *plan, const struct scope *scope,
				const struct query *query)
{
	bool is_used = node_uses_untimed(plan->syntax.condition, "errno");

	for (size_t i = 0; i < query->nr_conditions; i++)
		is_used |= node_uses_untimed(query->conditions[i].expression, "errno");
	for (size_t i = 0; i < query->nr_keys; i++)
		is_used |= node_uses_untimed(query->keys[i].syntax.expression, "errno");
	return is_used && scope->has_return && scope->linked_pc ?
	       "errno is read at entry, like any variable; the call's own is @exit(errno)" : NULL;
}

struct program_limits plan_limits(const struct site *site, const struct compile_options *options)
{
	struct program_limits limits = options->limits;

	if (site->nr_compat) {
		limits.slots--;
		limits.record_size -= COMPAT_SPARE_BYTES;
	}
	return limits;
}

bool plan_complete(struct planned *planned, const struct probe_syntax *syntax,
		   const struct scope *scope, struct error *error)
{
	const struct site *site = planned->site;
	struct compat_calls compat = { site->compat, site->nr_compat };

	planned->takes_only_registers = scope_takes_only_registers(scope);
	planned->returns_reference = scope->has_return &&
				     type_bare(scope->result.type)->kind == TYPE_REFERENCE;
	if (compat.count)
		planned->compat_programs = compat_programs(&planned->program, scope, compat);
	if (!site->binary || choose_user_hook(site, &planned->program, &planned->hook, error))
		return true;
	error->at = syntax->target.function_at;
	return false;
}

static bool check_role(const struct planned *planned, const struct probe_syntax *syntax,
		       struct error *error)
{
	const struct site *site = planned->site;

	error->source = syntax->text;
	if (planned->role.kind == KWITNESS_ROLE_HELD && site->is_point)
		return fail_at(error, syntax->target.at,
			       "--unfinished is for calls and spans, and %s is one point",
			       site->title);
	if (planned->role.kind != KWITNESS_ROLE_OUTER)
		return true;
	if (site->is_point)
		return fail_at(error, syntax->target.at,
			       "--within takes a call, and %s is one point", site->title);
	return site->language != LANGUAGE_GO ||
	       fail_at(error, syntax->target.at,
		       "--within follows a thread, and Go's calls move between threads");
}

static bool compile_in(struct scope *scope, struct planned *planned,
		       const struct compilation *parts, size_t count,
		       struct compile_options options, struct error *error)
{
	const struct site *site = planned->site;

	site->scope->describe(site, scope);
	planned->role.kind = options.role;
	if (!check_role(planned, parts->probe, error))
		return false;
	scope->is_unfinished = options.role == KWITNESS_ROLE_HELD;
	scope->has_return &= !scope->is_unfinished;
	options.limits = plan_limits(site, &options);
	if (!compile_together(parts, count, scope, &options, &planned->program, error))
		return false;
	/* The hook sees a held call's return, though its program does not. */
	scope->has_return |= scope->is_unfinished;
	return plan_complete(planned, parts->probe, scope, error);
}

bool plan_compile(struct planned *planned, const struct compilation *parts, size_t count,
		  const struct compile_options *options, struct error *error)
{
	struct scope scope;

	return compile_in(&scope, planned, parts, count, *options, error);
}

static const char *unfit_label(const struct plan *plan, const struct scope *scope,
			       const struct compile_options *options)
{
	const struct query *query = &options->query;

	if (scope->never_returns && (query->only_errors || query->only_slow ||
				     query->only_unfinished || options->role == KWITNESS_ROLE_OUTER))
		return "that never return";
	if (plan->syntax.nr_values || plan->syntax.condition || query->nr_conditions ||
	    query->nr_keys || query->measured.text || !query->only_errors)
		return "without those values";
	return "whose result is not known";
}

/* Returns NULL on success, or else the label under which a pattern counts the skipped function. */
static const char *plan_function(struct plan *plan, const struct site *site, bool is_lenient,
				 const struct compile_options *options, struct error *error)
{
	struct planned planned = {
		.site = site, .probe = plan->syntax.text, .is_lenient = is_lenient
	};
	struct compilation part = { &plan->syntax, is_lenient, &planned.layout };
	struct scope scope;

	if (!compile_in(&scope, &planned, &part, 1, *options, error))
		return unfit_label(plan, &scope, options);
	if (needs_caveat(plan, &scope, options, &planned)) {
		planned.caveat = scope.caveat;
		planned.caveat_hint = scope.caveat_hint;
	}
	if (planned.layout.cannot_fail && !planned.caveat)
		planned.caveat = pool_printf("--errors: the result of %s never tells of an error",
					     plan->syntax.target.is_pattern ? "some functions" :
									      scope.function);
	planned.caveat = errno_caveat(plan, &scope, &options->query) ?: planned.caveat;
	planned.caveat = planned.caveat ?: counted_caveat(plan, &planned.layout);
	planned.unseen_calls = unseen_calls_of(site, &plan->syntax.target);
	*pool_append(plan->items, plan->count) = planned;
	return NULL;
}

/*
 * A name means all of its functions, so one that lacks a value is kept, with that value
 * unavailable.
 */
static bool plan_leniently(struct plan *plan, const struct site *site,
			   const struct compile_options *options, struct error *error)
{
	const char *cause = error->cause, *title = site->title;
	struct planned *planned;

	if (plan_function(plan, site, true, options, error))
		return false;
	planned = &plan->items[plan->count - 1];
	if (!planned->caveat && site->copy.host)
		planned->caveat = pool_printf("in some of the copies, %s", cause);
	if (!planned->caveat && strchr(title, '.') && !strchr(plan->syntax.target.function, '.'))
		planned->caveat =
			pool_printf("%s, a clone that the compiler made, lacks a value that "
				    "was asked for",
				    title);
	planned->caveat = planned->caveat ?:
		pool_printf("in one of the functions called %s, a value is unavailable: %s",
			    plan->syntax.target.function, cause);
	return true;
}

static void plan_spare(const struct plan *plan, struct planned *planned,
		       const struct compile_options *options)
{
	const struct site *site = planned->site->copy.spare;
	struct plan own = { .syntax = plan->syntax };

	if (!site || plan_function(&own, site, true, options, &(struct error) {}))
		return;
	planned->spare = own.items;
	planned->spare->caveat = pool_printf("where the kernel refuses a copy's first instruction, "
					     "%s is probed beside it, with no parameters",
					     site->name);
}

/* GCC inlines the start of a function, and leaves the rest as a .part. */
static const char *caveat_of_parts(const struct plan *plan, struct sites matches)
{
	const struct target *target = &plan->syntax.target;

	if (target->is_pattern || target->line || strstr(target->function, ".part."))
		return NULL;
	for (size_t i = 0; i < matches.count; i++)
		if (!strstr(matches.items[i].title, ".part."))
			return NULL;
	return pool_printf("%s is inlined, but for its part %s: a call that ends before that is "
			   "not seen, except by %s%%inlined", target->function,
			   matches.items->title, target->function);
}

bool plan_probe(struct plan *plan, struct resolver *resolver,
		const struct compile_options *options, struct error *error)
{
	const char **labels, *of_parts;
	struct sites matches;
	struct error *errors;

	if (!resolver_find_sites(resolver, &plan->syntax, plan->only_in, &matches, error))
		return false;
	plan->nr_matches = matches.count;
	errors = pool_alloc(matches.count * sizeof(*errors));
	labels = pool_alloc(matches.count * sizeof(*labels));
	for (size_t i = 0; i < matches.count; i++)
		labels[i] = plan_function(plan, &matches.items[i], false, options, &errors[i]);
	of_parts = caveat_of_parts(plan, matches);
	if (of_parts)
		notice("%s", of_parts);
	if (!plan->count) {
		*error = errors[0];
		return plan->syntax.target.is_pattern && matches.count > 1 &&
		       hint(error, "and none of the other %zu matches has all these values",
			    matches.count - 1);
	}
	for (size_t i = 0; i < matches.count; i++) {
		if (!labels[i])
			continue;
		*error = errors[i];
		if (plan->syntax.target.is_pattern)
			*pool_append(plan->unfit, plan->nr_unfit) = (struct unfit) {
				&matches.items[i], labels[i]
			};
		else if (!plan_leniently(plan, &matches.items[i], options, error))
			return false;
	}
	for (size_t i = 0; i < plan->count; i++)
		plan_spare(plan, &plan->items[i], options);
	return true;
}
