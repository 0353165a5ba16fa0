/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands tell of inlined copies, and how they add them up. */
#ifndef KW_COPIES_H
#define KW_COPIES_H

#include "output/output.h"
#include "site/site.h"

/*
 * The places from @start on are the copies that @target names, and others were left out if it
 * @lacks_some. Those of one function become a group.
 */
void copies_attached(struct output *output, size_t start, const struct target *target,
		     bool lacks_some);

/* Says which calls do not go through a function's body, because they were inlined; or NULL. */
const char *unseen_calls_of(const struct site *site, const struct target *target);

#endif
