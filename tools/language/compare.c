// SPDX-License-Identifier: GPL-2.0
/* Comparisons, &&, || and !. Each gives 1 or 0, and fails if what decides it cannot be read. */
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "decode/decoder.h"
#include "decode/system_calls.h"
#include "language/evaluate.h"
#include "language/format_use.h"
#include "language/named_constants.h"
#include "language/number_formats.h"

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

	for (size_t i = 0; node->kind == NODE_NAME && type->kind == TYPE_ENUM &&
	     i < type->nr_enumerators; i++) {
		if (strcmp(type->enumerators[i].name, node->name) != 0)
			continue;
		*result = operand_of_word(other->type, word_constant(type->enumerators[i].value));
		return true;
	}
	return false;
}

/* The other side's own enumerator goes before any other constant of that name. */
static bool is_enumerator_of(const struct evaluator *e, const struct node *node,
			     const struct operand *other, struct operand *result)
{
	struct operand own;

	if (!as_enumerator(node, other, &own) || names_a_variable(e, node->name))
		return false;
	*result = own;
	return true;
}

static bool evaluate_sides(const struct evaluator *e, const struct node *node, enum when when,
			   struct operand *left, struct operand *right)
{
	bool has_left = evaluate_side(e, node->left, when, left), has_right;
	struct error of_left = *e->error;

	if (has_left && is_enumerator_of(e, node->right, left, right))
		return true;
	has_right = evaluate_side(e, node->right, when, right);
	if (has_right && is_enumerator_of(e, node->left, right, left))
		return true;
	if (!has_left)
		*e->error = of_left;
	else if (!has_right && type_holds_characters(left->type) && node->right->kind == NODE_NAME)
		error_add_hint(e->error, "a string goes in quotes: \"%s\"", node->right->name);
	return has_left && has_right;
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

/* mmap() declares its descriptor unsigned long, and yet the one that is shown as -1 equals -1. */
static void narrow_descriptor(const struct evaluator *e, const struct node *side,
			      const struct node *other, struct operand *operand)
{
	const char *meaning = meaning_of(e->scope, parameter_named_by(e->scope, side));

	if (meaning && is_listed(meaning, "|fd|folder|") && !side->format &&
	    !node_exceeds_int(other) && type_size(operand->type) >= sizeof(int))
		*operand = operand_narrow(e->program, operand, type_builtin("int"));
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
	narrow_descriptor(e, node->left, node->right, left);
	narrow_descriptor(e, node->right, node->left, right);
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

static bool equals_literal(const struct evaluator *e, const struct node *node, enum when when,
			   const struct node *literal, struct word *truth)
{
	struct operand operand;

	if (node_is_cgroup(node) || (node->format ? is_listed(node->format, MADE_FORMATS) :
				     request_decoded(e, node, &(struct data_request) {})))
		return evaluate_match(e, node, when, literal, false, truth);
	if (!node_is_string(node) && evaluate(e, node, when, &operand) &&
	    has_notation(operand.type))
		return evaluate_notation_equality(e, &operand, literal, truth);
	return evaluate_string_equality(e, node, when, literal, truth);
}

/* Beside an :errno, the name of an error stands for it with either sign. Else NULL. */
static const struct node *as_error_name(const struct node *name, const struct node *other)
{
	if (name->kind == NODE_UNARY && name->operator == '-')
		name = name->left;
	if (strcmp(other->format ?: "", "errno") != 0 || name->kind != NODE_NAME ||
	    !errno_named(name->name))
		return NULL;
	return memcpy(pool_new(struct node), &(struct node) {
		.kind = NODE_STRING, .at = name->at, .name = name->name,
		.length = strlen(name->name)
	}, sizeof(*name));
}

static bool compare(const struct evaluator *e, const struct node *node, enum when when,
		    struct word *truth)
{
	bool is_turned = node->left->kind == NODE_STRING || as_error_name(node->left, node->right);
	const struct node *literal = is_turned ? node->left : node->right;
	const struct node *other = is_turned ? node->right : node->left;
	struct operand left, right;

	if (node->code == KWITNESS_OP_EQ || node->code == KWITNESS_OP_NE)
		literal = as_error_name(literal, other) ?: literal;
	if (node->code == KWITNESS_OP_GLOB && node->right->kind != NODE_STRING)
		return fail_at(e->error, node->right->at, "a pattern is one string in quotes");
	if (node->code == KWITNESS_OP_GLOB)
		return evaluate_match(e, node->left, when_of(node->left, when), node->right, true,
				      truth);
	if (literal->kind != NODE_STRING || is_character(e, literal, other, when)) {
		if (node_is_string(node->left) || node_is_string(node->right))
			return fail_at(e->error, node->at,
				       "a string can be compared only with one in quotes") ||
			       hint(e->error, "as in $comm == \"cat\"");
		return evaluate_sides(e, node, when, &left, &right) &&
		       compare_numbers(e, node, &left, &right, truth);
	}
	if (node->code != KWITNESS_OP_EQ && node->code != KWITNESS_OP_NE)
		return fail_at(e->error, node->at, "strings take only ==, != and ~");
	if (!equals_literal(e, other, when_of(other, when), literal, truth))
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
	case NODE_START:
		return evaluate_truth_at_start(e, node, truth);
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
		if (node->format && is_listed(node->format, MADE_FORMATS))
			return fail_at(e->error, node->format_at,
				       "text is neither true nor false") ||
			       hint(e->error, "compare it, as in file:path ~ \"/etc/*\"");
		if (!evaluate_side(e, node, when, &operand) ||
		    !operand_as_scalar(e, node->at, &operand, truth))
			return false;
		*truth = program_binary(e->program, KWITNESS_OP_NE, false, *truth,
					word_constant(0));
		return true;
	}
}
