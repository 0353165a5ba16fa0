/* SPDX-License-Identifier: GPL-2.0 */
/* Errors travel up as values, and are printed once: the cause, where, and the hint. */
#ifndef KW_ERROR_H
#define KW_ERROR_H

#include "base/base.h"

struct error {
	const char *cause;
	const char *hint;	/* or NULL */
	const char *at;		/* the offending character of @source, or NULL */
	const char *source;	/* the probe as typed, set by whoever knows it */
};

void error_set(struct error *error, const char *at, const char *format, ...) PRINTF_LIKE(3, 4);
void error_add_hint(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* These evaluate to false, so that a function can "return fail(...)". */
#define fail_at(error, at, ...) (error_set(error, at, __VA_ARGS__), false)
#define fail(error, ...) fail_at(error, NULL, __VA_ARGS__)
#define hint(error, ...) (error_add_hint(error, __VA_ARGS__), false)

/* Makes errors in @source, compared by pointer, begin with @origin, such as "file:3". */
void error_name_source(const char *source, const char *origin);

void error_print(const struct error *error);

/* Prints one line on standard error, escaped so that it is safe for a terminal. */
void notice(const char *format, ...) PRINTF_LIKE(1, 2);

/* Returns "s" unless @count is 1. */
const char *plural(u64 count);

#endif
