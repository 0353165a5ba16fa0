/* SPDX-License-Identifier: GPL-2.0 */
/* What the options ask of every probe: which calls count, and what stat makes of them. */
#ifndef KW_QUERY_H
#define KW_QUERY_H

#include "language/expression.h"

/* An option's argument. Its nodes point into the text. */
struct clause {
	const char *text;
	struct node *expression;
};

struct key {
	const char *text;	/* the whole argument of --by, which may have several keys */
	struct value_syntax syntax;
};

struct query {
	struct clause *conditions;
	size_t nr_conditions;
	bool only_errors, only_slow, only_unfinished;
	u64 least_duration_ns;

	bool is_aggregated;
	bool is_streamed;		/* the tool adds the records up, and not the module */
	struct key *keys;
	size_t nr_keys;
	struct clause measured;		/* --of; without its text, the duration is measured */
};

#endif
