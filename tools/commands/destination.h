/* SPDX-License-Identifier: GPL-2.0 */
/* Where a trace is written, without harm to what is there or to what the command writes. */
#ifndef KW_DESTINATION_H
#define KW_DESTINATION_H

#include <stdio.h>

#include "commands/options.h"

struct destination {
	FILE *out;
	const char *path;	/* if it is a regular file of the trace's own; else NULL */
	const char *temporary;	/* of a recording, until it is committed */
	bool is_new;
	/* @spool holds the trace until the command has ended. It is then copied to @shared. */
	int spool, shared;
	int own_errors;		/* standard error, while that waits there too; or -1 */
};

/* Fails if the output would destroy a program, or a file that the command line reads. */
bool destination_check(const struct options *options, struct error *error);

/* An old file keeps its contents until the commit, and for good after a discard. */
bool destination_open(struct destination *destination, const struct options *options,
		      struct error *error);
bool destination_commit(struct destination *destination, struct error *error);
void destination_discard(const struct destination *destination);

/* Call the first before the command starts, and the second when it has ended. */
void destination_hold_errors(struct destination *destination);
bool destination_release(struct destination *destination, struct error *error);

#endif
