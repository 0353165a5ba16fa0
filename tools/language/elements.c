// SPDX-License-Identifier: GPL-2.0
#include "language/elements.h"

static struct word number_at(struct program *program, const struct operand *operand, u64 offset,
			     struct type *type)
{
	struct operand number = operand_slice(program, operand, offset, type);

	return operand_number(program, &number);
}

/* Programs have no branches, so this is no + truth * (yes - no). */
static struct word choose(struct program *program, struct word truth, struct word yes,
			  struct word no)
{
	struct word step = program_binary(program, KWITNESS_OP_SUB, false, yes, no);

	step = program_binary(program, KWITNESS_OP_MUL, false, step, truth);
	return program_binary(program, KWITNESS_OP_ADD, false, step, no);
}

/* The byte that tells the two forms apart has the short one's length in its other seven bits. */
static struct elements either_form(struct program *program, const struct operand *string,
				   const struct string_view *view, struct elements as_long)
{
	bool is_first = view->form == VIEW_SHORT_FIRST;
	u64 start = view->length.bit_offset / 8 - POINTER_SIZE;
	struct word byte = number_at(program, string, is_first ? start :
				     start + 3ULL * POINTER_SIZE - 1, type_integer(1, false));
	struct word is_long = program_bits(program, byte, is_first ? 0 : 7, 1, false);
	struct word inside = operand_is_in_memory(string) ?
			     word_plus(string->chunks[0].word, start + is_first) :
			     word_absent(ABSENT_UNAVAILABLE);

	return (struct elements) {
		choose(program, is_long, as_long.address, inside),
		choose(program, is_long, as_long.count,
		       program_bits(program, byte, is_first, 7, false)),
	};
}

struct elements operand_elements(struct program *program, const struct operand *operand,
				 const struct string_view *view)
{
	struct operand length;
	struct elements all;

	all.address = number_at(program, operand, view->pointer_offset, type_word());
	if (view->form == VIEW_FIXED) {
		all.count = word_constant(type_bare(operand->type)->length);
		return all;
	}
	length = operand_plain_member(program, operand, &view->length);
	all.count = operand_number(program, &length);
	if (view->form == VIEW_RANGE) {
		all.count = program_binary(program, KWITNESS_OP_SUB, false, all.count, all.address);
		all.count = program_binary(program, KWITNESS_OP_DIV, true, all.count,
					   word_constant(type_size(view->element)));
	}
	return view->form < VIEW_SHORT_FIRST ? all : either_form(program, operand, view, all);
}

enum moment elements_moment(const struct operand *operand, const struct string_view *view,
			    enum moment wanted)
{
	if (!view->is_owner)
		return wanted;
	return operand_is_in_memory(operand) ? operand->chunks[0].moment : AT_ENTRY;
}

bool operand_element(struct program *program, const struct operand *operand, struct word index,
		     enum moment moment, struct operand *element)
{
	struct operand whole = operand_behind_borrow(program, operand, moment);
	struct string_view view;
	struct word is_inside, address;
	struct elements all;

	/* A recording has no memory to index. */
	if (program->is_for_recording || !type_is_sequence(whole.type, &view))
		return false;
	all = operand_elements(program, &whole, &view);
	is_inside = program_binary(program, KWITNESS_OP_GT, true, all.count, index);
	if (!word_is_constant(index) || (s64)index.constant < 0)
		is_inside = program_logic(program, KWITNESS_OP_BOTH, is_inside,
					  program_binary(program, KWITNESS_OP_GE, true, index,
							 word_constant(0)));
	index = program_binary(program, KWITNESS_OP_MUL, false, index,
			       word_constant(type_size(view.element)));
	address = program_binary(program, KWITNESS_OP_ADD, false,
				 word_only_if(program, all.address, is_inside), index);
	*element = operand_in_memory(view.element, address, elements_moment(&whole, &view, moment));
	return true;
}
