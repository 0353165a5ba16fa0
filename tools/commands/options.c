// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "commands/option_table.h"
#include "commands/stat_options.h"

/* What getopt_long() returns for an operand, and the least that it returns for a long name. */
enum { CODE_OPERAND = 1, CODE_LONG = 256 };

/* The options of the command line, in their order. */
struct given {
	struct { const struct option_row *row; const char *text; } *items;
	size_t count;
};

static const char *const verb_names[NR_VERBS] = {
	[VERB_TRACE] = "trace", [VERB_STAT] = "stat", [VERB_LIST] = "list",
	[VERB_DEFINE] = "define", [VERB_CHECK] = "check",
	[VERB_RECORD] = "record", [VERB_REPORT] = "report", [VERB_RUN] = "run",
};

/* Returns the option's last argument, or NULL if it was not given. */
static const char *last_given(const struct given *given, const char *name)
{
	for (size_t i = given->count; i--;)
		if (!strcmp(given->items[i].row->name, name))
			return given->items[i].text;
	return NULL;
}

static bool take_verb(struct options *options, const char *word, struct error *error)
{
	struct nearest nearest = { .wanted = word };

	options->wants_help |= !strcmp(word, "help");
	options->wants_version |= !strcmp(word, "version");
	for (size_t verb = VERB_TRACE; verb < NR_VERBS; verb++) {
		if (!strcmp(word, verb_names[verb]))
			options->verb = verb;
		nearest_offer(&nearest, verb_names[verb]);
	}
	if (options->verb || options->wants_help || options->wants_version)
		return true;
	error_set(error, NULL, "there is no command '%s'", word);
	return !nearest_suggest(&nearest, error) &&
	       hint(error,
		    "there are trace, stat, run, record, report, list, define and check,\n"
		    "as in: kwitness trace vfs_read");
}

static bool fail_unknown(const char *word, struct error *error)
{
	const char *name = word + strspn(word, "-");
	struct nearest nearest = { .wanted = pool_strndup(name, strcspn(name, "=")),
				   .prefix = "--" };

	for (const struct option_row *row = option_table; row->name; row++) {
		if (name == word + 2 && !strcmp(row->name, nearest.wanted))
			return fail(error, "--%s takes no value", row->name);
		nearest_offer(&nearest, row->name);
	}
	error_set(error, NULL, "there is no option %s", word);
	nearest_suggest(&nearest, error);
	return hint(error, "'kwitness --help' lists them; a command to trace goes after --");
}

static bool verb_takes(enum verb verb, const char *name)
{
	for (const struct option_row *row = option_table; row->name; row++)
		if (row->verbs & 1 << verb && !strcmp(row->name, name))
			return true;
	return false;
}

static bool fail_misplaced(enum verb verb, const struct option_row *row, struct error *error)
{
	static const enum verb siblings[NR_VERBS] = {
		[VERB_TRACE] = VERB_STAT, [VERB_STAT] = VERB_TRACE,
		[VERB_RECORD] = VERB_REPORT, [VERB_REPORT] = VERB_RECORD,
	};

	error_set(error, NULL, "%s takes no -%c%s", verb_names[verb], row->letter ?: '-',
		  row->letter ? "" : row->name);
	if (row->hint[verb])
		return hint(error, "%s", row->hint[verb]);
	return verb_takes(siblings[verb], row->name) &&
	       hint(error, "kwitness %s does", verb_names[siblings[verb]]);
}

static bool check_combination(const struct options *options, const struct given *given,
			      struct error *error)
{
	const char *verb = verb_names[options->verb];

	for (size_t i = 0; i < given->count; i++)
		if (!verb_takes(options->verb, given->items[i].row->name))
			return fail_misplaced(options->verb, given->items[i].row, error);
	if (options->verb == VERB_CHECK)
		return (!options->nr_probes && !options->command) ||
		       fail(error, "check takes no operands");
	if (options->verb == VERB_REPORT && options->nr_probes > 1)
		return fail(error, "report reads one file, and '%s' would be a second",
			    options->probes[1]);
	if (options->verb == VERB_RUN)
		return (!options->nr_probes && !options->command && !options->shows_recipe) ||
		       fail(error, "a recipe's name comes first, as in: kwitness run opensnoop");
	if (!options->nr_probes && !options->optional.count && options->verb != VERB_REPORT)
		return fail(error, "%s needs a function", verb) ||
		       hint(error, "for example: kwitness %s 'vfs_*'", verb);
	if (options->command && !verb_traces(options->verb))
		return fail(error, "%s runs no command", verb);
	if (options->within && options->query.only_unfinished)
		return fail(error, "--within and --unfinished cannot be combined");
	if (options->interval_ns && options->query.only_unfinished)
		return fail(error, "--unfinished is known only at the end, so it takes no --interval");
	if (options->children && !options->nr_pids)
		return fail(error, "--children is for the processes of -p") ||
		       hint(error, "a command's children are traced without it");
	if (options->command && options->nr_pids)
		return fail(error, "-p and a command contradict each other: no task is both") ||
		       hint(error, "to trace a process for a while, use -p with --time");
	return true;
}

static bool take_words(int argc, char **argv, struct options *options, struct given *given,
		       struct error *error)
{
	const char *letters = "-:";
	struct option *longs = NULL;
	int long_code = CODE_LONG;
	size_t nr_longs = 0;

	for (const struct option_row *row = option_table; row->name; row++) {
		long_code += nr_longs && strcmp(row->name, row[-1].name) != 0;
		*pool_append(longs, nr_longs) =
			(struct option) { row->name, !!row->argument, NULL, long_code };
		if (row->letter)
			letters = pool_printf("%s%c%s", letters, row->letter,
					      row->argument ? ":" : "");
	}
	pool_append(longs, nr_longs);

	for (optind = 0; ;) {
		const char *word = argv[optind ?: 1];
		int index = 0, code = getopt_long(argc, argv, letters, longs, &index);
		const struct option_row *row = &option_table[index];

		if (code == -1)
			return true;
		if (code == ':')
			return fail(error, "%s needs a value", word);
		/* getopt accepts abbreviations, which a later option could make ambiguous. */
		if (code == '?' ||
		    (code >= CODE_LONG && strcspn(word + 2, "=") != strlen(row->name)))
			return fail_unknown(word, error);
		if (code == CODE_OPERAND) {
			if (options->verb)
				*pool_append(options->probes, options->nr_probes) = optarg;
			else if (!take_verb(options, optarg, error))
				return false;
			continue;
		}
		while (code < CODE_LONG && row->letter != code)
			row++;
		if (row->once && last_given(given, row->name))
			return fail(error, "--%s can be given only once", row->name);
		if (!row->late && !row->take(row, options, optarg, error))
			return false;
		pool_append(given->items, given->count)->row = row;
		given->items[given->count - 1].text = optarg ?: "";
	}
}

bool parse_options(int argc, char **argv, struct options *options, struct error *error)
{
	struct given given = {};
	int end = 1;

	*options = (struct options) {};
	while (end < argc && strcmp(argv[end], "--") != 0)
		end++;
	if (end + 1 < argc)
		options->command = argv + end + 1;
	if (!take_words(end, argv, options, &given, error))
		return false;
	if (options->wants_help || options->wants_version)
		return true;
	if (!options->verb)
		return fail(error, "what to do? There are trace, stat, run, record, report, list, "
				   "define and check") ||
		       hint(error, "'kwitness --help' has examples");
	if (end + 1 == argc)
		return fail(error, "there is no command after --");
	if (!check_combination(options, &given, error))
		return false;
	for (const struct option_row *row = option_table; row->name; row++) {
		const char *text = last_given(&given, row->name);

		if (text && row->late && row->verbs & 1 << options->verb &&
		    !row->take(row, options, text, error))
			return false;
	}
	if (options->verb == VERB_RECORD) {
		options->format = FORMAT_RECORDING;
		if (!last_given(&given, "output"))
			options->output = DEFAULT_RECORDING;
	}
	if (!settle_weight(options, error) ||
	    (options->verb == VERB_STAT && !settle_stat(options, error)))
		return false;
	if (options->stack_size && !options->ustack)
		return fail(error, "--stack-size is for user stacks") ||
		       hint(error, options->verb == VERB_STAT ? "add --by '$ustack'" : "add --ustack");
	return !options->tree || options->format == FORMAT_TEXT ||
	       fail(error, "--tree arranges text, and no other format") ||
	       hint(error, "in JSON, a call lies within its caller's time_ns and duration_ns");
}
