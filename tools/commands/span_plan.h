/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a span into a plan for each of its sides. Touches no device. */
#ifndef KW_SPAN_PLAN_H
#define KW_SPAN_PLAN_H

#include "commands/plan.h"

/* @plans has room for the sides. @number tells the span from the others, and is not 0. */
bool plan_span(const struct span_syntax *syntax, u32 number, struct plan *plans,
	       struct resolver *resolver, const struct compile_options *options,
	       struct error *error);

#endif
