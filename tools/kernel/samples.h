/* SPDX-License-Identifier: GPL-2.0 */
/* The scope "profile": a point wherever a timer finds the CPU. */
#ifndef KW_SAMPLES_H
#define KW_SAMPLES_H

#include "kernel/kernel.h"
#include "language/scope.h"
#include "site/site.h"

bool match_samples(struct kernel *kernel, const struct probe_syntax *probe, struct sites *sites,
		   struct error *error);
void describe_samples(const struct site *site, struct scope *scope);

#endif
