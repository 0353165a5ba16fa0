// SPDX-License-Identifier: GPL-2.0
/* Members, pointers, arrays and casts. */
#include <inttypes.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "decode/natural_types.h"
#include "language/elements.h"
#include "language/evaluate.h"
#include "language/number_formats.h"

#define MEMBERS_LISTED 24

static const char *type_text(struct type *type)
{
	return type_declaration(type, "");
}

static bool dereference(const struct evaluator *e, const char *at, struct operand *pointer,
			enum when when, struct operand *result)
{
	struct type *type = type_bare(pointer->type);
	struct word address;

	if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY && type->style != STYLE_WORD)
		return fail_at(e->error, at, "'%s' is not a pointer", type_text(pointer->type)) ||
		       hint(e->error, "cast it first, as in *(long *)VALUE");
	if (!operand_as_scalar(e, at, pointer, &address))
		return false;
	type = type_bare(pointer->type);
	*result = operand_in_memory(type->style == STYLE_WORD ? type : type->target, address,
				    moment_of(when));
	return true;
}

static void offer_members(struct type *type, struct nearest *nearest, const char **list,
			  size_t *count, unsigned int depth)
{
	type = type_whole(type);
	for (size_t i = 0; depth < TYPE_MAX_DEPTH && i < type->nr_members; i++) {
		const struct member *member = &type->members[i];

		if (!member->name) {
			offer_members(member->type, nearest, list, count, depth + 1);
			continue;
		}
		nearest_offer(nearest, member->name);
		if (++*count <= MEMBERS_LISTED)
			*list = pool_printf("%s %s", *list, member->name);
	}
}

static bool no_such_member(const struct evaluator *e, const struct node *node, struct type *type)
{
	struct nearest nearest = { .wanted = node->name };
	const char *list = "";
	size_t count = 0;

	if (type_whole(type)->is_incomplete)
		return fail_at(e->error, node->at,
			       "'%s' is declared, but has no one definition here", type_text(type));
	error_set(e->error, node->at, "'%s' has no member '%s'", type_text(type), node->name);
	offer_members(type, &nearest, &list, &count, 0);
	if (!nearest_suggest(&nearest, e->error) && count)
		error_add_hint(e->error, "it has%s%s", list, count > MEMBERS_LISTED ? " ..." : "");
	return false;
}

static bool not_a_record(const struct evaluator *e, const struct node *node, struct type *type)
{
	struct type *bare = type_bare(type);

	if (bare->style == STYLE_WORD && !e->scope->prototype)
		return fail_untyped(e, node->at, pool_printf("the member '%s'", node->name));
	error_set(e->error, node->at, "'%s' has no members", type_text(type));
	if (bare->kind == TYPE_POINTER && type_is_record(bare->target) && node->kind == NODE_MEMBER)
		return hint(e->error, "it is a pointer: write ->%s", node->name);
	return hint(e->error, "cast it first, as in ((struct NAME *)VALUE)->%s", node->name);
}

static bool evaluate_member(const struct evaluator *e, const struct node *node,
			    struct operand *left, enum when when, struct operand *result)
{
	struct type *outer = left->type, *bare = type_bare(outer);
	struct operand record = *left;
	struct member member;

	if (node->kind == NODE_ARROW) {
		if (type_is_record(outer))
			return fail_at(e->error, node->at, "'%s' is not a pointer",
				       type_text(outer)) ||
			       hint(e->error, "write .%s", node->name);
		if (bare->kind != TYPE_POINTER && bare->kind != TYPE_ARRAY)
			return not_a_record(e, node, outer);
		if (!dereference(e, node->at, left, when, &record))
			return false;
	}
	if (!type_is_record(record.type))
		return not_a_record(e, node, outer);
	if (!type_find_member(record.type, node->name, &member))
		return no_such_member(e, node, record.type);
	*result = operand_member(e->program, &record, &member);
	return true;
}

/* An element is read at the same moment as its array, so a parameter's at entry. */
static bool index_array(const struct evaluator *e, const struct node *node, struct operand *array,
			struct operand *index, struct operand *result)
{
	const struct type *type = type_bare(array->type);
	struct word position, size = word_constant(type_size(type->target));

	if (!operand_as_scalar(e, node->at, index, &position))
		return false;
	/* An array of one element is an old-style flexible one, so it has no bound. */
	if (word_is_constant(position) && type->length > 1 && position.constant >= type->length)
		return fail_at(e->error, node->right->at, "this array has %" PRIu64 " elements",
			       type->length);
	position = program_binary(e->program, KWITNESS_OP_MUL, false, position, size);

	if (operand_is_in_memory(array)) {
		array->chunks[0].word = program_binary(e->program, KWITNESS_OP_ADD, false,
						       array->chunks[0].word, position);
		position = word_constant(0);
	}
	if (position.has_slot)
		return fail_at(e->error, node->right->at,
			       "this array is in registers, so the index must be a constant");
	*result = position.absence ? operand_of_word(type->target, position) :
		  operand_slice(e->program, array, position.constant, type->target);
	return true;
}

static bool evaluate_index(const struct evaluator *e, const struct node *node, struct operand *left,
			   struct operand *index, enum when when, struct operand *result)
{
	struct operand element;

	if (!type_is_integer(index->type))
		return fail_at(e->error, node->right->at, "an index must be an integer, not '%s'",
			       type_text(index->type));
	if (type_bare(left->type)->kind == TYPE_ARRAY)
		return index_array(e, node, left, index, result);
	if (operand_element(e->program, left, operand_number(e->program, index), moment_of(when),
			    result))
		return true;
	if (type_bare(left->type)->style == STYLE_WORD)
		left->type = type_pointer(type_word());
	if (type_bare(left->type)->kind != TYPE_POINTER)
		return fail_at(e->error, node->at, "'%s' is neither an array nor a pointer",
			       type_text(left->type));
	return evaluate_arithmetic(e, node, '+', left, index, &element) &&
	       dereference(e, node->at, &element, when, result);
}

static bool address_of(const struct evaluator *e, const struct node *node,
		       const struct operand *operand, struct operand *result)
{
	const struct chunk *first = &operand->chunks[0];

	if (!operand_is_in_memory(operand) && !(operand->nr_chunks && first->word.absence))
		return fail_at(e->error, node->at,
			       "this has no address: it is a bit-field, a result or in a register");
	*result = operand_of_word(type_pointer(operand->type), first->word);
	result->char_pointer = STRING_NEVER;
	return true;
}

static bool evaluate_unary(const struct evaluator *e, const struct node *node,
			   struct operand *operand, enum when when, struct operand *result)
{
	struct operand constant = operand_of_word(type_integer(4, true),
						  word_constant(node->operator == '~' ? ~0ULL : 0));

	switch (node->operator) {
	case '*':
		return dereference(e, node->at, operand, when, result);
	case '&':
		return address_of(e, node, operand, result);
	case '~':
		return evaluate_arithmetic(e, node, '^', operand, &constant, result);
	default:
		return evaluate_arithmetic(e, node, node->operator, &constant, operand, result);
	}
}

/* Returns a word that is 1 if any bit of @word is set, else 0. */
static struct word truth(struct program *program, struct word word)
{
	struct word negated = program_binary(program, KWITNESS_OP_SUB, false, word_constant(0),
					     word);

	return program_bits(program, program_binary(program, KWITNESS_OP_OR, false, word, negated),
			    63, 1, false);
}

static bool evaluate_cast(const struct evaluator *e, const struct node *node,
			  struct operand *operand, struct operand *result)
{
	struct type *type;
	struct word word;

	if (!evaluate_type_name(e, &node->cast, &type))
		return false;
	if (type_bare(type)->kind != TYPE_POINTER &&
	    (!type_is_integer(type) || type_size(type) > sizeof(u64)))
		return fail_at(e->error, node->cast.at,
			       "a cast gives a pointer or an integer, not '%s'", type_text(type)) ||
		       hint(e->error, "to read one from memory, write *(%s)ADDRESS",
			    type_text(type_pointer(type)));
	/* A global of unknown type is taken to be what the cast says. */
	if (node->left->kind == NODE_NAME && type_bare(operand->type)->kind == TYPE_VOID) {
		*result = operand_slice(e->program, operand, 0, type);
		result->char_pointer = STRING_ALWAYS;
		return true;
	}
	/* A bool argument or result fills only the lowest byte of its register. */
	if (type_bare(type)->kind == TYPE_BOOL && type_bare(operand->type)->style == STYLE_WORD)
		*operand = operand_narrow(e->program, operand, type_integer(1, false));
	/* It is in that order already. */
	if (type_is_big_endian(type) && type_is_big_endian(operand->type))
		operand->type = type_integer(type_size(operand->type), false);
	if (!operand_as_scalar(e, node->at, operand, &word))
		return false;
	*result = operand_of_word(type, type_bare(type)->kind == TYPE_BOOL ?
						truth(e->program, word) :
						word);
	result->char_pointer = STRING_ALWAYS;
	return true;
}

static bool evaluate_operator(const struct evaluator *e, const struct node *node, enum when when,
			      struct operand *result)
{
	enum when reading = when == WHEN_ENTRY && node_comes_from_exit(node->left) ? WHEN_RETURN :
										     when;
	struct operand left = {}, right = {};

	if (!evaluate(e, node->left, when, &left))
		return false;
	switch (node->kind) {
	case NODE_UNARY:
		return evaluate_unary(e, node, &left, reading, result);
	case NODE_CAST:
		return evaluate_cast(e, node, &left, result);
	case NODE_INDEX:
		return evaluate(e, node->right, when, &right) &&
		       evaluate_index(e, node, &left, &right, reading, result);
	case NODE_BINARY:
		return evaluate(e, node->right, when, &right) &&
		       evaluate_arithmetic(e, node, node->operator, &left, &right, result);
	default:
		return evaluate_member(e, node, &left, reading, result);
	}
}

static bool evaluate_character(const struct evaluator *e, const struct node *node,
			       struct operand *result)
{
	if (!node_is_character(node))
		return fail_at(e->error, node->at, "a string in quotes can only be compared") ||
		       hint(e->error, "as in $comm == \"cat\"");
	/* The sign of plain char differs between compilers. */
	if ((u8)*node->name > INT8_MAX)
		return fail_at(e->error, node->at, "the sign of this character is not certain") ||
		       hint(e->error, "write a number, as in (u8)name[0] == 0xff");
	*result = operand_of_word(type_integer(4, true), word_constant((u8)*node->name));
	return true;
}

static bool evaluate_condition(const struct evaluator *e, const struct node *node, enum when when,
			       struct operand *result)
{
	struct word word;

	if (!evaluate_truth(e, node, when, &word))
		return false;
	*result = operand_of_word(type_integer(4, true), word);
	return true;
}

static bool evaluate_node(const struct evaluator *e, const struct node *node, enum when when,
			  struct operand *result)
{
	switch (node->kind) {
	case NODE_NUMBER:
		*result = operand_of_word(node->number_type, word_constant(node->number));
		return true;
	case NODE_STRING:
		return evaluate_character(e, node, result);
	case NODE_COMPARISON:
	case NODE_LOGIC:
	case NODE_NOT:
		return evaluate_condition(e, node, when, result);
	case NODE_NAME:
		return evaluate_name(e, node, when, result);
	case NODE_SPECIAL:
		return evaluate_special(e, node, when, result);
	case NODE_REGISTER:
		return evaluate_register(e, node, when, result);
	case NODE_ENTRY:
		return evaluate(e, node->left, WHEN_ENTRY_ONLY, result);
	case NODE_EXIT:
		return need_return(e, node->at, "@exit()", when) &&
		       evaluate(e, node->left, WHEN_RETURN, result);
	case NODE_START:
		return evaluate_at_start(e, node, result);
	default:
		return evaluate_operator(e, node, when, result);
	}
}

bool evaluate(const struct evaluator *e, const struct node *node, enum when when,
	      struct operand *result)
{
	if (!evaluate_node(e, node, when, result))
		return false;
	operand_follow_reference(e->program, result, moment_of(when));
	return !node->format_at || apply_clause_format(e, node, when, result);
}
