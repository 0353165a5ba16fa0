/* SPDX-License-Identifier: GPL-2.0 */
/* Both stacks of each record. A user stack comes ahead of its record, and waits here for it. */
#ifndef KW_STACKS_H
#define KW_STACKS_H

#include "stack/kernel_stack.h"
#include "stack/spaces.h"

struct stacks {
	struct output *output;
	bool has_user;
	struct kernel_stacks of_kernel;
	struct spaces spaces;
	const struct frame_site **entries;	/* for each place; NULL for a point inside */
	size_t nr_entries;

	struct map waiting;
	u64 nr_taken, oldest_kept, nr_frames_waiting;
	struct waiting_stack *in_use;
	u64 nr_truncated;
};

/* Before the session starts. The caller has set @output, @has_user and the parts' sources. */
void stacks_prepare(struct stacks *stacks);

/* Call these around each batch of records. The batch has all the records up to @settled_ns. */
void stacks_begin_batch(struct stacks *stacks);
void stacks_end_batch(struct stacks *stacks, u64 settled_ns);

/* Unwinds a KWITNESS_RECORD_USER_STACK, and keeps the result. False if the record is damaged. */
bool stacks_take(struct stacks *stacks, const struct place *place,
		 const struct kwitness_record *record);

/* Frees the stack that a KWITNESS_RECORD_UNUSED_STACK names. False if the record is damaged. */
bool stacks_drop(struct stacks *stacks, const struct kwitness_record *record);

/* Frees the user stack of a record that will not be presented. */
void stacks_forget(struct stacks *stacks, const struct place *place,
		   const struct kwitness_record *record);

/* Sets the output's stacks to those of this record. */
void stacks_present(struct stacks *stacks, const struct place *place,
		    const struct kwitness_record *record);

/* Says on standard error why stacks were cut short, and what would help. */
void stacks_advise(const struct stacks *stacks);

#endif
