/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers and strings in an expression. Each fills in a node whose place is set. */
#ifndef KW_LITERAL_H
#define KW_LITERAL_H

#include "language/expression.h"
#include "language/token.h"

#define NO_FLOAT_ARITHMETIC "a float can be shown, but not compared or computed with"

/* C's integers; and with a unit, a time in nanoseconds or a size in bytes. */
bool parse_number_literal(const char *text, struct node *node, struct error *error);
bool parse_string_literal(struct token token, struct node *node, struct error *error);

#endif
