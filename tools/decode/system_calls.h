/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parameters of system calls mean: a word for each, and after a "=" one for the result.
 *
 *	-		nothing more than its type says
 *	O_, SIG		a set of decode/constants.h
 *	hex, stat	a notation or a struct of decode/structures.c
 *	fd, strings	a decoder of decode/arguments.c
 *	data:3		the same, and it needs parameter 3, here for its length
 *	option?2	it depends on the value of parameter 2
 *	>data		the call fills it, so it is read at the return, unless that has failed
 */
#ifndef KW_SYSTEM_CALLS_H
#define KW_SYSTEM_CALLS_H

#include "language/scope.h"

struct system_call {
	const char *names;	/* for is_listed() */
	const char *meanings;
};

/* The last has no names. */
extern const struct system_call system_calls[];

/* These return NULL for one that needs no decoding, or is not known. */
const char *system_call_meanings(const char *name);
/* For a function of the C library, by its standard name. */
const char *library_meanings(const char *name);

/* Returns the word for a parameter or the result of @scope, or NULL. @variable may be NULL. */
const char *meaning_of(const struct scope *scope, const struct variable *variable);

#endif
