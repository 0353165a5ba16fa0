/* SPDX-License-Identifier: GPL-2.0 */
/* The recipes of recipes.txt, which describes their form. */
#ifndef KW_RECIPES_H
#define KW_RECIPES_H

#include "base/base.h"

struct words {
	char **items;
	size_t count;
};

struct recipe {
	const char *name, *summary;
	/* It cannot select tasks, because its probes do not run in those that they concern. */
	bool is_for_all_tasks;
	struct words words;	/* the verb, and all that follows it */
};

struct recipes {
	struct recipe *items;
	size_t count;
};

/* Each has the words that go with the output @format. */
struct recipes recipes_read(const char *format);

#endif
