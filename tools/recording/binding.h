/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Presents a place's recorded values to the compiler as variables. It pretends that value n lies in
 * memory, at the address in register n.
 */
#ifndef KW_BINDING_H
#define KW_BINDING_H

#include "language/expression.h"
#include "language/scope.h"
#include "output/output.h"

struct binding {
	const struct place *place;
	struct scope scope;
	struct bound_value *values;
	size_t nr_values;
	/* Where the names are that were not recorded; the compiler may know them as constants. */
	const char **strangers;
	size_t nr_strangers;
};

struct bound_value {
	const struct value *value;
	const struct node *expression;	/* its name, parsed; or NULL */
	const struct decoding *decoding;	/* that @value is of; or NULL */
};

void binding_init(struct binding *binding, const struct place *place);

/* Returns a copy of @condition with variables in the place of recorded values, or NULL. */
struct node *bind_condition(struct binding *binding, const struct node *condition,
			    struct error *error);

/* If the compiler has failed at a name, says that it was not recorded. */
void binding_explain(const struct binding *binding, struct error *error);

/* Fails because the value at @at was not recorded, and lists those that were. */
bool fail_unrecorded(const struct binding *binding, const char *at, struct error *error);

#endif
