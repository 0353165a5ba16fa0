/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the module's reasons for refusing a request into words. */
#ifndef KW_REFUSAL_H
#define KW_REFUSAL_H

#include "base/error.h"
#include "uapi/kwitness.h"

/* Reasons of the tool's own, far above the module's. */
enum { REASON_INIT_CODE = 0x10000, REASON_HIDDEN_NAMESAKE, REASON_NO_ANCHOR };

struct refusal {
	u32 reason;		/* enum kwitness_reason */
	u32 index;
	int err;
};

/* Returns the word for a count such as "3 blacklisted", or NULL if the place is not at fault. */
const char *refusal_label(struct refusal refusal);

/* Returns a reason in words, as they follow "cannot probe FUNC: ". */
const char *refusal_cause(u32 reason);

/* Sets the error, and returns false. @action is as in "cannot probe vfs_read". */
bool fail_refused(struct error *error, struct refusal refusal, const char *action);

#endif
