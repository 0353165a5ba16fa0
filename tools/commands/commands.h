/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_COMMANDS_H
#define KW_COMMANDS_H

#include <stdio.h>

#include "commands/options.h"

enum status {
	STATUS_OK = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,	/* a wrong command line or probe */
	STATUS_BEFORE_COMMAND = 125,
	STATUS_SIGNALLED = 128,
};

/* Each prints its own errors, and returns the exit status. */
int run_trace(const struct options *options);	/* and stat and record */
int run_report(const struct options *options);
int run_list(const struct options *options);
int run_define(const struct options *options);
int run_check(const struct options *options);

/*
 * If the command line is "run NAME ...", replaces it with the recipe's. Returns false if there is
 * nothing more to do, or on failure, which sets @error.
 */
bool expand_recipe(int *argc, char ***argv, struct error *error);
void list_recipes(void);

void print_help(FILE *out, enum verb verb);

#endif
