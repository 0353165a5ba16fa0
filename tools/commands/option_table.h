/* SPDX-License-Identifier: GPL-2.0 */
/* The options, one row each. The manual page and the completion read them from --help. */
#ifndef KW_OPTION_TABLE_H
#define KW_OPTION_TABLE_H

#include "commands/options.h"

struct option_row {
	const char *name;
	const char *argument;		/* as --help shows it; NULL if there is none */
	char letter;			/* or 0 */
	u16 verbs;			/* 1 << verb, for each verb that takes it */
	bool once;			/* it may not be repeated */
	bool late;			/* parsed when the verb is known, so rows can share a name */
	const char *heading;		/* in --help, of this row and the rows after it */
	const char *help[NR_VERBS];	/* the first is for each verb that has none of its own */
	const char *hint[NR_VERBS];	/* for a verb that does not take it */
	bool (*take)(const struct option_row *row, struct options *options, const char *text,
		     struct error *error);

	/* For the parsers that several rows share. */
	size_t offset;			/* of the result, in struct options */
	const char *expected;		/* completes "--NAME takes ..." in an error */
	bool (*parse_quantity)(const char *text, u64 *quantity);
	bool (*parse_query)(struct query *query, const char *text, struct error *error);
};

extern const struct option_row option_table[];	/* ends with a row that has no name */

#endif
