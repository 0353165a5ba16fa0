/* SPDX-License-Identifier: GPL-2.0 */
/* Which recorded calls the options of report let through, and the accounts of the others. */
#ifndef KW_SELECTION_H
#define KW_SELECTION_H

#include "commands/options.h"
#include "output/output.h"

struct selection {
	const struct options *options;
	struct output *output;
	struct place_selection *places;
	size_t nr_places;
	u64 nr_read, nr_taken;
	bool has_other_processes;
	u32 thread, its_process;	/* that -p named, where a pipe allowed no look ahead */
};

bool selection_prepare(struct selection *selection, const struct options *options,
		       struct output *output, struct error *error);
/* For a place that has come after the first record. */
void selection_add_place(struct selection *selection);
bool selection_takes(struct selection *selection, const struct place *place,
		     const struct kwitness_record *record);
/* Tells of the calls that could not be judged; and corrects the counts, if there are any. */
void selection_settle(const struct selection *selection, bool has_counts);

#endif
