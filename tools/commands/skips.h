/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the functions that a pattern leaves out, by cause. */
#ifndef KW_SKIPS_H
#define KW_SKIPS_H

#include "base/base.h"

struct skips {
	struct skip_cause {
		const char *label;
		size_t count;
	} *causes;
	size_t nr_causes, total;
};

void skips_add(struct skips *skips, const char *label);

/* "3 notrace, 1 blacklisted" */
const char *skips_text(const struct skips *skips);

/* Says so on standard error, if there were any. */
void skips_report(const struct skips *skips, const char *pattern, size_t nr_matches,
		  const char *noun);

#endif
