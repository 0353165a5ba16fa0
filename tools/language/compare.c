// SPDX-License-Identifier: GPL-2.0
/* Comparisons, &&, || and !. Each gives 1 or 0, and fails if what decides it cannot be read. */
#include <string.h>

#include "language/evaluate.h"

/* Each side of a comparison is read at entry, unless it uses $retval. */
static enum when when_of(const struct node *side, enum when when)
{
	return when == WHEN_ENTRY && node_holds_result(side) ? WHEN_RETURN : when;
}

static bool evaluate_side(const struct evaluator *e, const struct node *side, enum when when,
			  struct operand *result)
{
	return evaluate(e, side, when_of(side, when), result);
}

static bool as_enumerator(const struct node *node, const struct operand *other,
			  struct operand *result)
{
	const struct type *type = type_bare(other->type);

	for (size_t i = 0; node->kind == NODE_NAME && i < type->nr_enumerators; i++) {
		if (strcmp(type->enumerators[i].name, node->name) != 0)
			continue;
		*result = operand_of_word(other->type, word_constant(type->enumerators[i].value));
		return true;
	}
	return false;
}

/* A name that means nothing else may be an enumerator of the other side's type. */
static bool evaluate_sides(const struct evaluator *e, const struct node *node, enum when when,
			   struct operand *left, struct operand *right)
{
	struct error of_left;

	if (evaluate_side(e, node->left, when, left)) {
		if (evaluate_side(e, node->right, when, right) ||
		    as_enumerator(node->right, left, right))
			return true;
		return type_holds_characters(left->type) && node->right->kind == NODE_NAME &&
		       hint(e->error, "a string goes in quotes: \"%s\"", node->right->name);
	}
	of_left = *e->error;
	if (evaluate_side(e, node->right, when, right) && as_enumerator(node->left, right, left))
		return true;
	*e->error = of_left;
	return false;
}

/*
 * Whether the outcome rests on the sign of a register that nobody has declared. Taken as
 * unsigned it is never below 0, and as a result it would put every error above every success.
 */
static bool needs_unknown_sign(const struct node *comparison, const struct node *side,
			       const struct operand *operand, struct word other)
{
	u16 code = comparison->code;
	bool is_left = side == comparison->left;
	s64 number = (s64)other.constant;

	if (type_bare(operand->type)->style != STYLE_WORD)
		return false;
	if (code >= KWITNESS_OP_LT && node_is_special(side, "retval"))
		return true;
	if (!word_is_constant(other))
		return false;
	if (number)
		return number < 0 && number >= INT32_MIN;
	return code == (is_left ? KWITNESS_OP_LT : KWITNESS_OP_GT) ||
	       code == (is_left ? KWITNESS_OP_GE : KWITNESS_OP_LE);
}

static bool compare_numbers(const struct evaluator *e, const struct node *node,
			    struct operand *left, struct operand *right, struct word *truth)
{
	bool is_ordering = node->code != KWITNESS_OP_EQ && node->code != KWITNESS_OP_NE;
	struct type *type;
	struct word a, b;

	if (!is_ordering && type_holds_characters(left->type) && type_holds_characters(right->type))
		return fail_at(e->error, node->at,
			       "a string can be compared only with one in quotes") ||
		       hint(e->error, "to compare the addresses, cast one to (void *)");
	if (!operand_as_scalar(e, node->left->at, left, &a) ||
	    !operand_as_scalar(e, node->right->at, right, &b))
		return false;
	if (needs_unknown_sign(node, node->left, left, b) ||
	    needs_unknown_sign(node, node->right, right, a))
		return fail_at(e->error, node->at,
			       "this needs a sign and a width, and the value has no known type") ||
		       hint(e->error, "cast it, as in (int)$retval < 0 or (long)$arg1 == -1");
	type = convert_to_common(e, left, &a, right, &b);
	*truth = program_binary(e->program, node->code, type->is_signed, a, b);
	return true;
}

static bool is_character(const struct evaluator *e, const struct node *literal,
			 const struct node *other, enum when when)
{
	struct operand operand;

	return node_is_character(literal) && !other->format &&
	       evaluate_side(e, other, when, &operand) && type_is_integer(operand.type);
}

static bool compare(const struct evaluator *e, const struct node *node, enum when when,
		    struct word *truth)
{
	const struct node *literal = node->left->kind == NODE_STRING ? node->left : node->right;
	const struct node *other = literal == node->left ? node->right : node->left;
	struct operand left, right;

	if (literal->kind != NODE_STRING || is_character(e, literal, other, when)) {
		if (node_is_string(node->left) || node_is_string(node->right))
			return fail_at(e->error, node->at,
				       "a string can be compared only with one in quotes") ||
			       hint(e->error, "as in $comm == \"cat\"");
		return evaluate_sides(e, node, when, &left, &right) &&
		       compare_numbers(e, node, &left, &right, truth);
	}
	if (node->code != KWITNESS_OP_EQ && node->code != KWITNESS_OP_NE)
		return fail_at(e->error, node->at, "strings take only == and !=");
	if (!evaluate_string_equality(e, other, when_of(other, when), literal, truth))
		return false;
	if (node->code == KWITNESS_OP_NE)
		*truth = program_not(e->program, *truth);
	return true;
}

bool evaluate_truth(const struct evaluator *e, const struct node *node, enum when when,
		    struct word *truth)
{
	struct operand operand;
	struct word right;

	switch (node->kind) {
	case NODE_COMPARISON:
		return compare(e, node, when, truth);
	case NODE_NOT:
		if (!evaluate_truth(e, node->left, when, truth))
			return false;
		*truth = program_not(e->program, *truth);
		return true;
	case NODE_LOGIC:
		if (!evaluate_truth(e, node->left, when, truth) ||
		    !evaluate_truth(e, node->right, when, &right))
			return false;
		*truth = program_logic(e->program, node->code, *truth, right);
		return true;
	default:
		if (!evaluate_side(e, node, when, &operand) ||
		    !operand_as_scalar(e, node->at, &operand, truth))
			return false;
		*truth = program_binary(e->program, KWITNESS_OP_NE, false, *truth,
					word_constant(0));
		return true;
	}
}
