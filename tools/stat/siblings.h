/* SPDX-License-Identifier: GPL-2.0 */
/* Which places stat adds up as one, because they are what the user has named once. */
#ifndef KW_STAT_SIBLINGS_H
#define KW_STAT_SIBLINGS_H

#include "output/output.h"

struct siblings {
	bool joins_files;	/* the same function in several copies of a file is one too */
	u32 *first_ids;		/* by place */
	size_t count;
	void *firsts;
};

/* Returns the id of the first place that is one with @place. */
u32 siblings_first(struct siblings *siblings, const struct output *output,
		   const struct place *place);

#endif
