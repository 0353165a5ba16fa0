/* SPDX-License-Identifier: GPL-2.0 */
/* Turns an operand into a value of the record, as declared or as its :TYPE asks. */
#ifndef KW_CAPTURE_H
#define KW_CAPTURE_H

#include "language/evaluate.h"
#include "language/layout.h"

struct capture {
	const struct evaluator *evaluator;
	const char *at;		/* where the user named the value, or NULL */
	/* The moment at which to read what the operand points to. */
	enum when when;
	u64 string_size;
	struct value *value;
	bool is_raw; /* the plain C view: a string ends at its NUL, and a view is a struct */
};

bool capture_declared(const struct capture *c, const struct operand *operand);
bool capture_formatted(const struct capture *c, struct operand *operand,
		       const struct value_syntax *syntax);
void capture_comm(const struct capture *c);

/* Captures the string that @operand points to, or else the one that it starts with. */
bool capture_string_at(const struct capture *c, const struct operand *operand, u16 flags);
/* Captures the text of a string_view or its like. Returns false if @operand is none. */
bool capture_view(const struct capture *c, const struct operand *operand, bool takes_bytes,
		  u16 flags);
void capture_data(const struct capture *c, struct data_request request);

#endif
