// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "base/quantity.h"
#include "commands/options.h"
#include "commands/probe_file.h"
#include "commands/query_options.h"

enum {
	OPT_OPERAND = 1,
	OPT_JSON = 256, OPT_REGS, OPT_TIME, OPT_COUNT, OPT_BUFFER, OPT_MAX_CALLS, OPT_STRING_SIZE,
	OPT_HOOK, OPT_VMLINUX, OPT_DEBUG_DIR, OPT_KSTACK, OPT_USTACK, OPT_STACK_SIZE, OPT_FORMAT,
	OPT_IF, OPT_SLOWER, OPT_ERRORS, OPT_COMM, OPT_CGROUP, OPT_BY, OPT_OF, OPT_INTERVAL,
	OPT_TREE,
};

static const struct option long_options[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "pid", required_argument, NULL, 'p' },
	{ "all", no_argument, NULL, 'a' },
	{ "output", required_argument, NULL, 'o' },
	{ "file", required_argument, NULL, 'f' },
	{ "tree", no_argument, NULL, OPT_TREE },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "regs", no_argument, NULL, OPT_REGS },
	{ "kstack", no_argument, NULL, OPT_KSTACK },
	{ "ustack", no_argument, NULL, OPT_USTACK },
	{ "stack-size", required_argument, NULL, OPT_STACK_SIZE },
	{ "time", required_argument, NULL, OPT_TIME },
	{ "count", required_argument, NULL, OPT_COUNT },
	{ "buffer", required_argument, NULL, OPT_BUFFER },
	{ "max-calls", required_argument, NULL, OPT_MAX_CALLS },
	{ "string-size", required_argument, NULL, OPT_STRING_SIZE },
	{ "hook", required_argument, NULL, OPT_HOOK },
	{ "vmlinux", required_argument, NULL, OPT_VMLINUX },
	{ "debug-dir", required_argument, NULL, OPT_DEBUG_DIR },
	{ "format", required_argument, NULL, OPT_FORMAT },
	{ "if", required_argument, NULL, OPT_IF },
	{ "slower", required_argument, NULL, OPT_SLOWER },
	{ "errors", no_argument, NULL, OPT_ERRORS },
	{ "comm", required_argument, NULL, OPT_COMM },
	{ "cgroup", required_argument, NULL, OPT_CGROUP },
	{ "by", required_argument, NULL, OPT_BY },
	{ "of", required_argument, NULL, OPT_OF },
	{ "interval", required_argument, NULL, OPT_INTERVAL },
	{}
};

static const char *const verbs[] = {
	[VERB_TRACE] = "trace", [VERB_STAT] = "stat", [VERB_LIST] = "list",
	[VERB_DEFINE] = "define", [VERB_CHECK] = "check",
	[VERB_RECORD] = "record", [VERB_REPORT] = "report",
};

static const char *name_of(int code)
{
	const struct option *option = long_options;

	while (option->val != code)
		option++;
	return code < OPT_JSON ? pool_printf("-%c", code) : pool_printf("--%s", option->name);
}

static bool take_quantity(int code, bool (*parse)(const char *, u64 *), const char *examples,
			  u64 *quantity, struct error *error)
{
	return (parse(optarg, quantity) && *quantity) ||
	       fail(error, "%s takes %s, above zero; not '%s'", name_of(code), examples, optarg);
}

static bool fail_repeated(int code, struct error *error)
{
	return fail(error, "%s can be given only once", name_of(code));
}

static bool take_name(int code, const char *what, const char **name, struct error *error)
{
	if (*name)
		return fail_repeated(code, error);
	*name = optarg;
	return *optarg || fail(error, "%s takes %s, and this one is empty", name_of(code), what);
}

/* "12", "12,34", or what pidof and pgrep print. */
static bool take_pids(struct options *options, struct error *error)
{
	static const char separators[] = ", \t\n";
	const char *at = optarg + strspn(optarg, separators);

	do {
		size_t digits = strspn(at, "0123456789");
		unsigned long pid = strtoul(at, NULL, 10);

		if (!digits || !pid || pid > INT_MAX || !strchr(separators, at[digits]))
			return fail(error,
				    "-p takes a process id, or several with commas; not '%s'",
				    optarg) ||
			       hint(error,
				    "for a running program by name, write -p \"$(pidof NAME)\"");
		*pool_append(options->pids, options->nr_pids) = (pid_t)pid;
		at += digits + strspn(at + digits, separators);
	} while (*at);
	return true;
}

static bool take_verb(struct options *options, const char *word, struct error *error)
{
	struct nearest nearest = { .wanted = word };

	options->wants_help |= !strcmp(word, "help");
	options->wants_version |= !strcmp(word, "version");
	for (size_t verb = VERB_TRACE; verb < ARRAY_SIZE(verbs); verb++) {
		if (!strcmp(word, verbs[verb]))
			options->verb = verb;
		nearest_offer(&nearest, verbs[verb]);
	}
	if (options->verb || options->wants_help || options->wants_version)
		return true;
	error_set(error, NULL, "there is no command '%s'", word);
	return !nearest_suggest(&nearest, error) &&
	       hint(error,
		    "there are trace, stat, record, report, list, define and check,\n"
		    "as in: kwitness trace vfs_read");
}

static bool take_option(struct options *options, int code, struct error *error)
{
	switch (code) {
	case OPT_OPERAND:
		if (!options->verb)
			return take_verb(options, optarg, error);
		*pool_append(options->probes, options->nr_probes) = optarg;
		break;
	case 'h':
		options->wants_help = true;
		break;
	case 'V':
		options->wants_version = true;
		break;
	case 'p':
		return take_pids(options, error);
	case 'a':
		options->all_tasks = true;
		break;
	case 'o':
		options->output = strcmp(optarg, "-") != 0 ? optarg : NULL;
		break;
	case 'f':
		return take_probe_file(options, optarg, error);
	case OPT_TREE:
		options->tree = true;
		break;
	case OPT_JSON:
		options->format = FORMAT_JSON;
		break;
	case OPT_REGS:
		options->regs = true;
		break;
	case OPT_KSTACK:
		options->kstack = true;
		break;
	case OPT_USTACK:
		options->ustack = true;
		break;
	case OPT_STACK_SIZE:
		return take_quantity(code, parse_size, "a size such as 16K or 1M",
				     &options->stack_size, error);
	case OPT_TIME:
		return take_quantity(code, parse_duration, "a time such as 5s, 250ms or 2m",
				     &options->time_ns, error);
	case OPT_COUNT:
		return take_quantity(code, parse_count, "a number", &options->count, error);
	case OPT_BUFFER:
		return take_quantity(code, parse_size, "a size such as 512K or 16M",
				     &options->buffer, error);
	case OPT_MAX_CALLS:
		return take_quantity(code, parse_count, "a number", &options->max_calls, error);
	case OPT_STRING_SIZE:
		return take_quantity(code, parse_size, "a size such as 128 or 2K",
				     &options->string_size, error);
	case OPT_HOOK:
		options->only_kprobes = !strcmp(optarg, "kprobe");
		return options->only_kprobes || !strcmp(optarg, "auto") ||
		       fail(error, "--hook takes auto or kprobe, not '%s'", optarg);
	case OPT_IF:
		return take_condition(&options->query, optarg, error);
	case OPT_SLOWER:
		return take_least_duration(&options->query, optarg, error);
	case OPT_ERRORS:
		options->query.only_errors = true;
		break;
	case OPT_COMM:
		return take_name(code, "a task's name", &options->comm, error);
	case OPT_CGROUP:
		return take_name(code, "a cgroup's path", &options->cgroup, error);
	case OPT_BY:
		return take_keys(&options->query, optarg, error);
	case OPT_OF:
		return options->query.measured.text ? fail_repeated(code, error) :
			take_measured(&options->query, optarg, error);
	case OPT_INTERVAL:
		return take_quantity(code, parse_duration, "a time such as 1s, 500ms or 2m",
				     &options->interval_ns, error) &&
		       (options->interval_ns >= NS_PER_SECOND / 100 ||
			fail(error, "--interval must be 10ms at least"));
	case OPT_VMLINUX:
		options->search.vmlinux = optarg;
		break;
	case OPT_DEBUG_DIR:
		*pool_append(options->search.folders.items, options->search.folders.count) = optarg;
		break;
	}
	return true;
}

static bool fail_unknown(const char *word, struct error *error)
{
	const char *name = word + strspn(word, "-");
	struct nearest nearest = { .wanted = pool_strndup(name, strcspn(name, "=")),
				   .prefix = "--" };

	for (const struct option *option = long_options; option->name; option++) {
		if (name == word + 2 && !strcmp(option->name, nearest.wanted))
			return fail(error, "--%s takes no value", option->name);
		nearest_offer(&nearest, option->name);
	}
	error_set(error, NULL, "there is no option %s", word);
	nearest_suggest(&nearest, error);
	return hint(error, "'kwitness --help' lists them; a command to trace goes after --");
}

/* getopt takes any unique beginning, which a later option could make ambiguous. */
static bool is_abbreviated(const char *word, int index)
{
	return index >= 0 && strcspn(word + 2, "=") != strlen(long_options[index].name);
}

static bool applies_to_report(int code)
{
	return code == OPT_OPERAND || code == 'o' || code == OPT_FORMAT || code == OPT_JSON ||
	       code == 'p' || code == OPT_COMM || code == OPT_IF || code == OPT_SLOWER ||
	       code == OPT_ERRORS || code == OPT_COUNT || code == OPT_TREE;
}

static bool applies_to(enum verb verb, int code)
{
	if (verb == VERB_REPORT)
		return applies_to_report(code);
	if (verb == VERB_RECORD)
		return code != OPT_JSON && code != OPT_TREE && applies_to(VERB_TRACE, code);
	switch (code) {
	case OPT_OPERAND:
	case OPT_VMLINUX:
	case OPT_DEBUG_DIR:
		return true;
	case 'f':
		return verb != VERB_CHECK;
	case OPT_TREE:
		return verb == VERB_TRACE;
	case OPT_FORMAT:
		return verb == VERB_DEFINE || verb == VERB_STAT;
	case OPT_BY:
	case OPT_OF:
	case OPT_INTERVAL:
		return verb == VERB_STAT;
	case OPT_REGS:
	case OPT_KSTACK:
	case OPT_USTACK:
	case OPT_STACK_SIZE:
	case OPT_COUNT:
		return verb == VERB_TRACE;
	default:
		return verb == VERB_TRACE || verb == VERB_STAT ||
		       (verb == VERB_LIST && (code == OPT_JSON || code == 'p'));
	}
}

static bool fail_misplaced(enum verb verb, int code, struct error *error)
{
	error_set(error, NULL, "%s takes no %s", verbs[verb], name_of(code));
	if (verb == VERB_REPORT && code == OPT_CGROUP)
		return hint(error, "a recording does not tell cgroups: give it to kwitness record");
	if (verb == VERB_REPORT || verb == VERB_RECORD) {
		verb = verb == VERB_REPORT ? VERB_RECORD : VERB_REPORT;
		return applies_to(verb, code) && hint(error, "kwitness %s does", verbs[verb]);
	}
	if (verb == VERB_STAT && code == OPT_COUNT)
		return hint(error, "end it with --time, Ctrl-C or a command");
	if (verb == VERB_TRACE && code == OPT_FORMAT)
		return hint(error, "it writes text, or JSON with --json");
	return (verb == VERB_TRACE || verb == VERB_STAT) &&
	       hint(error, "kwitness %s does", verbs[verb == VERB_STAT ? VERB_TRACE : VERB_STAT]);
}

/* What it means depends on the command, which may come after it. */
static bool take_format(struct options *options, const char *name, struct error *error)
{
	static const char *const names[] = {
		[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_PROMETHEUS] = "prometheus",
		[FORMAT_CHROME] = "chrome", [FORMAT_FOLDED] = "folded",
		[FORMAT_FLAMEGRAPH] = "flamegraph",
	};
	bool is_report = options->verb == VERB_REPORT;

	if (options->verb == VERB_DEFINE) {
		options->for_debugfs = !strcmp(name, "debugfs");
		return options->for_debugfs || !strcmp(name, "tracefs") ||
		       fail(error, "--format takes tracefs or debugfs, not '%s'", name);
	}
	for (size_t format = 0; format < ARRAY_SIZE(names); format++) {
		if (strcasecmp(name, names[format]) != 0 ||
		    (is_report ? format == FORMAT_PROMETHEUS : format > FORMAT_PROMETHEUS))
			continue;
		if (options->format == FORMAT_JSON && format != FORMAT_JSON)
			return fail(error, "--json and --format %s contradict each other", name);
		options->format = format;
		return true;
	}
	return fail(error, "--format takes text, json%s, not '%s'",
		    is_report ? ", chrome, folded or flamegraph" : " or prometheus", name);
}

static bool check_combination(const struct options *options, const int *codes, size_t nr_codes,
			      struct error *error)
{
	const char *verb = verbs[options->verb];

	for (size_t i = 0; i < nr_codes; i++)
		if (!applies_to(options->verb, codes[i]))
			return fail_misplaced(options->verb, codes[i], error);
	if (options->verb == VERB_CHECK)
		return (!options->nr_probes && !options->command) ||
		       fail(error, "check takes no operands");
	if (options->verb == VERB_REPORT && options->nr_probes > 1)
		return fail(error, "report reads one file, and '%s' would be a second",
			    options->probes[1]);
	if (!options->nr_probes && options->verb != VERB_REPORT)
		return fail(error, "%s needs a function", verb) ||
		       hint(error, "for example: kwitness %s 'vfs_*'", verb);
	if (options->command && !verb_traces(options->verb))
		return fail(error, "%s runs no command", verb);
	if (options->stack_size && !options->ustack)
		return fail(error, "--stack-size is for user stacks") ||
		       hint(error, "add --ustack");
	if (options->command && options->nr_pids)
		return fail(error, "-p and a command contradict each other: no task is both") ||
		       hint(error, "to trace a process for a while, use -p with --time");
	return true;
}

static void choose_recording(struct options *options, const int *codes, size_t nr_codes)
{
	options->format = FORMAT_RECORDING;
	for (size_t i = 0; i < nr_codes; i++)
		if (codes[i] == 'o')
			return;
	options->output = DEFAULT_RECORDING;
}

bool parse_options(int argc, char **argv, struct options *options, struct error *error)
{
	const char *format = NULL;
	size_t nr_codes = 0;
	int *codes = NULL;
	int end = 1;

	*options = (struct options) {};
	while (end < argc && strcmp(argv[end], "--") != 0)
		end++;
	if (end + 1 < argc)
		options->command = argv + end + 1;

	for (optind = 0; ;) {
		const char *word = argv[optind ?: 1];
		int index = -1, code = getopt_long(end, argv, "-:hVp:ao:f:", long_options, &index);

		if (code == -1)
			break;
		if (code == ':')
			return fail(error, "%s needs a value", word);
		if (code == '?' || is_abbreviated(word, index))
			return fail_unknown(word, error);
		if (!take_option(options, code, error))
			return false;
		if (code == OPT_FORMAT)
			format = optarg;
		*pool_append(codes, nr_codes) = code;
	}
	if (options->wants_help || options->wants_version)
		return true;
	if (!options->verb)
		return fail(error, "what to do? There are trace, stat, record, report, list, "
				   "define and check") ||
		       hint(error, "'kwitness --help' has examples");
	if (end + 1 == argc)
		return fail(error, "there is no command after --");
	if (options->verb == VERB_RECORD)
		choose_recording(options, codes, nr_codes);
	options->query.is_aggregated = options->verb == VERB_STAT;
	return check_combination(options, codes, nr_codes, error) &&
	       (!format || take_format(options, format, error)) &&
	       (!options->tree || options->format == FORMAT_TEXT ||
		fail(error, "--tree arranges text, and no other format") ||
		hint(error, "in JSON, a call lies within its caller's time_ns and duration_ns"));
}
