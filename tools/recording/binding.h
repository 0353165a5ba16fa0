/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets the compiler take a place's recorded values for variables. Value n lies in memory,
 * at the address that register n holds; both are made up.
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
	/* Where the names are that were left to the compiler, since they may be constants. */
	const char **strangers;
	size_t nr_strangers;
};

struct bound_value {
	const struct value *value;
	const struct node *expression;	/* that its name stands for, or NULL */
};

void binding_init(struct binding *binding, const struct place *place);

/* A copy in which what was recorded is a variable of the scope; or NULL. */
struct node *bind_condition(struct binding *binding, const struct node *condition,
			    struct error *error);

/* If the compiler has failed at a name, says that it was not recorded. */
void binding_explain(const struct binding *binding, struct error *error);

/* Always false. */
bool fail_unrecorded(const struct binding *binding, const char *at, struct error *error);

#endif
