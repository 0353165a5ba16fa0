// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "commands/query_options.h"
#include "commands/stat_options.h"

static bool is_profile(const struct options *options)
{
	return options->format == FORMAT_FOLDED || options->format == FORMAT_FLAMEGRAPH;
}

bool settle_weight(struct options *options, struct error *error)
{
	const char *measured = options->query.measured.text, *weight = options->weight ?: measured;

	if (!is_profile(options))
		return !options->weight ||
		       fail(error, "--weight is for --format folded and flamegraph") ||
		       (options->verb == VERB_STAT &&
			hint(error, "a histogram takes --of, and --sort sum ranks by its total"));
	if (options->weight && measured)
		return fail(error, "--weight and --of both say what to add up; give one of them");
	options->weight = weight && !strcmp(weight, "count") && !measured ? NULL : weight;
	if (weight && (!strcmp(weight, "$duration") || (!strcmp(weight, "duration") && !measured)))
		options->weight = "duration";
	else if (weight && measured && !strcmp(weight, "duration"))
		options->weight = "(duration)";
	if (options->verb != VERB_STAT || !options->weight || measured)
		return true;
	return take_measured(&options->query,
			     strcmp(options->weight, "duration") != 0 ? weight : "$duration", error);
}

static void find_stacks(struct options *options)
{
	for (size_t i = 0; i < options->query.nr_keys; i++) {
		const struct node *key = options->query.keys[i].syntax.expression;

		options->kstack |= node_is_special(key, "kstack");
		options->ustack |= node_is_special(key, "ustack");
	}
}

bool settle_stat(struct options *options, struct error *error)
{
	struct query *query = &options->query;
	bool is_ranked = options->table || options->ranking.top || options->ranking.sort;

	find_stacks(options);
	if (is_profile(options) && !options->kstack && !options->ustack &&
	    !take_keys(query, query->nr_keys ? "$ustack, $kstack" : "$comm, $ustack, $kstack", error))
		return false;
	find_stacks(options);
	if (is_ranked && options->format != FORMAT_TEXT && options->format != FORMAT_JSON)
		return fail(error, "--table, --top and --sort are for text and JSON");
	if (is_profile(options) && options->interval_ns)
		return fail(error, "a profile is written once, so it takes no --interval");
	if (options->format == FORMAT_PROMETHEUS && (options->kstack || options->ustack))
		return fail(error, "a stack cannot be a label for Prometheus");
	if (is_ranked && !options->ranking.sort)
		options->ranking.sort = SORT_BY_COUNT;
	query->is_aggregated = true;
	query->is_streamed = options->kstack || options->ustack || options->within ||
			     query->only_unfinished;
	return true;
}
