/* SPDX-License-Identifier: GPL-2.0 */
/* Gives an expression its meaning at one place, by the rules of C. */
#ifndef KW_EVALUATE_H
#define KW_EVALUATE_H

#include "language/expression.h"
#include "language/kernel_types.h"
#include "language/operand.h"
#include "language/scope.h"

/* The highest error number, as in the kernel's IS_ERR(). */
#define MAX_ERRNO 4095

struct evaluator {
	const struct scope *scope;
	struct program *program;
	struct error *error;
	/* Strings are compared at entry, even if they may have to be read again at the return. */
	bool is_early;
	/* The plain C view: a __be16 is its bits, and not the number that it stands for. */
	bool is_raw;
	/* It is for a recording from another architecture, whose constants may be other ones. */
	bool is_foreign;
	u64 string_size;
	struct kernel_types kernel;
	const struct evaluator *start;	/* at a span's end; else NULL */
};

/* When registers and memory are read. WHEN_ENTRY_ONLY is inside an explicit @entry(). */
enum when { WHEN_ENTRY, WHEN_RETURN, WHEN_ENTRY_ONLY };

static inline enum moment moment_of(enum when when)
{
	return when == WHEN_RETURN ? AT_RETURN : AT_ENTRY;
}

bool evaluate(const struct evaluator *e, const struct node *node, enum when when,
	      struct operand *result);

/* Leaves of the tree (names.c, registers.c): variables, $names, registers and types. */
bool evaluate_name(const struct evaluator *e, const struct node *node, enum when when,
		   struct operand *result);
/* Evaluates a variable or the result. Text gets the length that another parameter gives it. */
struct operand evaluate_variable(const struct evaluator *e, const struct variable *variable,
				 enum moment moment);
/* Returns the declared parameter that @node is, by its name or as $argN; or NULL. */
const struct variable *parameter_named_by(const struct scope *scope, const struct node *node);
/* Whether a variable has that name, so that no constant can. */
bool names_a_variable(const struct evaluator *e, const char *name);
bool evaluate_special(const struct evaluator *e, const struct node *node, enum when when,
		      struct operand *result);
bool evaluate_register(const struct evaluator *e, const struct node *node, enum when when,
		       struct operand *result);
bool evaluate_type_name(const struct evaluator *e, const struct type_name *name,
			struct type **type);

/* Fails because @what needs types, with a hint on how to get them. */
bool fail_untyped(const struct evaluator *e, const char *at, const char *what);
/* Fails because a value that the option @what needs is missing at this place, and says why. */
bool fail_absent(const struct evaluator *e, const char *what, enum absence absence);
bool need_return(const struct evaluator *e, const char *at, const char *what, enum when when);

/* A NODE_START (span_clause.c), as a number or as a truth. */
bool evaluate_at_start(const struct evaluator *e, const struct node *node, struct operand *result);
bool evaluate_truth_at_start(const struct evaluator *e, const struct node *node, struct word *truth);

/* Operators (arithmetic.c). An array in memory counts as the address of its start. */
bool operand_as_scalar(const struct evaluator *e, const char *at, struct operand *operand,
		       struct word *word);
bool evaluate_arithmetic(const struct evaluator *e, const struct node *node, char operator,
			 struct operand *left, struct operand *right, struct operand *result);
/* Evaluates a number of bytes, as in :string[EXPR]. */
bool evaluate_length(const struct evaluator *e, const struct node *node, enum when when,
		     struct word *length);
/* Applies C's usual arithmetic conversions to @a and @b, the values of @left and @right. */
struct type *convert_to_common(const struct evaluator *e, const struct operand *left,
			       struct word *a, const struct operand *right, struct word *b);

/* Conditions (compare.c, compare_string.c). @truth is 1 or 0. */
bool evaluate_truth(const struct evaluator *e, const struct node *node, enum when when,
		    struct word *truth);
bool evaluate_string_equality(const struct evaluator *e, const struct node *node, enum when when,
			      const struct node *literal, struct word *truth);
/* For ~, and for == of the text that the module makes. */
bool evaluate_match(const struct evaluator *e, const struct node *node, enum when when,
		    const struct node *literal, bool is_pattern, struct word *truth);

#endif
