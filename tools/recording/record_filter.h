/* SPDX-License-Identifier: GPL-2.0 */
/* --if, --slower and --errors on recorded calls. They are compiled as for the kernel. */
#ifndef KW_RECORD_FILTER_H
#define KW_RECORD_FILTER_H

#include "language/query.h"
#include "recording/binding.h"

/* The compiled filter of one place. */
struct record_filter {
	struct binding binding;
	struct program program;
	struct cell *cells;	/* one for each step */
	struct scratch *scratches;	/* likewise */
	struct value_buffer *buffers;	/* one for each of the binding's values */
	bool cannot_fail;	/* for --errors: the result's type cannot be an error */
	bool needs_failure;	/* for --errors: the layout's has_failed decides */
};

enum verdict { VERDICT_WANTED, VERDICT_FILTERED, VERDICT_UNREADABLE };

/* @filter must not move afterwards. A recording @is_foreign if it is of another architecture. */
bool record_filter_compile(struct record_filter *filter, const struct place *place,
			   const struct query *query, bool is_foreign, struct error *error);
enum verdict record_filter_judge(struct record_filter *filter,
				 const struct kwitness_record *record);

#endif
