/* SPDX-License-Identifier: GPL-2.0 */
/* The :TYPEs that only give a number another notation, and the literals in those notations. */
#ifndef KW_NUMBER_FORMATS_H
#define KW_NUMBER_FORMATS_H

#include "language/evaluate.h"
#include "language/format_use.h"

/* Gives @operand the type that is shown so. An address is followed at @when, for an IP's bytes. */
bool apply_number_format(const struct evaluator *e, struct format_use format, enum when when,
			 struct operand *operand);
/* Does that, or applies :raw, if the operand of a clause has such a :TYPE. */
bool apply_clause_format(const struct evaluator *e, const struct node *node, enum when when,
			 struct operand *operand);

/* Turns a big-endian integer into the number that it stands for, and leaves all else alone. */
void operand_to_host_order(const struct evaluator *e, struct operand *operand);

/* Whether a literal beside it is to be read as in "SIGKILL" or "10.0.0.1". */
bool has_notation(struct type *type);
bool evaluate_notation_equality(const struct evaluator *e, struct operand *operand,
				const struct node *literal, struct word *truth);
/* Has the module write an address, for a pattern. False if the operand is none. */
bool request_ip_text(const struct evaluator *e, const struct operand *operand,
		     struct data_request *request);

#endif
