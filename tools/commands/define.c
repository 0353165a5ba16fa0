// SPDX-License-Identifier: GPL-2.0
/* kwitness define: prints nothing unless every probe can be defined. */
#include <errno.h>
#include <string.h>

#include "base/pool.h"
#include "commands/commands.h"
#include "commands/scopes.h"
#include "define/definition.h"

/* What one site makes of a probe. */
struct draft {
	const struct site *site;
	const char *address;
	struct arguments arguments;
	bool has_return;
	struct error problem;	/* has a cause if the place cannot be spelt */
	struct error *errors;	/* one for each value */
};

static bool add_value(struct draft *draft, const struct speller *speller, const struct scope *scope,
		      const struct value_syntax *value)
{
	const char *problem = site_return_problem(draft->site);

	if (problem && value_needs_return(value))
		return fail_at(speller->error, value->at, "%s", problem);
	return add_arguments(speller, scope, value, &draft->arguments);
}

static void make_draft(struct draft *draft, const struct probe_syntax *probe, bool for_debugfs)
{
	struct speller speller = { .site = draft->site, .for_debugfs = for_debugfs };
	struct scope scope;

	draft->errors = pool_alloc(probe->nr_values * sizeof(*draft->errors));
	site_text(draft->site, &draft->address, &draft->problem);
	describe_image_site(draft->site, &scope);
	for (size_t i = 0; i < probe->nr_values; i++)
		draft->has_return |= scope.has_return && value_needs_return(&probe->values[i]);
	speller.is_one_return_line = for_debugfs && draft->has_return;
	for (size_t i = 0; i < probe->nr_values; i++) {
		const struct value_syntax *value = &probe->values[i];
		size_t before = draft->arguments.count;

		/*
		 * Without types there is no $params, which is no error if the user did not ask for
		 * it.
		 */
		if (!value->at && !scope.prototype) {
			notice("%s gets no arguments: %s", scope.function, scope.caveat);
			continue;
		}
		speller.error = &draft->errors[i];
		if (!add_value(draft, &speller, &scope, value) && draft->arguments.count == before)
			*pool_append(draft->arguments.items, draft->arguments.count) =
				(struct argument) {
					.name = value->key, .problem.cause = speller.error->cause
				};
	}
}

static bool take_error(const struct error *from, struct error *error)
{
	*error = (struct error) { from->cause, from->hint, from->at, error->source };
	return false;
}

/* A name means all of its copies, so a value has to be there in only one of them. */
static bool check_values(const struct draft *drafts, size_t count, size_t nr_values,
			 struct error *error)
{
	for (size_t value = 0; value < nr_values; value++) {
		size_t i = 0;

		while (i < count && (drafts[i].problem.cause || drafts[i].errors[value].cause))
			i++;
		if (i == count)
			return take_error(drafts->problem.cause ? &drafts->problem :
					  &drafts->errors[value], error);
	}
	return true;
}

static bool lacks_a_value(const struct draft *draft, size_t nr_values)
{
	for (size_t i = 0; i < nr_values; i++)
		if (draft->errors[i].cause)
			return true;
	return false;
}

static bool add_drafts(struct event_lines *lines, const struct probe_syntax *probe,
		       struct draft *drafts, size_t count, struct error *error)
{
	size_t nr_skipped = 0, before = lines->count;

	for (struct draft *draft = drafts; draft < drafts + count; draft++) {
		if (draft->problem.cause)
			notice("%s", draft->problem.cause);
		else if (probe->target.is_pattern && lacks_a_value(draft, probe->nr_values))
			nr_skipped++;
		else if (!add_definition(lines, draft->site, draft->address, &draft->arguments,
					 draft->has_return, error))
			return false;
	}
	if (lines->count == before)
		return fail_at(error, probe->target.function_at, "no match has all these values");
	if (nr_skipped)
		notice("%s: skipped %zu without those values", probe->target.function, nr_skipped);
	return true;
}

static bool check_format(const struct offline_image *image, const struct target_scope *scope,
			 bool for_debugfs, struct error *error)
{
	const struct arch *arch = image->machine.arch;

	if (for_debugfs && arch->is_foreign)
		return fail(error, "%s is for %s, and kwitness.ko runs only on x86_64, arm64 and "
				   "ppc64le", image->path, arch->name) ||
		       hint(error, "leave out --format debugfs");
	if (!for_debugfs && scope->tracefs_cannot)
		return fail_for_tracefs(image, scope->tracefs_cannot, error);
	if (image->machine.lacks_probes)
		notice("mainline Linux has no kprobes or uprobes on %s, so it would refuse this",
		       arch->name);
	return true;
}

static bool define_probe(struct event_lines *lines, struct files *files, const char *text,
			 struct error *error)
{
	static struct node params = { .kind = NODE_SPECIAL, .name = "params" };
	const struct target_scope *scope;
	struct offline_image *image;
	struct probe_syntax probe;
	struct sites sites = {};
	struct draft *drafts;

	scope = parse_probe(text, &probe, error) ? scope_of_probe(&probe, NULL, error) : NULL;
	if (!scope || !scope->find_image(files, &probe, &image, error) ||
	    !check_format(image, scope, lines->for_debugfs, error))
		return false;
	/* The types of the probe's literals depend on the machine, so it is parsed again. */
	data_model = image->machine.model;
	if (!parse_probe(text, &probe, error) ||
	    !scope->match_in_image(image, &probe.target, &sites, error))
		return false;
	if (probe.condition)
		return fail_at(error, probe.condition->at,
			       "a definition cannot hold a condition") ||
		       hint(error, "tracefs takes one in the event's file \"filter\"");
	if (!probe.nr_values)
		*pool_append(probe.values, probe.nr_values) = (struct value_syntax) {
			.key = "$params", .expression = &params
		};
	drafts = pool_alloc(sites.count * sizeof(*drafts));
	for (size_t i = 0; i < sites.count; i++) {
		sites.items[i].is_point |= probe.target.is_point;
		drafts[i].site = &sites.items[i];
		make_draft(&drafts[i], &probe, lines->for_debugfs);
	}
	return check_values(drafts, sites.count, probe.nr_values, error) &&
	       add_drafts(lines, &probe, drafts, sites.count, error);
}

int run_define(const struct options *options)
{
	struct event_lines lines = { .for_debugfs = options->for_debugfs };
	struct error error = {};
	struct files files;
	bool is_good = files_init(&files, &options->search, &error);

	for (size_t i = 0; is_good && i < options->nr_probes; i++) {
		error = (struct error) {};
		is_good = define_probe(&lines, &files, options->probes[i], &error);
	}
	if (!is_good) {
		error_print(&error);
		return STATUS_USAGE;
	}
	for (size_t i = 0; i < lines.count; i++)
		puts(lines.lines[i]);
	if (!fflush(stdout) && !ferror(stdout))
		return STATUS_OK;
	notice("cannot write the definitions: %s", strerror(errno));
	return STATUS_FAILED;
}
