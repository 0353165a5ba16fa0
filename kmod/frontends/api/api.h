/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the two halves of include/kwitness.h. */
#ifndef KW_API_H
#define KW_API_H

#include "hooks/hook.h"
#include "include/kwitness.h"

struct kwitness_call {
	const struct kw_probe *probe;
	struct kwitness_record *record;
	const struct kw_hit *hit;
	/* It is told what a wrapper knows and no more, so that it works alike under any hook. */
	bool may_be_wrapped;
};

int kw_api_init(void);
void kw_api_exit(void);

#endif
