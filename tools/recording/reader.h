/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a recording in one pass, and trusts nothing in it. */
#ifndef KW_RECORDING_READER_H
#define KW_RECORDING_READER_H

#include "recording/places.h"
#include "recording/stacks.h"

/* A record, or else a loss; with no place, the output has a new one. It lasts until the next is read. */
struct event {
	const struct place *place;
	const struct kwitness_record *record;
	unsigned int cause;
	u64 count;
};

struct recording {
	struct chunk_reader chunks;
	struct output *output;
	const char *release;	/* of the tool that wrote it */
	struct type_table types;
	struct site_table sites;
	u64 *nr_records;	/* for each place */
	size_t nr_counts;

	/* The record that was read last, with its symbols and stacks. */
	struct kwitness_record *record;
	struct cursor symbols;
	struct stack kernel_stack, user_stack;
};

/* Fills in what @output tells about the trace: its machine, its places and its symbols. */
bool recording_open(struct recording *recording, FILE *in, const char *name,
		    struct output *output, struct error *error);

/* Looks ahead, and replaces each thread's id with that of its process. A pipe is left alone. */
bool recording_find_processes(struct recording *recording, pid_t *ids, size_t count,
			      struct error *error);

/* Reads the next event, and sets the output's stacks. After READ_END, places have their counts. */
enum reading recording_next(struct recording *recording, struct event *event, struct error *error);

#endif
