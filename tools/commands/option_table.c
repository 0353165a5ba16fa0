// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/quantity.h"
#include "commands/option_table.h"
#include "commands/probe_file.h"
#include "commands/query_options.h"
#include "debuginfo/debuginfod.h"

#define PARSER(name)									\
	static bool name(const struct option_row *row, struct options *options,		\
			 const char *text, struct error *error)
#define RESULT(type) (*(type *)((char *)options + row->offset))

PARSER(take_flag)
{
	RESULT(bool) = true;
	return true;
}

/* The row's argument is "first|second", and the second sets the flag. */
PARSER(take_either)
{
	const char *first = pool_strndup(row->argument, strcspn(row->argument, "|"));
	const char *second = row->argument + strlen(first) + 1;

	RESULT(bool) = !strcmp(text, second);
	return RESULT(bool) || !strcmp(text, first) ||
	       fail(error, "--%s takes %s or %s, not '%s'", row->name, first, second, text);
}

PARSER(take_quantity)
{
	return (row->parse_quantity(text, &RESULT(u64)) && RESULT(u64)) ||
	       fail(error, "--%s takes %s, above zero; not '%s'", row->name, row->expected, text);
}

PARSER(take_text)
{
	RESULT(const char *) = text;
	return *text || !row->expected ||
	       fail(error, "--%s takes %s, and this one is empty", row->name, row->expected);
}

PARSER(take_query)
{
	return row->parse_query(&options->query, text, error);
}

PARSER(take_probes)
{
	return take_probe_file(options, text, error);
}

/* Takes "12", "12,34", or what pidof and pgrep print. */
PARSER(take_pids)
{
	static const char separators[] = ", \t\n";
	const char *at = text + strspn(text, separators);

	do {
		size_t digits = strspn(at, "0123456789");
		unsigned long pid = strtoul(at, NULL, 10);

		if (!digits || !pid || pid > INT_MAX || !strchr(separators, at[digits]))
			return fail(error, "-p takes %s; not '%s'", row->expected, text) ||
			       hint(error,
				    "for a running program by name, write -p \"$(pidof NAME)\"");
		*pool_append(options->pids, options->nr_pids) = (pid_t)pid;
		at += digits + strspn(at + digits, separators);
	} while (*at);
	return true;
}

PARSER(take_interval)
{
	return take_quantity(row, options, text, error) &&
	       (RESULT(u64) >= NS_PER_SECOND / 100 ||
		fail(error, "--interval must be 10ms at least"));
}

PARSER(take_output)
{
	options->output = strcmp(text, "-") != 0 ? text : NULL;
	return true;
}

PARSER(take_json)
{
	options->format = FORMAT_JSON;
	return true;
}

PARSER(take_format)
{
	static const char *const names[] = {
		[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_PROMETHEUS] = "prometheus",
		[FORMAT_CHROME] = "chrome", [FORMAT_FOLDED] = "folded",
		[FORMAT_FLAMEGRAPH] = "flamegraph",
	};

	for (size_t format = 0; format < ARRAY_SIZE(names); format++) {
		if (strcasecmp(text, names[format]) != 0 || !strstr(row->argument, names[format]))
			continue;
		if (options->format == FORMAT_JSON && format != FORMAT_JSON)
			return fail(error, "--json and --format %s contradict each other", text);
		options->format = format;
		return true;
	}
	return fail(error, "--format takes %s, not '%s'", row->expected, text);
}

PARSER(take_optional)
{
	*pool_append(options->optional.items, options->optional.count) = text;
	return true;
}

PARSER(take_sort)
{
	static const char *const names[] = {
		[SORT_BY_COUNT] = "count", [SORT_BY_SUM] = "sum", [SORT_BY_MAX] = "max"
	};

	for (enum sort sort = SORT_BY_COUNT; sort <= SORT_BY_MAX; sort++) {
		options->ranking.sort = sort;
		if (!strcasecmp(text, names[sort]))
			return true;
	}
	return fail(error, "--sort takes count, sum or max, not '%s'", text);
}

PARSER(take_debug_dir)
{
	*pool_append(options->search.folders.items, options->search.folders.count) = text;
	return true;
}

PARSER(take_debuginfod)
{
	return debuginfod_allow(error);
}

/* A member that is not of the type which the parser writes fails to compile. */
#define INTO(type, member) .offset = \
	_Generic(((struct options *)0)->member, typeof(type) : offsetof(struct options, member))
#define FLAG(member) .take = take_flag, INTO(bool, member)
#define EITHER(member) .take = take_either, INTO(bool, member)
#define TEXT(member, what) .take = take_text, INTO(const char *, member), .expected = (what)
#define QUANTITY(member, parse, what) \
	.take = take_quantity, INTO(u64, member), .parse_quantity = (parse), .expected = (what)
#define QUERY(parse) .take = take_query, .parse_query = (parse)

enum {
	TRACE = 1 << VERB_TRACE, STAT = 1 << VERB_STAT, RECORD = 1 << VERB_RECORD,
	REPORT = 1 << VERB_REPORT, LIST = 1 << VERB_LIST, DEFINE = 1 << VERB_DEFINE,
	CHECK = 1 << VERB_CHECK, RUN = 1 << VERB_RUN, TRACING = TRACE | STAT | RECORD,
};

const struct option_row option_table[] = {
	{ "file", "FILE", 'f', TRACING | LIST | DEFINE, .heading = "Which functions",
	  .take = take_probes, .help = { "more probes, one on each line; # begins a comment" } },
	{ "optional", "PROBE", 0, TRACING, .take = take_optional,
	  .help = { "a probe that is left out if this machine lacks it" } },

	{ "pid", "PID[,PID]", 'p', TRACING | REPORT | LIST, .heading = "Which tasks",
	  .take = take_pids, .expected = "a process id, or several with commas",
	  .help = { "these processes, their threads and their later children",
		    [VERB_REPORT] = "these processes (or threads' processes), but no children",
		    [VERB_LIST] = "look for programs and libraries in these processes" } },
	{ "children", NULL, 0, TRACING | LIST, FLAG(children),
	  .help = { "with -p: the descendants that exist already, too" },
	  .hint[VERB_REPORT] = "a recording does not tell which processes are children" },
	{ "all", NULL, 'a', TRACING, FLAG(all_tasks),
	  .help = { "all tasks, even with a COMMAND" } },
	{ "comm", "NAME", 0, TRACING | REPORT, TEXT(comm, "a task's name"), .once = true,
	  .help = { "of those, only tasks with this name" } },
	{ "cgroup", "PATH", 0, TRACING | LIST, TEXT(cgroup, "a cgroup's path"), .once = true,
	  .help = { "of those, only tasks in or below this cgroup (version 2)",
		    [VERB_LIST] = "look for them in the processes of this cgroup" },
	  .hint[VERB_REPORT] = "a recording does not tell cgroups: give it to kwitness record" },

	{ "if", "EXPR", 0, TRACING | REPORT, .heading = "Which calls (all must hold)",
	  QUERY(take_condition),
	  .help = { "those for which EXPR is true, as in '$comm == \"cat\"';\n"
		    "it can have == != < <= > >= && || !, and ~ for a pattern",
		    [VERB_REPORT] = "those for which EXPR is true; it sees the recorded\n"
				    "values, $retval, $duration, $comm, $pid and $tid" } },
	{ "slower", "TIME", 0, TRACING | REPORT, QUERY(take_least_duration),
	  .help = { "those that take at least so long, such as 10ms" } },
	{ "errors", NULL, 0, TRACING | REPORT, FLAG(query.only_errors),
	  .help = { "those that return a negative number or an ERR_PTR, or\n"
		    "that fail as the C library's functions do" } },
	{ "within", "PROBE", 0, TRACING, TEXT(within, "a probe"), .once = true,
	  .help = { "those made inside a call of PROBE, by its task; the three\n"
		    "filters above then judge that call, for its whole tree" } },
	{ "unfinished", NULL, 0, TRACING, FLAG(query.only_unfinished),
	  .help = { "the calls and spans that are still open at the end" } },

	{ "kstack", NULL, 0, TRACE | RECORD, .heading = "What a record holds", FLAG(kstack),
	  .help = { "add the kernel stack" } },
	{ "ustack", NULL, 0, TRACE | RECORD, FLAG(ustack), .help = { "add the user stack" } },
	{ "regs", NULL, 0, TRACE | RECORD, FLAG(regs),
	  .help = { "add the general registers, at entry and at return" } },

	{ "by", "VALUE[,VALUE]", 0, STAT, .heading = "What stat counts", QUERY(take_keys),
	  .help = { "one histogram for each key, which may be $kstack or $ustack" } },
	{ "of", "EXPR", 0, STAT, QUERY(take_measured), .once = true,
	  .help = { "an integer to measure, instead of the duration" } },
	{ "interval", "TIME", 0, STAT, .take = take_interval, INTO(u64, interval_ns),
	  .parse_quantity = parse_duration, .expected = "a time such as 1s, 500ms or 2m",
	  .help = { "report so often, and not only at the end" } },
	{ "weight", "count|duration|VALUE", 0, STAT | REPORT, TEXT(weight, "what to add up"),
	  .help = { "what folded and flamegraph add up (count)" } },

	{ "output", "FILE", 'o', TRACING | REPORT, .heading = "Output", .take = take_output,
	  .help = { "write there, instead of to standard output",
		    [VERB_RECORD] = "instead of " DEFAULT_RECORDING "; - is standard output" } },
	{ "json", NULL, 0, TRACE | STAT | REPORT | LIST, .take = take_json,
	  .help = { "write JSON Lines" } },
	{ "tree", NULL, 0, TRACE | REPORT, FLAG(tree),
	  .help = { "each call above those that it made, which are indented" } },
	{ "table", NULL, 0, STAT, FLAG(table),
	  .help = { "one line for each key, instead of a histogram" } },
	{ "top", "N", 0, STAT, QUANTITY(ranking.top, parse_count, "a number"),
	  .help = { "only the first N keys" } },
	{ "sort", "count|sum|max", 0, STAT, .take = take_sort,
	  .help = { "the keys of all probes together, from the highest down" } },
	{ "clock", "start|wall", 0, TRACE | REPORT, EITHER(wall_clock),
	  .help = { "times in text: from the start, or of the day (start)" },
	  .hint[VERB_RECORD] = "a recording has both: give it to kwitness report" },
	{ "format", "text|json|prometheus|folded|flamegraph", 0, STAT, .take = take_format,
	  .late = true, .expected = "text, json, prometheus, folded or flamegraph",
	  .help = { "what stat writes (text)" },
	  .hint[VERB_TRACE] = "it writes text, or JSON with --json" },
	{ "format", "text|json|chrome|folded|flamegraph", 0, REPORT, .take = take_format,
	  .late = true, .expected = "text, json, chrome, folded or flamegraph",
	  .help = { "what report writes (text); chrome is for Perfetto, and\n"
		    "folded and flamegraph (SVG) add up each stack's calls" } },
	{ "format", "tracefs|debugfs", 0, DEFINE, EITHER(for_debugfs), .late = true,
	  .help = { "what define writes (tracefs); debugfs is kwitness/probes" } },

	{ "time", "TIME", 0, TRACING, .heading = "When to stop",
	  .help = { "after so long, such as 5s" },
	  QUANTITY(time_ns, parse_duration, "a time such as 5s, 250ms or 2m") },
	{ "count", "N", 0, TRACE | RECORD | REPORT, QUANTITY(count, parse_count, "a number"),
	  .help = { "after N records" },
	  .hint[VERB_STAT] = "end it with --time, Ctrl-C or a command" },

	{ "buffer", "SIZE", 0, TRACING, .heading = "Resources",
	  QUANTITY(buffer, parse_size, "a size such as 512K or 16M"),
	  .help = { "for each CPU's records (4M; 16M with --ustack)",
		    [VERB_STAT] = "for each CPU's keys of one second (4M, or about 6000)" } },
	{ "string-size", "SIZE", 0, TRACING,
	  QUANTITY(string_size, parse_size, "a size such as 128 or 2K"),
	  .help = { "the longest string or :bytes[EXPR] (512)" } },
	{ "stack-size", "SIZE", 0, TRACING,
	  QUANTITY(stack_size, parse_size, "a size such as 16K or 1M"),
	  .help = { "how much of a user stack is copied to unwind it (64K)" } },
	{ "max-calls", "N", 0, TRACING, QUANTITY(max_calls, parse_count, "a number"),
	  .help = { "calls in progress at once, in each function\n"
		    "(2048 in the kernel, 65536 in a program)" } },
	{ "max-spans", "N", 0, TRACING, QUANTITY(max_spans, parse_count, "a number"),
	  .help = { "spans, or calls of --unfinished, that are open at once\n"
		    "(262144, or as many as fit in 64M)" } },
	{ "hook", "auto|kprobe", 0, TRACING, EITHER(only_kprobes),
	  .help = { "for kernel functions; auto takes the cheapest safe hook" } },

	{ "vmlinux", "FILE", 0, TRACING | LIST | DEFINE | CHECK, .heading = "Debug information",
	  TEXT(search.vmlinux, NULL),
	  .help = { "the running kernel, with DWARF, if not in a usual place",
		    [VERB_DEFINE] = "the kernel, with its symbols and DWARF or BTF" } },
	{ "debug-dir", "DIR", 0, TRACING | LIST | DEFINE | CHECK, .take = take_debug_dir,
	  .help = { "holds debug files, modules or vmlinux; may be repeated" } },
	{ "debuginfod", NULL, 0, TRACING | LIST | DEFINE, .take = take_debuginfod,
	  .help = { "fetch missing debug files from DEBUGINFOD_URLS" } },

	{ "show", NULL, 0, RUN, .heading = "Recipes", FLAG(shows_recipe),
	  .help = { "print the command that the recipe stands for, and do not run it" } },

	/* These two are answered before any option is checked against the verb. */
	{ "help", NULL, 'h', 0, .heading = "About kwitness", FLAG(wants_help),
	  .help = { "describe it, or the command that is named" } },
	{ "version", NULL, 'V', 0, FLAG(wants_version),
	  .help = { "print the release and the ABI version" } },
	{}
};
