// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/file.h"
#include "base/pool.h"
#include "commands/new_files.h"
#include "commands/overlaps.h"
#include "commands/probe_set.h"
#include "commands/setup.h"
#include "commands/span_plan.h"
#include "kernel/settings.h"

/* A plain probe is a span of one side that is no start. */
struct parsed_probe {
	struct span_syntax syntax;
	bool is_optional;
};

static bool check_no_values(const struct probe_syntax *probe, struct error *error)
{
	return !probe->nr_values ||
	       fail_at(error, probe->values->at,
		       "stat shows no single calls, so it takes no values") ||
	       hint(error, "count by a value with --by, or measure one with --of");
}

static bool parse_one(struct probe_set *set, const char *text, bool is_optional, struct error *error)
{
	const struct options *options = set->options;
	struct parsed_probe *parsed = pool_append(set->parsed, set->nr_parsed);
	struct span_syntax *syntax = &parsed->syntax;

	parsed->is_optional = is_optional;
	if (probe_is_span(text))
		return parse_span(text, syntax, error) &&
		       (!options->within ||
			fail(error, "--within cannot take spans, which may end after the outer call"));
	syntax->text = text;
	if (!parse_probe(text, pool_append(syntax->sides, syntax->nr_sides), error))
		return set->nr_parsed > 1 && !strpbrk(text, " \t") &&
		       hint(error, "a function and its values are one word, as in "
				   "'vfs_read count *pos'");
	return options->verb != VERB_STAT || check_no_values(syntax->sides, error);
}

bool probe_set_parse(struct probe_set *set, const struct options *options, struct error *error)
{
	*set = (struct probe_set) { .options = options };
	for (size_t i = 0; i < options->nr_probes; i++)
		if (!parse_one(set, options->probes[i], false, error))
			return false;
	for (size_t i = 0; i < options->optional.count; i++)
		if (!parse_one(set, options->optional.items[i], true, error))
			return false;
	return !options->within ||
	       (parse_probe(options->within, &set->outer, error) &&
		(options->verb != VERB_STAT || check_no_values(&set->outer, error)));
}

static bool check_scope(const struct probe_syntax *syntax, struct resolver *resolver,
			const struct session *session, struct error *error)
{
	const struct target_scope *scope = scope_of_probe(syntax, &resolver->programs, error);

	/* Planning refuses it, as a wrong probe. */
	if (!scope)
		return true;
	if (scope->match_in_kernel)
		return settings_check_switches(error) && resolver_open_kernel(resolver, error);
	return session->info.features & KWITNESS_FEATURE_USER_PROBES ||
	       fail_refused(error, (struct refusal) { .reason = KWITNESS_REASON_NO_UPROBES },
			    "cannot probe a program");
}

bool probe_set_check(const struct probe_set *set, struct resolver *resolver,
		     const struct session *session, struct error *error)
{
	for (size_t i = 0; i < set->nr_parsed; i++)
		for (size_t j = 0; j < set->parsed[i].syntax.nr_sides; j++)
			if (!check_scope(&set->parsed[i].syntax.sides[j], resolver, session, error))
				return false;
	if (set->options->within && !check_scope(&set->outer, resolver, session, error))
		return false;
	/* The mappings of processes are followed with a kprobe. */
	return !set->options->ustack || settings_check_switches(error);
}

/* The shell splits an unquoted probe, and its values then look like functions. */
static const char *split_probe_hint(const struct plan *before, const char *word)
{
	const struct value_list *values = &before->items[0].layout.values;
	bool is_value = strpbrk(word, "$>=") && !strchr(word, ' ');

	for (size_t i = 0; i < values->count; i++)
		is_value |= !strcmp(values->items[i].name, word);
	if (!is_value)
		return NULL;
	return pool_printf("if %s is a value, quote the whole probe: '%s %s'", word,
			   before->syntax.text, word);
}

/* A cgroup with no process yet, as before a container starts, has no files to check a probe by. */
static bool may_wait_for_file(const struct options *options, struct programs *programs,
			      const struct plan *plan, const struct error *error)
{
	if (programs->nr_pids || plan->nr_matches || error->at != plan->syntax.target.at ||
	    !new_files_follow(options, programs, &plan->syntax))
		return false;
	notice("no selected process is in the cgroup yet, so '%s' waits for its file",
	       plan->syntax.text);
	return true;
}

static bool plan_plain(struct probe_set *set, const struct parsed_probe *parsed,
		       struct resolver *resolver, struct error *error)
{
	const struct options *options = set->options;
	struct plan *plan = &set->plans[set->count];
	const char *word = parsed->syntax.text;
	bool is_suspect = set->nr_plain && !parsed->is_optional;
	const char *hint = is_suspect && options->verb != VERB_STAT && plan[-1].count ?
			   split_probe_hint(&plan[-1], word) : NULL;

	*plan = (struct plan) { .syntax = *parsed->syntax.sides };
	if (!plan_probe(plan, resolver, &set->compile, error) &&
	    !may_wait_for_file(options, &resolver->programs, plan, error)) {
		if (!hint && is_suspect && !options->command && find_program(word))
			hint = "if it is a command to trace, put -- before it";
		return hint && hint(error, "%s", hint);
	}
	if (hint)
		notice("%s", hint);
	set->count++;
	set->nr_plain++;
	return true;
}

static bool plan_sides(struct probe_set *set, const struct parsed_probe *parsed,
		       struct resolver *resolver, struct error *error)
{
	const struct span_syntax *syntax = &parsed->syntax;
	bool is_in_programs = false;

	if (!plan_span(syntax, (u32)set->count + 1, &set->plans[set->count], resolver, &set->compile,
		       error))
		return false;
	for (size_t i = 0; i < syntax->nr_sides; i++)
		is_in_programs |= new_files_follow(set->options, &resolver->programs,
						   &syntax->sides[i]);
	if (is_in_programs)
		notice("a span is traced in the files that the cgroup has now, and in no later ones");
	set->count += syntax->nr_sides;
	return true;
}

/* The outer call gets the filters, and the inner ones the rest of the query. */
static bool plan_outer(struct probe_set *set, struct resolver *resolver, struct error *error)
{
	struct compile_options outer = set->compile;
	struct query *inner = &set->compile.query;

	outer.role = KWITNESS_ROLE_OUTER;
	outer.query.nr_keys = 0;
	outer.query.measured = (struct clause) {};
	set->compile.role = KWITNESS_ROLE_INNER;
	inner->nr_conditions = 0;
	inner->only_errors = false;
	inner->only_slow = false;
	set->plans[set->count++].syntax = set->outer;
	return plan_probe(set->plans, resolver, &outer, error);
}

static bool plan_kind(struct probe_set *set, bool spans, struct resolver *resolver,
		      struct error *left_out, struct error *error)
{
	for (const struct parsed_probe *parsed = set->parsed; parsed < set->parsed + set->nr_parsed;
	     parsed++) {
		if (!parsed->syntax.nr_starts == spans ||
		    (spans ? plan_sides : plan_plain)(set, parsed, resolver, error))
			continue;
		if (!parsed->is_optional)
			return false;
		if (!left_out->cause)
			*left_out = *error;
	}
	return true;
}

bool probe_set_plan(struct probe_set *set, struct resolver *resolver, const struct session *session,
		    struct error *error)
{
	const struct options *options = set->options;
	struct error left_out = {};
	size_t room = 1;

	set->compile = (struct compile_options) {
		.limits = session_limits(session),
		.string_size = options->string_size ?: DEFAULT_STRING_SIZE,
		.all_registers = options->regs,
		.kernel_stack = options->kstack,
		.user_stack_size = (u32)user_stack_size(options),
		.query = options->query,
		.max_keys = session->info.max_keys,
		.kernel = { resolver_find_kernel_struct, resolver },
		.role = options->query.only_unfinished ? KWITNESS_ROLE_HELD : KWITNESS_ROLE_NONE,
	};
	for (size_t i = 0; i < set->nr_parsed; i++)
		room += set->parsed[i].syntax.nr_sides;
	set->plans = pool_alloc(room * sizeof(*set->plans));
	if (options->within && !plan_outer(set, resolver, error))
		return false;
	set->plain = set->plans + set->count;
	if (!plan_kind(set, false, resolver, &left_out, error) ||
	    !plan_kind(set, true, resolver, &left_out, error))
		return false;
	if (set->plain == set->plans + set->count) {
		*error = left_out;
		return false;
	}
	if (options->within)
		leave_to_outer(set->plans, set->plain, set->nr_plain);
	merge_overlaps(set->plain, set->nr_plain, &set->compile);
	return true;
}
