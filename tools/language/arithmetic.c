// SPDX-License-Identifier: GPL-2.0
/* C's binary operators, with its promotions and its scaling of pointers. */
#include <string.h>

#include "language/evaluate.h"
#include "language/literal.h"
#include "language/number_formats.h"

static bool is_pointer(const struct operand *operand)
{
	return type_bare(operand->type)->kind == TYPE_POINTER;
}

bool operand_as_scalar(const struct evaluator *e, const char *at, struct operand *operand,
		       struct word *word)
{
	struct type *type = type_bare(operand->type);

	if (type->kind == TYPE_ARRAY && operand_is_in_memory(operand)) {
		struct operand array = *operand;

		*operand = operand_of_word(type_pointer(type->target), array.chunks[0].word);
		operand_derive(operand, &array);
	}
	if (type->kind == TYPE_VOID)
		return fail_at(e->error, at, "the type of this value is not known") ||
		       hint(e->error, "cast its address, as in *(int *)&NAME");
	if (!is_pointer(operand) && (!type_is_integer(type) || type->size > sizeof(u64)))
		return fail_at(e->error, at,
			       "this needs a pointer or an integer of up to 64 bits, not '%s'",
			       type_declaration(operand->type, "")) ||
		       (type->kind == TYPE_FLOAT && hint(e->error, NO_FLOAT_ARITHMETIC));
	operand_to_host_order(e, operand);
	*word = operand_number(e->program, operand);
	return true;
}

static struct type *promoted(const struct operand *operand)
{
	struct type *type = type_bare(operand->type);

	if (type->kind == TYPE_POINTER)
		return type_integer(POINTER_SIZE, false);
	if (type->size < 4 || (operand->bit_size && operand->bit_size < 32))
		return type_integer(4, true);
	return type->kind == TYPE_INT && type->style < STYLE_NAMED ? type :
	       type_integer(type->size, type->is_signed);
}

static struct type *common_type(struct type *a, struct type *b)
{
	if (a->size != b->size)
		return a->size > b->size ? a : b;
	if (a->is_signed != b->is_signed)
		return a->is_signed ? b : a;
	return a->style ? a : b;
}

static struct word convert(const struct evaluator *e, struct word word, const struct type *type)
{
	return program_bits(e->program, word, 0, (unsigned int)type->size * 8, type->is_signed);
}

struct type *convert_to_common(const struct evaluator *e, const struct operand *left,
			       struct word *a, const struct operand *right, struct word *b)
{
	struct type *type = common_type(promoted(left), promoted(right));

	*a = convert(e, *a, type);
	*b = convert(e, *b, type);
	return type;
}

static u16 op_code(char operator)
{
	static const char operators[] = "+-*/%&|^<>";

	return (u16)(KWITNESS_OP_ADD + (strchr(operators, operator) - operators));
}

/* Gives the size of what @pointer points to. As in GNU C, void is one byte wide. */
static bool stride(const struct evaluator *e, const char *at, const struct operand *pointer,
		   struct word *size)
{
	struct type *target = type_bare(pointer->type)->target;

	*size = word_constant(type_bare(target)->kind == TYPE_VOID ? 1 : type_size(target));
	return size->constant || fail_at(e->error, at, "the size of '%s' is not known",
					 type_declaration(target, ""));
}

static bool pointer_arithmetic(const struct evaluator *e, const char *at, char operator,
			       const struct operand *left, struct word a,
			       const struct operand *right, struct word b, struct operand *result)
{
	struct word size;

	if (!is_pointer(left) || (operator != '-' && (operator != '+' || is_pointer(right))))
		return fail_at(e->error, at, "this operator does not take pointers") ||
		       hint(e->error, "cast to (unsigned long) first");
	if (!stride(e, at, left, &size))
		return false;
	if (is_pointer(right)) {
		a = program_binary(e->program, KWITNESS_OP_SUB, true, a, b);
		*result =
			operand_of_word(type_integer(8, true),
					program_binary(e->program, KWITNESS_OP_DIV, true, a, size));
		return true;
	}
	b = program_binary(e->program, KWITNESS_OP_MUL, false, b, size);
	*result = operand_of_word(left->type,
				  program_binary(e->program, op_code(operator), false, a, b));
	operand_derive(result, left);
	return true;
}

bool evaluate_arithmetic(const struct evaluator *e, const struct node *node, char operator,
			 struct operand *left, struct operand *right, struct operand *result)
{
	struct type *type;
	struct word a, b;

	if (!operand_as_scalar(e, node->at, left, &a) || !operand_as_scalar(e, node->at, right, &b))
		return false;
	if (operator == '+' && is_pointer(right))
		return pointer_arithmetic(e, node->at, operator, right, b, left, a, result);
	if (is_pointer(left) || is_pointer(right))
		return pointer_arithmetic(e, node->at, operator, left, a, right, b, result);

	type = operator == '<' || operator == '>' ? promoted(left) :
						    convert_to_common(e, left, &a, right, &b);
	*result = operand_of_word(type, program_binary(e->program, op_code(operator),
						       type->is_signed, a, b));
	return true;
}

bool evaluate_length(const struct evaluator *e, const struct node *node, enum when when,
		     struct word *length)
{
	struct operand operand;

	if (!evaluate(e, node, when, &operand) || !operand_as_scalar(e, node->at, &operand, length))
		return false;
	/* An untyped length may be an int, whose -1 is a large number in a whole register. */
	if (type_bare(operand.type)->style == STYLE_WORD)
		*length = program_bits(e->program, *length, 0, 32, true);
	return true;
}
