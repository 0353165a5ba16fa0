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

	/* The registers of the frame that is being unwound. */
	u64 regs[NR_UNWOUND];
	u64 known;		/* a bit for each */
	u64 cfa;
};

enum eval_result { FOUND, NOT_COPIED, NOT_KNOWN };

/* False if the record is damaged. */
bool snapshot_open(struct snapshot *snapshot, const struct kwitness_record *record);

enum eval_result snapshot_eval(const struct snapshot *snapshot, struct cfi_expr expr, u64 *value);

/* False if it was not copied. */
bool snapshot_word(const struct snapshot *snapshot, u64 address, u64 *word);

/* The return address that another tracer replaced in the call entered with this SP; or 0. */
u64 snapshot_hidden_return(const struct snapshot *snapshot, u64 sp);

#endif
