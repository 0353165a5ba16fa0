/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parameters of system calls mean: a word for each, and after a "=" one for the result.
 *
 *	-		nothing more than its type says
 *	O_, SIG		a set of decode/constants.h
 *	hex, stat	a notation or a struct of decode/structures.c
 *	fd, strings	a decoder of decode/arguments.c
 *	data:3		the same, and parameter 3 has its length
 *	option?2	it depends on the value of parameter 2
 *	>data		the call fills it, so it is read at the return, unless that has failed
 */
#ifndef KW_SYSTEM_CALLS_H
#define KW_SYSTEM_CALLS_H

#include "language/scope.h"

/* Returns NULL for a call that needs no decoding, or is not known. */
const char *system_call_meanings(const char *name);

/* Returns the word for a parameter or the result of @scope, or NULL. @variable may be NULL. */
const char *meaning_of(const struct scope *scope, const struct variable *variable);

#endif
