// SPDX-License-Identifier: GPL-2.0
#include "language/failure.h"
#include "language/filter.h"

/*
 * Drops calls unless @truth holds. If it can never be read, fails rather than lose every call.
 * An end drops a span only once it has closed it.
 */
static bool require(const struct evaluator *e, const struct compile_options *options,
		    bool is_evaluated, const char *what, struct word truth)
{
	if (is_evaluated && truth.absence)
		is_evaluated = fail_absent(e, what, truth.absence);
	if (!is_evaluated && !options->is_lenient)
		return false;
	if (!is_evaluated)
		truth = word_absent(ABSENT_UNAVAILABLE);
	if (!word_is_constant(truth) || !truth.constant)
		program_effect_at(e->program, KWITNESS_OP_REQUIRE, 0, truth,
				  e->start ? AT_RETURN : AT_ENTRY);
	return true;
}

static bool is_slow(const struct evaluator *e, u64 least_ns, struct word *truth)
{
	if (!e->start && !need_return(e, NULL, "--slower", WHEN_RETURN))
		return false;
	*truth = program_binary(e->program, KWITNESS_OP_GE, false,
				program_source(e->program, KWITNESS_OP_DURATION, 0, AT_RETURN),
				word_constant(least_ns));
	return true;
}

/* Gives 0 if entry values alone show that @node, which has compiled, cannot be @wanted. */
static struct word may_become(const struct evaluator *e, const struct node *node, bool wanted)
{
	struct word truth, other;

	if (node->kind == NODE_NOT)
		return may_become(e, node->left, !wanted);
	if (node->kind == NODE_LOGIC) {
		bool needs_both = (node->code == KWITNESS_OP_BOTH) == wanted;

		truth = may_become(e, node->left, wanted);
		other = may_become(e, node->right, wanted);
		return program_logic(e->program, needs_both ? KWITNESS_OP_BOTH : KWITNESS_OP_EITHER,
				     truth, other);
	}
	if (!evaluate_truth(e, node, WHEN_ENTRY, &truth) || truth.absence ||
	    program_moment(e->program, truth) == AT_RETURN)
		return word_constant(1);
	return wanted ? truth : program_not(e->program, truth);
}

static void turn_down_early(const struct evaluator *e, const struct query *query)
{
	struct evaluator early = *e;

	early.is_early = true;
	for (size_t i = 0; i < query->nr_conditions; i++) {
		struct word hope = may_become(&early, query->conditions[i].expression, true);

		if (hope.has_slot)
			program_effect(e->program, KWITNESS_OP_REQUIRE, KWITNESS_OP_F_RETRY, hope);
	}
}

static bool all_hold(const struct evaluator *e, const struct query *query, struct word *all)
{
	const char *source = e->error->source;

	*all = word_constant(1);
	for (size_t i = 0; i < query->nr_conditions; i++) {
		struct word truth;

		e->error->source = query->conditions[i].text;
		if (!evaluate_truth(e, query->conditions[i].expression, WHEN_ENTRY, &truth))
			return false;
		*all = program_logic(e->program, KWITNESS_OP_BOTH, *all, truth);
	}
	e->error->source = source;
	if (!e->start && program_moment(e->program, *all) == AT_RETURN)
		turn_down_early(e, query);
	return true;
}

bool compile_filter(const struct evaluator *e, const struct compile_options *options,
		    struct layout *layout)
{
	const struct query *query = &options->query;
	struct word truth = {};
	bool is_evaluated;

	/* What is unfinished has its age only when it is read. */
	if (query->only_slow && !query->only_unfinished) {
		is_evaluated = is_slow(e, query->least_duration_ns, &truth);
		if (!require(e, options, is_evaluated, "--slower", truth))
			return false;
	}
	if (query->only_errors) {
		is_evaluated = evaluate_failure(e->start ?: e, layout, &truth);
		if (is_evaluated && e->start)
			truth = program_import(e->program, e->start->program, truth);
		if (!require(e, options, is_evaluated, "--errors", truth))
			return false;
	}
	is_evaluated = all_hold(e, query, &truth);
	return require(e, options, is_evaluated, "--if", truth);
}
