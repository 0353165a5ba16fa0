// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "language/aggregation.h"
#include "language/compiler.h"
#include "language/failure.h"
#include "language/filter.h"
#include "language/span_clause.h"

/* One start, and one of its ends unless that is NULL. */
struct pair {
	struct compiler *start, *end;
	struct span_names names;
};

const struct value_syntax *side_value(const struct probe_syntax *probe, const char *name)
{
	for (size_t i = 0; i < probe->nr_values; i++)
		if (probe->values[i].is_named && !strcmp(probe->values[i].key, name))
			return &probe->values[i];
	return NULL;
}

const struct value_syntax *side_key(const struct probe_syntax *probe)
{
	return side_value(probe, "key") ?: side_value(probe, "global_key");
}

static struct compiler *begin_side(const struct span_side *side,
				   const struct compile_options *options, enum decoding_depth depth,
				   struct error *error)
{
	struct compiler *compiler = pool_new(struct compiler);

	*side->program = (struct program) {
		.linked_pc = side->scope.linked_pc, .register_origin = side->scope.register_origin
	};
	*side->layout = (struct layout) { .lacks_types = !side->scope.prototype };
	*compiler = (struct compiler) {
		{ &side->scope, side->program, error, .string_size = options->string_size,
		  .kernel = options->kernel },
		options, side->layout, depth
	};
	return compiler;
}

/* Evaluates a side's key= or task=, or with @member that member of what it points to. */
static bool evaluate_number(const struct evaluator *e, const struct probe_syntax *probe,
			    const struct value_syntax *value, const char *member, struct word *word)
{
	struct node *node = value->format ? value_as_clause(value, e->error) : value->expression;
	struct node arrow = { .kind = NODE_ARROW, .at = value->at, .name = member, .left = node };
	struct operand operand;

	if (!node)
		return false;
	e->error->source = probe->text;
	if (node_is_string(node))
		return fail_at(e->error, value->at, "%s= takes an integer or a pointer, not text",
			       value->key);
	return evaluate(e, member ? &arrow : node, node_holds_result(node) ? WHEN_RETURN : WHEN_ENTRY,
			&operand) &&
	       operand_as_scalar(e, value->at, &operand, word) &&
	       (!word->absence || fail_absent(e, pool_printf("%s=", value->key), word->absence));
}

/* What makes a hit a start or an end, and pairs it. */
static bool add_pairing(const struct compiler *compiler, const struct probe_syntax *probe,
			bool has_key_in_process)
{
	const struct value_syntax *key = side_key(probe);
	struct clause own = { probe->text, probe->condition };
	struct compile_options options = {
		.query = { .conditions = &own, .nr_conditions = !!probe->condition }
	};
	const struct evaluator *e = &compiler->evaluator;
	struct word word;

	e->error->source = probe->text;
	if (!compile_filter(e, &options, compiler->layout))
		return false;
	if (!key)
		return true;
	if (!evaluate_number(e, probe, key, NULL, &word))
		return false;
	program_effect(e->program, KWITNESS_OP_SPAN_KEY,
		       has_key_in_process ? KWITNESS_OP_F_PROCESS : 0, word);
	return true;
}

static bool reads_current_task(const struct program *program)
{
	for (size_t i = 0; i < program->nr_steps; i++) {
		const struct kwitness_op *op = &program->steps[i].op;

		if (op->code == KWITNESS_OP_CURRENT ?
		    op->imm != KWITNESS_CURRENT_CPU && op->imm != KWITNESS_CURRENT_TIME :
		    op->code == KWITNESS_OP_COMM || op->code == KWITNESS_OP_PID ||
		    op->code == KWITNESS_OP_CGROUP)
			return true;
	}
	return false;
}

/* This comes last, when all is known that the start reads. */
static bool add_task(const struct compiler *compiler, const struct probe_syntax *probe)
{
	const struct value_syntax *task = side_value(probe, "task");
	const struct evaluator *e = &compiler->evaluator;
	struct word id;

	if (!task)
		return true;
	e->error->source = probe->text;
	if (e->scope->has_return || e->scope->linked_pc || !side_key(probe))
		return fail_at(e->error, task->at,
			       "task= is for a start that is a point in the kernel, and has a key");
	if (compiler->options->kernel_stack || compiler->options->user_stack_size)
		return fail_at(e->error, task->at, "this task is not running, and has no stacks");
	if (reads_current_task(e->program))
		return fail_at(e->error, task->at,
			       "$comm, $pid and their like would be of another task than this") ||
		       hint(e->error, "use its members, as in task->comm and task->tgid");
	if (!evaluate_number(e, probe, task, "pid", &id))
		return false;
	program_effect(e->program, KWITNESS_OP_SPAN_TASK, 0, id);
	return true;
}

static void import_word(const struct pair *pair, struct word *word)
{
	*word = program_import(pair->end->evaluator.program, pair->start->evaluator.program, *word);
	program_keep(pair->end->evaluator.program, *word);
}

#define COPY_ARRAY(array, count) \
	((array) = (count) ? memcpy(pool_alloc((count) * sizeof(*(array))), array, \
				    (count) * sizeof(*(array))) : NULL)

/* @value is a shallow copy of one of the start's. */
static void import_value(const struct pair *pair, struct value *value)
{
	COPY_ARRAY(value->parts, value->nr_parts);
	COPY_ARRAY(value->strings, value->nr_strings);
	COPY_ARRAY(value->decodings, value->nr_decodings);
	for (size_t i = 0; i < value->nr_parts; i++)
		import_word(pair, &value->parts[i].word);
	for (size_t i = 0; i < value->nr_strings; i++)
		import_word(pair, &value->strings[i].word);
	for (size_t i = 0; i < value->nr_decodings; i++) {
		for (size_t j = 0; j < value->decodings[i].nr_guards; j++)
			import_word(pair, &value->decodings[i].guards[j].word);
		import_value(pair, &value->decodings[i].value);
	}
}

static void import_list(const struct pair *pair, struct value_list *to, struct value_list from)
{
	for (size_t i = 0; i < from.count; i++) {
		struct value *value = pool_append(to->items, to->count);

		*value = from.items[i];
		import_value(pair, value);
	}
}

static bool has_name(const struct value_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].name, name))
			return true;
	return false;
}

/* The start shows the key. A name that it has too is told apart as in a call. */
static bool add_values_of_end(const struct pair *pair)
{
	struct probe_syntax shown = *pair->names.end->probe;
	struct layout *layout = pair->end->layout, own = {};
	const struct value_syntax *key = side_key(&shown);
	struct compiler compiler = *pair->end;

	compiler.layout = &own;
	if (!compile_shown(&compiler, &shown))
		return false;
	for (size_t i = 0; i < own.values.count; i++) {
		struct value *value = &own.values.items[i];

		if (key && !strcmp(value->name, key->key))
			continue;
		if (has_name(&layout->values, value->name)) {
			value->name = pool_printf("@exit(%s)", value->name);
			value->naming = NAMED_BY_EXPRESSION;
		}
		*pool_append(layout->values.items, layout->values.count) = *value;
	}
	layout->exit_regs = own.entry_regs;
	return true;
}

static bool add_values(const struct pair *pair)
{
	const struct layout *start = pair->start->layout;
	struct layout *layout = pair->end->layout;

	import_list(pair, &layout->values, start->values);
	import_list(pair, &layout->result, start->result);
	import_list(pair, &layout->entry_regs, start->entry_regs);
	layout->has_error_number = start->has_error_number;
	layout->has_failed = start->has_failed;
	layout->error_number = start->error_number;
	import_word(pair, &layout->has_failed);
	import_word(pair, &layout->error_number);
	return add_values_of_end(pair);
}

/* A key that is only the name of a side's value is that value, whatever its type. */
static bool place_key(const struct pair *pair, struct value_syntax *key, bool *is_at_end)
{
	const struct value_syntax *value = NULL;
	const struct span_names *names = &pair->names;
	const char *name = key->key;
	struct sided_node placed;

	if (key->expression->kind == NODE_NAME && !key->format) {
		value = side_value(names->start->probe, key->expression->name);
		*is_at_end = !value;
		if (!value && names->end)
			value = side_value(names->end->probe, key->expression->name);
	}
	if (value) {
		*key = *value;
		key->key = name;
		return true;
	}
	placed = span_place_clause(names, key->expression);
	key->expression = placed.node;
	*is_at_end = placed.is_at_end;
	return placed.node;
}

static bool add_key(const struct pair *pair, const struct key *key)
{
	struct value_syntax syntax = key->syntax;
	struct compiler start = *pair->start;
	struct layout own = {};
	bool is_at_end;

	if (!place_key(pair, &syntax, &is_at_end))
		return false;
	if (is_at_end || !pair->end)
		return compile_value(pair->end ?: pair->start, &syntax, key->text);
	start.layout = &own;
	if (!compile_value(&start, &syntax, key->text))
		return false;
	import_list(pair, &pair->end->layout->values, own.values);
	return true;
}

static bool place_clause(const struct pair *pair, struct clause *clause)
{
	if (clause->text)
		clause->expression = pair->end ?
				     span_clause_at_end(&pair->names, clause->expression) :
				     span_place_clause(&pair->names, clause->expression).node;
	return !clause->text || clause->expression;
}

static bool place_query(const struct pair *pair, struct query *query)
{
	COPY_ARRAY(query->conditions, query->nr_conditions);
	for (size_t i = 0; i < query->nr_conditions; i++)
		if (!place_clause(pair, &query->conditions[i]))
			return false;
	return (query->measured.text && node_is_special(query->measured.expression, "duration")) ||
	       place_clause(pair, &query->measured);
}

/*
 * Makes the side that gives the records judge and count them. If the start judged, one that it turns
 * down would leave an earlier span open, for its own end to close.
 */
static bool add_query(const struct pair *pair)
{
	struct compiler *compiler = pair->end ?: pair->start;
	struct compile_options options = *compiler->options;
	const struct query *query = &options.query;
	struct layout *layout = compiler->layout;

	if (!place_query(pair, &options.query) ||
	    !compile_filter(&compiler->evaluator, &options, layout))
		return false;
	for (size_t i = 0; i < query->nr_keys; i++)
		if (!add_key(pair, &query->keys[i]))
			return false;
	if (!query->is_aggregated && pair->end && !add_values(pair))
		return false;
	compile_load_bias(pair->start->evaluator.program, layout);
	if (pair->end)
		import_word(pair, &layout->load_bias);
	return !query->is_aggregated || compile_aggregation(&compiler->evaluator, &options, layout);
}

static bool add_end(struct pair *pair, bool has_key_in_process)
{
	const struct layout *start = pair->start->layout;
	struct program *program = pair->end->evaluator.program;
	struct layout *layout = pair->end->layout;

	if (!add_pairing(pair->end, pair->names.end->probe, has_key_in_process))
		return false;
	if (pair->end->options->query.only_unfinished) {
		program_effect_at(program, KWITNESS_OP_REQUIRE, 0, word_constant(0), AT_RETURN);
		return true;
	}
	pair->end->evaluator.start = &pair->start->evaluator;
	layout->lacks_types = start->lacks_types;
	if (start->kernel_stack.has_slot)
		layout->kernel_stack = program_stack(program, KWITNESS_OP_KERNEL_STACK, 0);
	layout->user_stack = start->user_stack;
	import_word(pair, &layout->user_stack);
	return add_query(pair);
}

static bool add_sides(struct span_side *sides, size_t count, bool has_key_in_process,
		      const struct compile_options *options, enum decoding_depth depth,
		      struct error *error)
{
	struct pair pair = {
		.start = begin_side(sides, options, depth, error), .names = { sides, NULL, error }
	};

	if (!add_pairing(pair.start, sides->probe, has_key_in_process))
		return false;
	if (!options->query.is_aggregated) {
		if (!compile_shown(pair.start, sides->probe))
			return false;
		compile_error_number(&pair.start->evaluator, sides->layout);
	}
	compile_stacks(sides->program, options, sides->layout);
	if (options->query.only_unfinished && !add_query(&pair))
		return false;
	for (size_t i = 1; i < count; i++) {
		pair.end = begin_side(&sides[i], options, depth, error);
		pair.names.end = &sides[i];
		if (!add_end(&pair, has_key_in_process))
			return false;
	}
	return add_task(pair.start, sides->probe);
}

static bool finish_sides(struct span_side *sides, size_t count, struct error *error)
{
	for (size_t i = 0; i < count; i++) {
		program_link(sides[i].program, sides->program);
		error->source = sides[i].probe->text;
		if (!program_finish(sides[i].program, &sides[i].limits, error)) {
			error->at = sides[i].probe->target.function_at;
			return false;
		}
	}
	return true;
}

bool compile_span(struct span_side *sides, size_t count, bool has_key_in_process,
		  const struct compile_options *options, struct error *error)
{
	enum decoding_depth depth = options->query.is_aggregated ? DECODE_NUMBERS : DECODE_ALL;

	if (!add_sides(sides, count, has_key_in_process, options, depth, error))
		return false;
	/* What nobody asked for must not make a record too large. */
	if (!finish_sides(sides, count, error) &&
	    (!add_sides(sides, count, has_key_in_process, options, DECODE_NUMBERS, error) ||
	     !finish_sides(sides, count, error)))
		return false;
	for (size_t i = 0; i < count; i++)
		resolve_layout(sides[i].program, sides[i].layout);
	return true;
}
