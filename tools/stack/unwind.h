/* SPDX-License-Identifier: GPL-2.0 */
/* From a snapshot to a user stack. It stops, and says why, rather than guess. */
#ifndef KW_UNWIND_H
#define KW_UNWIND_H

#include "output/output.h"
#include "stack/snapshot.h"
#include "stack/spaces.h"

struct unwinding {
	struct spaces *spaces;
	struct snapshot snapshot;
	u64 time_ns, realtime_ns;
	/* For a probe at a function's entry: its site, and its address as linked. */
	const struct frame_site *entry;
	u64 entry_address;
};

void unwind_user_stack(struct unwinding *unwinding, struct stack *stack);

#endif
