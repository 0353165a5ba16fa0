/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a call has failed, and with which error. */
#ifndef KW_FAILURE_H
#define KW_FAILURE_H

#include "language/evaluate.h"
#include "language/layout.h"

/* For --errors. @truth is 1 or 0. */
bool evaluate_failure(const struct evaluator *e, struct layout *layout, struct word *truth);

/* If the function tells its error otherwise than by a negative result, has records keep that. */
void compile_error_number(const struct evaluator *e, struct layout *layout);

#endif
