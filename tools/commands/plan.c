// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "commands/plan.h"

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
	if (options->question.is_tallied)
		return options->question.nr_keys || options->question.measured.text;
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

static bool plan_function(struct plan *plan, struct candidate function,
			  const struct compile_options *options, struct error *error)
{
	struct planned planned = { .function = function };
	struct scope scope;

	describe_candidate(function, &plan->syntax.target, &scope);
	if (!compile_probe(&plan->syntax, &scope, options, &planned.program, &planned.layout,
			   error))
		return false;
	if (function.in_user && !choose_user_hook(function.in_user, !scope.has_return,
						  &planned.program, &planned.hook, error)) {
		error->at = plan->syntax.target.function_at;
		return false;
	}
	planned.takes_only_registers = scope_takes_only_registers(&scope);
	planned.returns_reference = scope.has_return &&
				    type_bare(scope.result.type)->kind == TYPE_REFERENCE;
	if (needs_caveat(plan, &scope, options, &planned)) {
		planned.caveat = scope.caveat;
		planned.caveat_cure = scope.caveat_cure;
	}
	if (planned.layout.cannot_fail && !planned.caveat)
		planned.caveat = pool_printf("--errors: the result of %s is neither signed nor a "
					     "pointer, so it is never an error",
					     plan->syntax.target.is_pattern ? "some functions" :
									      scope.function);
	planned.caveat = planned.caveat ?: counted_caveat(plan, &planned.layout);
	*pool_append(plan->items, plan->count) = planned;
	return true;
}

/* A name means all of its functions, so none is dropped because a value is another's. */
static bool plan_leniently(struct plan *plan, struct candidate function,
			   const struct compile_options *options, struct error *error)
{
	struct compile_options lenient = *options;
	const char *cause = error->cause;
	struct planned *planned;

	lenient.is_lenient = true;
	if (!plan_function(plan, function, &lenient, error))
		return false;
	planned = &plan->items[plan->count - 1];
	planned->caveat = planned->caveat ?:
		pool_printf("in one of the functions called %s, a value is unavailable: %s",
			    plan->syntax.target.function, cause);
	return true;
}

bool plan_probe(struct plan *plan, struct subjects *subjects,
		const struct compile_options *options, struct error *error)
{
	struct candidates matches;
	struct error *errors;

	if (!find_candidates(subjects, &plan->syntax, &matches, error))
		return false;
	plan->nr_matches = matches.count;
	errors = pool_alloc(matches.count * sizeof(*errors));
	for (size_t i = 0; i < matches.count; i++)
		if (plan_function(plan, matches.items[i], options, &errors[i]))
			errors[i].cause = NULL;
	if (!plan->count) {
		*error = errors[0];
		return plan->syntax.target.is_pattern && matches.count > 1 &&
		       cure(error, "and none of the other %zu matches has all these values",
			    matches.count - 1);
	}

	for (size_t i = 0; i < matches.count; i++) {
		if (!errors[i].cause)
			continue;
		*error = errors[i];
		if (plan->syntax.target.is_pattern)
			skips_add(&plan->skips, "without those values");
		else if (!plan_leniently(plan, matches.items[i], options, error))
			return false;
	}
	return true;
}
