/* SPDX-License-Identifier: GPL-2.0 */
/* A record's stack as one line, without the inlined frames. A gap is its name in <>. */
#ifndef KW_STACK_H
#define KW_STACK_H

#include "lib/trace.h"

/* @path is "/kstack" or "/ustack". Each word has a space before it. "?" has no name. */
const char *stack_names(json_object *record, const char *path);
const char *stack_addresses(json_object *record, const char *path);

/* Whether the whole of @actual matches this extended regular expression. */
bool matches(const char *actual, const char *pattern);
#define EXPECT_MATCH(actual, ...) EXPECT_TRUE(matches(actual, text(__VA_ARGS__)))

/* For those patterns: one frame, and any number with no gap among them. */
#define FRAME " [^ <]+"
#define FRAMES "(" FRAME ")*"

#endif
