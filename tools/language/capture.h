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
	bool is_raw; /* the plain C view: a string ends at its NUL, and a view is a struct */
};

bool capture_declared(const struct capture *c, const struct operand *operand);
bool capture_formatted(const struct capture *c, struct operand *operand,
		       const struct value_syntax *syntax);
void capture_comm(const struct capture *c);

/* For capture_formatted(): the string that starts at an operand, or where it points; raw bytes. */
bool capture_string_at(const struct capture *c, const struct operand *operand, u16 flags);
/* False unless it is a view. */
bool capture_view(const struct capture *c, const struct operand *operand, bool takes_bytes,
		  u16 flags);
void capture_data(const struct capture *c, struct data_request request);

#endif
