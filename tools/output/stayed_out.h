/* SPDX-License-Identifier: GPL-2.0 */
/* Why a probe that follows a module has stayed out of it. */
#ifndef KW_STAYED_OUT_H
#define KW_STAYED_OUT_H

#include "session/refusal.h"

/* An enum kwitness_reason; 0 if it has missed no load. */
static inline u32 stayed_out_reason(const struct kwitness_counts *counts)
{
	return counts->state & KWITNESS_STATE_STAYED_OUT ?
	       counts->state >> KWITNESS_STATE_REASON_SHIFT : 0;
}

static inline const char *stayed_out_name(u32 reason)
{
	return reason == KWITNESS_REASON_NOT_LOADED ? "not_loaded" :
	       reason == KWITNESS_REASON_OTHER_BUILD ? "other_build" : "refused";
}

#endif
