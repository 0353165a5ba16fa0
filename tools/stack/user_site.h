/* SPDX-License-Identifier: GPL-2.0 */
/* All that a stack needs to know about one address in a file. It is worked out once. */
#ifndef KW_USER_SITE_H
#define KW_USER_SITE_H

#include "output/output.h"
#include "stack/rules.h"

struct user_site {
	u64 key;
	const struct frame_site *site;	/* may be held, and then outlives its file */
	const struct arch *arch;
	const struct rules *rules;	/* or NULL, and then @gap says why */
	enum gap gap;
	/* No call precedes this return address, so the step that led to it was wrong. */
	bool is_implausible;
	/* The rules are those from before a clone(), and hold for the parent alone. */
	bool is_parent_only;
};

/* NULL if the file can no longer be read. Unless it is exact, @address is a return address. */
const struct user_site *user_site_at(struct mapped_file *file, u64 address, bool is_exact);

/* The start of a probed function, under the name that it was asked for by. */
const struct frame_site *user_entry_site(const struct place *place);

#endif
