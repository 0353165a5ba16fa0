/* SPDX-License-Identifier: GPL-2.0 */
/* Turns an operand into a value of the record, as declared or as its :TYPE asks. */
#ifndef KW_CAPTURE_H
#define KW_CAPTURE_H

#include "language/evaluate.h"
#include "language/layout.h"

struct capture {
	const struct evaluator *evaluator;
	const char *at;		/* NULL if nobody named the value */
	/* When what the operand points to is read. */
	enum when when;
	u64 string_size;
	struct value *value;
};

bool capture_declared(const struct capture *c, const struct operand *operand);
bool capture_formatted(const struct capture *c, struct operand *operand,
		       const struct value_syntax *syntax);
void capture_comm(const struct capture *c);

#endif
