// SPDX-License-Identifier: GPL-2.0
#include "language/aggregation.h"

static void add_key(struct program *program, struct word word)
{
	/* The module compares slots; adding a constant does not change which keys are equal. */
	word.constant = 0;
	if (word.has_slot)
		program_effect(program, KWITNESS_OP_KEY, 0, word);
}

static void add_keys(struct program *program, const struct value *value)
{
	for (size_t i = 0; i < value->nr_strings; i++)
		add_key(program, value->strings[i].word);
	/* A string's address is no part of the key, so that equal strings are one key. */
	if (value->nr_strings && type_bare(value->type)->kind == TYPE_POINTER)
		return;
	for (size_t i = 0; i < value->nr_parts; i++) {
		const struct part *part = &value->parts[i];
		bool has_stray_bits = !part->is_data && !part->is_widened &&
				      part->size < sizeof(u64);

		add_key(program, has_stray_bits ?
				 program_bits(program, part->word, 0, 8 * (u32)part->size, false) :
				 part->word);
	}
}

static bool check_keys(const struct evaluator *e, u32 limit)
{
	size_t count = 0;

	for (size_t i = 0; i < e->program->nr_steps; i++)
		count += e->program->steps[i].op.code == KWITNESS_OP_KEY;
	return count <= limit ||
	       fail(e->error, "this key has %zu numbers and strings; the limit is %u", count,
		    limit) || hint(e->error, "give --by only the members that you need");
}

static bool evaluate_measured(const struct evaluator *e, const struct node *node,
			      struct measure *measure, struct word *number)
{
	struct operand operand;

	if (node_is_string(node->of_start ?: node))
		return fail_at(e->error, node->at, "--of takes an integer, not a string") ||
		       hint(e->error, "to count by it, use --by");
	if (!evaluate(e, node, node_holds_result(node) ? WHEN_RETURN : WHEN_ENTRY, &operand))
		return false;
	if (type_bare(operand.type)->kind != TYPE_VOID && !type_is_integer(operand.type))
		return fail_at(e->error, node->at, "--of takes an integer, not '%s'",
			       type_declaration(operand.type, "")) ||
		       hint(e->error, "to count by it, use --by");
	/* Read as a whole unsigned register, -1 would be the largest result of all. */
	if (type_bare(operand.type)->style == STYLE_WORD &&
	    node_is_special(node->of_start ?: node, "retval"))
		return fail_at(e->error, node->at,
			       "--of needs a sign and a width, and the result has no known type") ||
		       hint(e->error, "cast it, as in (int)$retval or (long)$retval");
	if (!operand_as_scalar(e, node->at, &operand, number))
		return false;
	measure->is_signed = type_bare(operand.type)->is_signed;
	return !number->absence || fail_absent(e, "--of", number->absence);
}

static bool add_all_keys(const struct evaluator *e, const struct layout *layout, u32 limit)
{
	for (size_t i = 0; i < layout->values.count; i++)
		add_keys(e->program, &layout->values.items[i]);
	/* One address can be another symbol in another process, so the load bias is a key too. */
	add_key(e->program, layout->load_bias);
	return check_keys(e, limit);
}

bool compile_aggregation(const struct evaluator *e, const struct compile_options *options,
			 struct layout *layout)
{
	const struct clause *measured = &options->query.measured;
	bool has_duration = e->scope->has_return || options->query.only_unfinished || e->start;
	bool is_streamed = options->query.is_streamed;
	struct measure *measure = &layout->measure;
	struct word number = {};

	if (!is_streamed && !add_all_keys(e, layout, options->max_keys))
		return false;
	e->error->source = measured->text;
	if (!measured->text || node_is_special(measured->expression, "duration")) {
		if (measured->text && !has_duration)
			return need_return(e, measured->expression->at, "$duration", WHEN_RETURN);
		measure->kind = has_duration ? MEASURE_DURATION : MEASURE_NOTHING;
		measure->name = "$duration";
		if (!is_streamed)
			program_effect(e->program, KWITNESS_OP_TALLY_DURATION, 0, number);
		return true;
	}
	*measure = (struct measure) { .kind = MEASURE_VALUE, .name = measured->text };
	if (!evaluate_measured(e, measured->expression, measure, &number)) {
		if (!options->is_lenient)
			return false;
		number = word_absent(ABSENT_UNAVAILABLE);
	}
	if (is_streamed) {
		measure->word = number;
		program_keep(e->program, number);
	} else {
		program_effect(e->program, KWITNESS_OP_TALLY,
			       measure->is_signed ? KWITNESS_OP_F_SIGNED : 0, number);
	}
	return true;
}
