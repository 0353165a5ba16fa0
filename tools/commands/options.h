/* SPDX-License-Identifier: GPL-2.0 */
/* The command line. */
#ifndef KW_OPTIONS_H
#define KW_OPTIONS_H

#include <sys/types.h>

#include "base/error.h"
#include "kernel/debug_search.h"
#include "language/query.h"
#include "stat/table.h"

#define DEFAULT_STRING_SIZE 512
#define DEFAULT_STACK_SIZE (64 << 10)
#define DEFAULT_RECORDING "kwitness.data"

enum verb {
	VERB_NONE, VERB_TRACE, VERB_STAT, VERB_RECORD, VERB_REPORT, VERB_LIST, VERB_DEFINE,
	VERB_CHECK, VERB_RUN, NR_VERBS
};

static inline bool verb_traces(enum verb verb)
{
	return verb == VERB_TRACE || verb == VERB_STAT || verb == VERB_RECORD;
}

enum output_format {
	FORMAT_TEXT, FORMAT_JSON, FORMAT_PROMETHEUS,
	FORMAT_CHROME, FORMAT_FOLDED, FORMAT_FLAMEGRAPH, FORMAT_RECORDING,
};

struct options {
	enum verb verb;
	bool wants_help, wants_version, shows_recipe;

	const char **probes;	/* or the FILE of report */
	size_t nr_probes;
	struct paths probe_files, optional;
	const char *within;	/* or NULL */
	char **command;		/* or NULL */

	pid_t *pids;
	size_t nr_pids;
	bool children, all_tasks;
	const char *comm, *cgroup;	/* or NULL */
	struct query query;

	enum output_format format;
	bool tree, regs, kstack, ustack, for_debugfs, only_kprobes, wall_clock;
	bool table;
	struct ranking ranking;
	const char *weight;	/* as in struct output */
	const char *output;
	/* 0 unless given. */
	u64 time_ns, interval_ns, count, buffer, max_calls, max_spans, string_size, stack_size;
	struct debug_search search;
};

/* Sets the command even when it fails, because the exit status depends on it. */
bool parse_options(int argc, char **argv, struct options *options, struct error *error);

#endif
