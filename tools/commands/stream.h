/* SPDX-License-Identifier: GPL-2.0 */
/* Moves a live session's records into an output, and accounts for every one. */
#ifndef KW_STREAM_H
#define KW_STREAM_H

#include "base/clock.h"
#include "commands/routes.h"
#include "commands/trees.h"
#include "kernel/symbolizer.h"
#include "language/query.h"
#include "output/output.h"
#include "session/rings.h"
#include "stack/stacks.h"

struct stream {
	struct session *session;
	struct output *output;
	struct symbolizer *symbolizer;
	struct stacks *stacks;
	struct rings rings;
	struct routes routes;
	const struct query *query;
	struct trees *trees;	/* or NULL, if no record waits for its outer call */
	/* Takes the records in the place of the output's format; or NULL. */
	void (*sink)(void *context, const struct place *place, const struct kwitness_record *record);
	void *context;
	/* Records after this many are counted as filtered. 0 is no limit. */
	u64 limit;
	/* Whether the remaining records count as filtered too, soon after a signal to stop. */
	bool stops_promptly;
	u64 began_ns;		/* by monotonic_ns(), soon after the session started */

	u64 nr_written;
	struct own_counts *own_counts;	/* by place */
	size_t nr_own_counts;
	/* What is being written. */
	const struct place *place;
	const struct kwitness_record *record;
	u64 last_counts_ns, stop_seen_ns;
	bool is_damaged, is_cut_short, has_all;
	int write_error;		/* an errno, or 0 */
};

/* The caller has set the fields above @nr_written, and the session is live. */
void stream_begin(struct stream *stream);

/* Writes the records that have come. Returns false once there is no point in going on. */
bool stream_pump(struct stream *stream);

/* Brings the counts of the places up to date, and tells of new losses. */
bool stream_read_counts(struct stream *stream);

/* For hits that the module has delivered, and that the tool has lost. */
void stream_count_lost(struct stream *stream, const struct place *place, enum kwitness_loss cause,
		       u64 count);

/* Stops the session, and takes its last records. If it fails, the session has the refusal. */
bool stream_stop(struct stream *stream);

/* Does that if it is not done, writes the summary, and closes the file. */
bool stream_end(struct stream *stream, struct error *error);

#endif
