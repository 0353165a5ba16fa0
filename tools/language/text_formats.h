/* SPDX-License-Identifier: GPL-2.0 */
/* The :TYPEs whose text the module makes: what to ask of it for each. */
#ifndef KW_TEXT_FORMATS_H
#define KW_TEXT_FORMATS_H

#include "language/evaluate.h"
#include "language/format_use.h"

/* A list of arguments has room for this many of the longest strings. */
#define STRINGS_IN_LIST 4

/* For one of MADE_FORMATS. */
bool request_text(const struct evaluator *e, struct format_use format,
		  const struct operand *operand, enum when when, struct data_request *request);

/* Fills in what all such requests have. A read of user memory that faults is tried again. */
struct data_request text_request(const struct evaluator *e, u16 code, struct word input,
				 enum moment moment);
/* For a struct file or a struct path, or a pointer to one. False if it is neither. */
bool request_path(const struct evaluator *e, const struct operand *operand, enum moment moment,
		  struct data_request *request);

#endif
