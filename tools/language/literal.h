/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the numbers and strings of an expression, each into a node whose @at is set. */
#ifndef KW_LITERAL_H
#define KW_LITERAL_H

#include "language/expression.h"
#include "language/token.h"

#define NO_FLOAT_ARITHMETIC "a float can be shown, but not compared or computed with"

/* Parses C's integers, and those with a unit: a time as nanoseconds, or a size as bytes. */
bool parse_number_literal(const char *text, struct node *node, struct error *error);
bool parse_string_literal(struct token token, struct node *node, struct error *error);

#endif
