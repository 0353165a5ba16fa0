// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "language/evaluate.h"
#include "language/span_clause.h"

enum side { EITHER, START, END };

struct placed {
	struct node *node;
	enum side side;
};

static struct node *copy_of(const struct node *node)
{
	return memcpy(pool_new(struct node), node, sizeof(*node));
}

struct node *value_as_clause(const struct value_syntax *value, struct error *error)
{
	const char *at = value->is_named ? strchr(value->at, '=') + 1 : value->at;

	return parse_clause(pool_strndup(at, (size_t)(value->end - at)), error);
}

static bool has_variable(const struct span_side *side, const char *name)
{
	for (size_t i = 0; side && i < side->scope.nr_variables; i++)
		if (!strcmp(side->scope.variables[i].name, name))
			return true;
	return false;
}

/* Returns @inner, with any :TYPE that @outer has. */
static struct node *in_place_of(const struct node *outer, const struct node *inner)
{
	struct node *node = inner ? copy_of(inner) : NULL;

	if (node && outer->format_at) {
		node->format = outer->format;
		node->format_at = outer->format_at;
		node->set = outer->set;
		node->has_length = outer->has_length;
		node->string_length = outer->string_length;
	}
	return node;
}

static struct placed place_name(const struct span_names *names, const struct node *node)
{
	const struct value_syntax *of_start = side_value(names->start->probe, node->name);
	const struct value_syntax *value = of_start;

	if (!value && names->end)
		value = side_value(names->end->probe, node->name);
	if (value)
		return (struct placed) {
			in_place_of(node, value_as_clause(value, names->error)), of_start ? START : END
		};
	if (has_variable(names->start, node->name))
		return (struct placed) { copy_of(node), START };
	return (struct placed) { copy_of(node), has_variable(names->end, node->name) ? END : EITHER };
}

static struct node *from_start(struct node *inner)
{
	struct node *node = pool_new(struct node);

	*node = (struct node) { .kind = NODE_START, .at = inner->at, .of_start = inner };
	return node;
}

static struct placed place(const struct span_names *names, const struct node *node);

static struct placed place_operands(const struct span_names *names, struct node *node)
{
	struct node **operands[] = { &node->left, &node->right, &node->string_length };
	enum side sides[ARRAY_SIZE(operands)] = {}, side = EITHER;

	for (size_t i = 0; i < ARRAY_SIZE(operands); i++) {
		struct placed operand;

		if (!*operands[i])
			continue;
		operand = place(names, *operands[i]);
		if (!operand.node)
			return operand;
		*operands[i] = operand.node;
		sides[i] = operand.side;
		side = operand.side > side ? operand.side : side;
	}
	for (size_t i = 0; side == END && i < ARRAY_SIZE(operands); i++)
		if (sides[i] == START)
			*operands[i] = from_start(*operands[i]);
	return (struct placed) { node, side };
}

static struct placed place(const struct span_names *names, const struct node *node)
{
	switch (node->kind) {
	case NODE_NAME:
		return place_name(names, node);
	case NODE_SPECIAL:
		if (!node_is_special(node, "duration"))
			return (struct placed) { copy_of(node), START };
		if (!names->end)
			error_set(names->error, node->at,
				  "$duration needs the end, and --unfinished shows what has none");
		return (struct placed) { names->end ? copy_of(node) : NULL, END };
	case NODE_EXIT:
		if (names->end)
			return (struct placed) { in_place_of(node, node->left), END };
		__attribute__((fallthrough));
	case NODE_REGISTER:
	case NODE_ENTRY:
		return (struct placed) { copy_of(node), START };
	default:
		return place_operands(names, copy_of(node));
	}
}

struct sided_node span_place_clause(const struct span_names *names, const struct node *node)
{
	struct placed placed = place(names, node);

	return (struct sided_node) { placed.node, placed.side == END };
}

struct node *span_clause_at_end(const struct span_names *names, const struct node *node)
{
	struct placed placed = place(names, node);

	return placed.node && placed.side != END ? from_start(placed.node) : placed.node;
}

bool evaluate_at_start(const struct evaluator *e, const struct node *node, struct operand *result)
{
	enum when when = node_holds_result(node->of_start) ? WHEN_RETURN : WHEN_ENTRY;
	struct word word;

	if (node_is_string(node->of_start))
		return fail_at(e->error, node->at, "a start's text is compared only with a literal");
	if (!evaluate(e->start, node->of_start, when, result) ||
	    !operand_as_scalar(e->start, node->at, result, &word))
		return false;
	*result = operand_of_word(result->type, program_import(e->program, e->start->program, word));
	return true;
}

bool evaluate_truth_at_start(const struct evaluator *e, const struct node *node, struct word *truth)
{
	if (!evaluate_truth(e->start, node->of_start, WHEN_ENTRY, truth))
		return false;
	*truth = program_import(e->program, e->start->program, *truth);
	return true;
}
