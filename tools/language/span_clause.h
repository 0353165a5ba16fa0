/* SPDX-License-Identifier: GPL-2.0 */
/* Where each part of an option's expression is read: at a span's start, or at its end. */
#ifndef KW_SPAN_CLAUSE_H
#define KW_SPAN_CLAUSE_H

#include "language/span.h"

struct span_names {
	const struct span_side *start;
	const struct span_side *end;	/* NULL if the span will have none */
	struct error *error;
};

struct sided_node {
	struct node *node;	/* NULL on failure */
	bool is_at_end;
};

/* A side's value, in the form that it would have in a clause. NULL on failure. */
struct node *value_as_clause(const struct value_syntax *value, struct error *error);

/*
 * Puts the sides' values in the place of their names. If the result is for the end, it has a
 * NODE_START for each part that is the start's.
 */
struct sided_node span_place_clause(const struct span_names *names, const struct node *node);
/* The same for the end, wherever the whole is read. */
struct node *span_clause_at_end(const struct span_names *names, const struct node *node);

#endif
