/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of --if, --slower, --by and --of. */
#ifndef KW_QUESTION_OPTIONS_H
#define KW_QUESTION_OPTIONS_H

#include "language/question.h"

bool take_condition(struct question *question, const char *text, struct error *error);
bool take_least_duration(struct question *question, const char *text, struct error *error);
bool take_keys(struct question *question, const char *text, struct error *error);
bool take_measured(struct question *question, const char *text, struct error *error);

#endif
