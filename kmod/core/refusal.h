/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_REFUSAL_H
#define KW_REFUSAL_H

#include <linux/errno.h>

#include "uapi/kwitness.h"

/* Why a request failed. Whoever first returns an error fills it in. */
struct kw_refusal {
	enum kwitness_reason reason;
	u32 index;
};

/* Returns the reason in words, for the front ends that have no tool to word it. */
const char *kw_refusal_text(const struct kw_refusal *why);

static inline int kw_refuse_at(struct kw_refusal *why, int err, enum kwitness_reason reason,
			       u32 index)
{
	why->reason = reason;
	why->index = index;
	return err;
}

static inline int kw_refuse(struct kw_refusal *why, int err, enum kwitness_reason reason)
{
	return kw_refuse_at(why, err, reason, 0);
}

static inline int kw_no_memory(struct kw_refusal *why)
{
	return kw_refuse(why, -ENOMEM, KWITNESS_REASON_MEMORY);
}

/* For an error of the kernel's that has no reason of its own. */
static inline int kw_pass_on(struct kw_refusal *why, int err)
{
	return err == -ENOMEM ? kw_no_memory(why) : kw_refuse(why, err, KWITNESS_REASON_KERNEL);
}

#endif
