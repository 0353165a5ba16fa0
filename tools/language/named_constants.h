/* SPDX-License-Identifier: GPL-2.0 */
/* The names that stand for numbers. Debug information has no macros, so the tool knows some. */
#ifndef KW_NAMED_CONSTANTS_H
#define KW_NAMED_CONSTANTS_H

#include "language/evaluate.h"

/* False, with no error set, if there is no such constant. */
bool evaluate_constant(const struct evaluator *e, const char *name, struct operand *result);
/* Returns the number of ENOENT or its like, or 0. */
s64 errno_named(const char *name);

/* Whether it is known only with the value that it has on another machine than the recording's. */
bool is_foreign_constant(const struct evaluator *e, const char *name);
bool fail_foreign(const struct evaluator *e, const char *at, const char *name);

#endif
