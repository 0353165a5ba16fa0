/* SPDX-License-Identifier: GPL-2.0 */
/* stat: gathers a live session's tallies from all CPUs, and reports them when it is time. */
#ifndef KW_STAT_COLLECTOR_H
#define KW_STAT_COLLECTOR_H

#include "commands/stream.h"
#include "stat/report.h"
#include "stat/siblings.h"

struct stat_collector {
	/* It writes the header, the losses and the summary, and has records if the query is streamed. */
	struct stream *stream;
	const struct report_format *format;
	u64 interval_ns;		/* 0 for one report, at the end */
	const char *replaced_path;	/* each report takes this file's place; or NULL */
	struct ranking ranking;

	struct table table;
	struct siblings siblings;
	void *buffer;
	struct kwitness_record *copy;
	/* A key is written here, since writing a stack makes phrases of its own. */
	FILE *draft;
	char *draft_text;
	size_t draft_length;
	/* Since tracing began. */
	u64 gathered_ns, reported_ns;
	u64 nr_unfit_told;
	bool is_refused;
};

/* These work as the functions of stream.h do. The caller has set the fields above @table. */
void collector_begin(struct stat_collector *collector);
bool collector_pump(struct stat_collector *collector);
bool collector_end(struct stat_collector *collector, struct error *error);

/* How long until collector_pump() has something to do. */
u64 collector_rest_ns(const struct stat_collector *collector);

#endif
