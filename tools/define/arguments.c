// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "define/arguments.h"
#include "language/compile.h"
#include "language/operand.h"

struct walker {
	struct speller speller;
	struct program *program;
	const struct value *value;
	/*
	 * Part of $params or $vars. Its string is not followed, as only the user knows whose memory
	 * has it.
	 */
	bool is_of_group;
	struct arguments *arguments;
};

static const struct step *step_of(const struct walker *walker, struct word word)
{
	return word.has_slot && !word.absence ? &walker->program->steps[word.slot] : NULL;
}

static struct word address_read_by(const struct step *step)
{
	return (struct word) { .has_slot = true, .slot = step->a, .constant = step->op.imm };
}

/* Takes back the loads that the compiler chose, since each member gets one of its own. */
static struct operand operand_of_value(const struct walker *walker)
{
	const struct value *value = walker->value;
	struct operand operand = { .type = value->type, .nr_chunks = value->nr_parts };

	for (size_t i = 0; i < value->nr_parts; i++) {
		const struct part *part = &value->parts[i];
		const struct step *step = step_of(walker, part->word);

		operand.chunks[i] = (struct chunk) {
			.size = part->size, .word = part->word, .is_widened = part->is_widened
		};
		if (step && (part->is_data || (step->op.code == KWITNESS_OP_LOAD &&
		    step->op.size == part->size && !part->word.constant)))
			operand.chunks[i] = (struct chunk) {
				part->size, true, address_read_by(step), step->moment, false
			};
	}
	return operand;
}

static bool fetch_of_chunk(const struct walker *walker, const struct chunk *chunk,
			   struct fetch *fetch)
{
	struct error *error = walker->speller.error;

	return chunk->in_memory ? fetch_of_memory(walker->program, chunk->word, chunk->size,
						  chunk->moment, fetch, error) :
				  fetch_of_word(walker->program, chunk->word, fetch, error);
}

static bool spell_pointed(const struct walker *walker, struct word word, struct spelling *spelling)
{
	const struct step *step = step_of(walker, word);
	struct fetch fetch;

	if (!step)
		return fetch_of_word(walker->program, word, &fetch, walker->speller.error);
	if (step->op.code == KWITNESS_OP_BUFFER)
		return fail(walker->speller.error, "a definition takes no string with a length") ||
		       hint(walker->speller.error, "write :bytes[16], or use kwitness trace");
	if (step->op.code == KWITNESS_OP_COMM) {
		spell_comm(&walker->speller, step->moment, spelling);
		return true;
	}
	return fetch_of_memory(walker->program, address_read_by(step), 1, step->moment, &fetch,
			       walker->speller.error) &&
	       spell_string(&walker->speller, &fetch, step->op.flags & KWITNESS_OP_F_USER,
			    spelling);
}

static bool is_vector_register(const struct walker *walker, const struct operand *operand)
{
	const struct step *first = step_of(walker, operand->chunks[0].word);

	for (size_t i = 0; i < operand->nr_chunks; i++) {
		const struct chunk *chunk = &operand->chunks[i];
		const struct step *step = step_of(walker, chunk->word);

		if (!step || chunk->in_memory || chunk->is_widened || chunk->word.constant ||
		    step->op.code != KWITNESS_OP_REG || step->op.imm != first->op.imm + i ||
		    step->op.imm < KWITNESS_REG_VECTOR(0, 0) || step->op.imm == LOAD_BIAS_REGISTER)
			return false;
	}
	return operand->nr_chunks;
}

static bool spell_elements(const struct walker *walker, const struct operand *operand,
			   struct type *array, struct spelling *spelling)
{
	struct fetch fetch;

	if (!fetch_of_chunk(walker, &operand->chunks[0], &fetch))
		return false;
	if (operand_is_in_memory(operand) && type_is_char(array->target))
		return spell_string(&walker->speller, &fetch, false, spelling);
	if (!operand_is_in_memory(operand) && !is_vector_register(walker, operand))
		return fail(walker->speller.error, "this array is in general registers") ||
		       hint(walker->speller.error, "take one element, as in [0]");
	return spell_array(&walker->speller, &fetch, array, spelling);
}

static bool spell_leaf(const struct walker *walker, const struct operand *operand, u64 offset,
		       struct spelling *spelling)
{
	const struct value *value = walker->value;
	struct type *type = type_whole(operand->type);
	struct error *error = walker->speller.error;
	const struct step *data = value->nr_parts ? step_of(walker, value->parts->word) : NULL;
	struct fetch fetch;

	for (size_t i = 0; i < value->nr_strings && type_is_char_pointer(type); i++)
		if (value->strings[i].offset == offset &&
		    (!walker->is_of_group || value->strings[i].is_inline))
			return spell_pointed(walker, value->strings[i].word, spelling);
	if (data && data->op.code == KWITNESS_OP_BUFFER)
		return fail(error, "a definition takes no length that varies") ||
		       hint(error, "give a constant, or use kwitness trace");
	if (!operand->nr_chunks)
		return fail(error, "it takes no room");
	if (type->kind == TYPE_ARRAY)
		return spell_elements(walker, operand, type, spelling);
	if (type->style == STYLE_HEX && type->size > sizeof(u64))
		return spell_elements(walker, operand, type->size % 8 ?
				      type_array(type_styled(1, STYLE_HEX), type->size) :
				      type_array(type_styled(8, STYLE_HEX), type->size / 8),
				      spelling);
	if (!fetch_of_chunk(walker, &operand->chunks[0], &fetch))
		return false;
	if (operand->nr_chunks > 1 || !type->size || type->size > sizeof(u64) ||
	    type->kind == TYPE_UNKNOWN || type_is_record(type))
		return fail(error, "a definition cannot show this '%s' in one piece",
			    type_declaration(operand->type, ""));
	return spell_scalar(&walker->speller, fetch, type, operand->chunks[0].is_widened, spelling);
}

static void add_operand(struct walker *walker, const struct operand *operand, const char *name,
			u64 offset, unsigned int depth);

static void add_halves(struct walker *walker, const struct operand *operand, const char *name,
		       unsigned int depth)
{
	const struct type *type = type_bare(operand->type);
	u64 size = type->size / 2;

	for (int is_high = 0; is_high < 2; is_high++) {
		struct type *kind = type->style ? type_styled(size, STYLE_HEX) :
						  type_integer(size, is_high && type->is_signed);
		struct operand half = operand_slice(walker->program, operand,
						    is_high != data_model.is_big_endian ? size : 0,
						    kind);

		add_operand(walker, &half, pool_printf("%s_%s", name, is_high ? "hi" : "lo"), 0,
			    depth + 1);
	}
}

static bool is_absent(const struct operand *operand)
{
	for (size_t i = 0; i < operand->nr_chunks; i++)
		if (!operand->chunks[i].word.absence)
			return false;
	return true;
}

static void add_operand(struct walker *walker, const struct operand *operand, const char *name,
			u64 offset, unsigned int depth)
{
	struct type *type = type_whole(operand->type);
	bool can_divide = depth < TYPE_MAX_DEPTH && !is_absent(operand);
	struct arguments *all = walker->arguments;
	struct argument *argument;

	if (can_divide && type_is_record(type)) {
		for (size_t i = 0; i < type->nr_members; i++) {
			const struct member *member = &type->members[i];
			struct operand inner = operand_member(walker->program, operand, member);

			if (member->name || !member->bit_size)
				add_operand(walker, &inner, member->name ?
					    pool_printf("%s_%s", name, member->name) : name,
					    offset + member->bit_offset / 8, depth + 1);
		}
		return;
	}
	if (can_divide && type_is_integer(type) && !is_vector_register(walker, operand) &&
	    type->size > POINTER_SIZE && type->size <= 2 * sizeof(u64) &&
	    (operand->nr_chunks > 1 || type->size > sizeof(u64))) {
		add_halves(walker, operand, name, depth);
		return;
	}
	argument = pool_append(all->items, all->count);
	*argument = (struct argument) { .name = name };
	walker->speller.error = &argument->problem;
	spell_leaf(walker, operand, offset, &argument->spelling);
}

/* An argument is called by the last name in its expression, as perf probe does. */
static const char *name_of(const struct node *node)
{
	if (!node)
		return "value";
	if (node->kind == NODE_INDEX && node->right->kind == NODE_NUMBER)
		return pool_printf("%s_%llu", name_of(node->left),
				   (unsigned long long)node->right->number);
	return node->name ?: name_of(node->left);
}

static bool needs_return(const struct node *node)
{
	return node && (node->kind == NODE_EXIT || node_is_special(node, "retval") ||
			needs_return(node->left) || needs_return(node->right));
}

bool value_needs_return(const struct value_syntax *syntax)
{
	return needs_return(syntax->expression) || needs_return(syntax->length);
}

static bool fail_unspelt(const struct value_syntax *syntax, const struct scope *scope,
			 const struct error *problem, struct error *error)
{
	error_set(error, syntax->at, "cannot define '%s': %s", syntax->key,
		  problem ? problem->cause : "it has no members");
	if (problem && problem->hint)
		return hint(error, "%s", problem->hint);
	return scope->caveat && hint(error, "%s", scope->caveat);
}

bool add_arguments(const struct speller *speller, const struct scope *scope,
		   const struct value_syntax *syntax, struct arguments *arguments)
{
	const struct node *node = syntax->expression;
	struct program program;
	struct walker walker = {
		.speller = *speller, .program = &program, .arguments = arguments,
		.is_of_group = node_is_special(node, "params") || node_is_special(node, "vars"),
	};
	size_t first = arguments->count;
	struct value_list values;

	if (!compile_for_text(syntax, scope, &program, &values, speller->error))
		return false;
	for (size_t i = 0; i < values.count; i++) {
		struct operand operand;

		walker.value = &values.items[i];
		operand = operand_of_value(&walker);
		add_operand(&walker, &operand, walker.is_of_group || syntax->is_named ?
			    walker.value->name : name_of(node), 0, 0);
	}
	if (syntax->is_named && arguments->count == first + 1)
		arguments->items[first].is_named = true;
	for (size_t i = first; i < arguments->count; i++)
		if (!arguments->items[i].problem.cause)
			return true;
	if (walker.is_of_group)
		return true;
	return fail_unspelt(syntax, scope, first < arguments->count ?
			    &arguments->items[first].problem : NULL, speller->error);
}
