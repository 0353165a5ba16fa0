/* SPDX-License-Identifier: GPL-2.0 */
/* A task's registers and the copy of its stack, on which unwinding rules are followed. */
#ifndef KW_SNAPSHOT_H
#define KW_SNAPSHOT_H

#include "arch/unwind.h"
#include "uapi/kwitness.h"

struct snapshot {
	const struct kwitness_user_stack *head;
	const struct kwitness_hidden_return *hidden;
	const u8 *pieces, *end;

	/* Those of the frame that is being unwound. */
	u64 regs[NR_UNWOUND];
	u64 known;		/* a bit for each */
	u64 frame_address;
};

enum finding { FOUND, NOT_COPIED, NOT_KNOWN };

/* False if the record is damaged. */
bool snapshot_open(struct snapshot *snapshot, const struct kwitness_record *record);

enum finding snapshot_follow(const struct snapshot *snapshot, struct recipe recipe, u64 *value);

/* What another tracer took away in the call that was entered with this stack pointer; or 0. */
u64 snapshot_hidden_return(const struct snapshot *snapshot, u64 sp);

#endif
