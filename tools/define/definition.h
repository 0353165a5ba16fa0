/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the lines together, with names that the kernel takes. */
#ifndef KW_DEFINE_DEFINITION_H
#define KW_DEFINE_DEFINITION_H

#include "define/arguments.h"

struct event_lines {
	bool for_debugfs;
	const char **lines;
	size_t count;
	void *events;	/* their names so far: a tree of tsearch() */
};

/* Adds the lines of one site. What is left out of them is told on standard error. */
bool add_definition(struct event_lines *all, const struct site *site, const char *address,
		    struct arguments *arguments, bool has_return, struct error *error);

#endif
