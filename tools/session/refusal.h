/* SPDX-License-Identifier: GPL-2.0 */
/* The module's reasons, in words. */
#ifndef KW_REFUSAL_H
#define KW_REFUSAL_H

#include "base/error.h"
#include "uapi/kwitness.h"

/* Reasons of the tool's own, far above the module's. */
enum { REASON_INIT_CODE = 0x10000, REASON_HIDDEN_NAMESAKE };

struct refusal {
	u32 reason;		/* enum kwitness_reason */
	u32 index;
	int err;
};

/* For counting places, as in "3 blacklisted". NULL if the fault is not the place's. */
const char *refusal_label(struct refusal refusal);

/* Always false. @action is as in "cannot probe vfs_read". */
bool fail_refused(struct error *error, struct refusal refusal, const char *action);

#endif
