// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "decode/decoder.h"
#include "decode/natural_types.h"
#include "language/aggregation.h"
#include "language/capture.h"
#include "language/compiler.h"
#include "language/failure.h"
#include "language/filter.h"
#include "language/text_formats.h"

static struct capture new_value(struct compiler *compiler, struct value_list *list,
				const char *name, const char *at, enum when when)
{
	struct value *value = pool_append(list->items, list->count);

	*value = (struct value) { .name = name };
	return (struct capture) {
		&compiler->evaluator, at, when, compiler->options->string_size, value,
		compiler->evaluator.is_raw
	};
}

static bool value_is_raw(const struct value_syntax *syntax)
{
	return syntax->format && !strcmp(syntax->format, "raw");
}

static bool has_value(const struct value_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].name, name))
			return true;
	return false;
}

static bool check_name(struct compiler *compiler, const char *name, const char *at)
{
	struct error *error = compiler->evaluator.error;

	return !has_value(&compiler->layout->values, name) ||
	       fail_at(error, at, "two values are called '%s'", name) ||
	       hint(error, "give one a name of its own, as in other=%s", name);
}

static void decode(const struct compiler *compiler, struct value *value,
		   const struct variable *variable, const char *name, enum when when)
{
	if (!compiler->evaluator.is_raw && !compiler->evaluator.program->is_for_text)
		decode_value(&compiler->evaluator, value, variable, name, moment_of(when),
			     compiler->depth);
}

/* The user did not name this variable, so it becomes unavailable and does not fail the probe. */
static void add_variable(struct compiler *compiler, struct value_list *list,
			 const struct variable *variable, enum when when)
{
	struct capture capture = new_value(compiler, list, variable->name, NULL, when);
	struct operand operand = evaluate_variable(&compiler->evaluator, variable, moment_of(when));

	if (list == &compiler->layout->values && type_bare(variable->type)->kind != TYPE_REFERENCE)
		capture.value->naming = NAMED_BY_PARAMETER;
	if (!capture_declared(&capture, &operand)) {
		operand = operand_of_word(type_word(), word_absent(ABSENT_UNAVAILABLE));
		capture_declared(&capture, &operand);
	} else {
		decode(compiler, capture.value, variable, variable->name, when);
	}
}

static bool is_hidden(const struct scope *scope, size_t index, size_t count)
{
	size_t end = index < scope->nr_parameters ? count : index;

	for (size_t i = scope->nr_parameters; i < end; i++)
		if (!strcmp(scope->variables[i].name, scope->variables[index].name))
			return true;
	return false;
}

static bool add_variables(struct compiler *compiler, size_t count, const char *at)
{
	const struct scope *scope = compiler->evaluator.scope;

	for (size_t i = 0; i < count; i++) {
		if (is_hidden(scope, i, count))
			continue;
		if (!check_name(compiler, scope->variables[i].name, at))
			return false;
		add_variable(compiler, &compiler->layout->values, &scope->variables[i], WHEN_ENTRY);
	}
	return true;
}

static bool add_group(struct compiler *compiler, const struct value_syntax *syntax)
{
	const struct evaluator *e = &compiler->evaluator;
	const struct node *node = syntax->expression;

	if (syntax->is_named || (syntax->format && !compiler->evaluator.is_raw))
		return fail_at(e->error, node->at,
			       "$%s is several values: it takes no name, and no type but :raw",
			       node->name);
	if (!e->scope->prototype && !e->scope->nr_variables)
		return fail_untyped(e, node->at, pool_printf("$%s", node->name));
	return add_variables(compiler, node_is_special(node, "vars") ? e->scope->nr_variables :
			     e->scope->nr_parameters, node->at);
}

static bool is_parameter(const struct scope *scope, const struct node *node)
{
	for (size_t i = 0; node->kind == NODE_NAME && i < scope->nr_variables; i++)
		if (!strcmp(scope->variables[i].name, node->name))
			return true;
	return node->kind == NODE_SPECIAL && !strncmp(node->name, "arg", 3);
}

static bool add_task_text(const struct capture *capture, const struct value_syntax *syntax)
{
	const struct evaluator *e = capture->evaluator;
	const struct node *node = syntax->expression;

	if (syntax->length ||
	    (syntax->format && !e->is_raw && strcmp(syntax->format, "string") != 0))
		return fail_at(e->error, syntax->format_at, "%s is a string",
			       node_is_comm(node) ? "$comm" : "$cgroup");
	if (capture->when == WHEN_RETURN && !need_return(e, node->at, "@exit()", WHEN_ENTRY))
		return false;
	if (node_is_cgroup(node) && e->program->is_for_text)
		return fail_at(e->error, node->at, "a definition cannot hold $cgroup");
	if (node_is_comm(node))
		capture_comm(capture);
	else
		value_set_text(e->program, capture->value,
			       text_request(e, KWITNESS_OP_CGROUP, word_constant(0),
					    moment_of(capture->when)), true);
	return true;
}

/* The name of the variable or member that it is; or "". */
static const char *last_name(const struct node *node)
{
	while (node->kind == NODE_ENTRY || node->kind == NODE_EXIT)
		node = node->left;
	return node->kind == NODE_NAME || node->kind == NODE_MEMBER || node->kind == NODE_ARROW ?
	       node->name : "";
}

static bool add_stack_key(struct compiler *compiler, const struct value_syntax *syntax)
{
	struct value_list *list = &compiler->layout->values;

	*pool_append(list->items, list->count) = (struct value) {
		.name = syntax->key,
		.stack = node_is_special(syntax->expression, "kstack") ? KERNEL_STACK : USER_STACK,
		.type = type_void(),
	};
	return !syntax->format ||
	       fail_at(compiler->evaluator.error, syntax->format_at, "a stack takes no type");
}

static bool add_value(struct compiler *compiler, const struct value_syntax *syntax)
{
	const struct evaluator *e = &compiler->evaluator;
	const struct node *node = syntax->expression;
	bool late = node_holds_result(node) || node_holds_result(syntax->length);
	bool contents_late = node->kind != NODE_ENTRY && (late || node_comes_from_exit(node));
	struct capture capture;
	struct operand operand;

	if (compiler->evaluator.is_raw && syntax->length)
		return fail_at(e->error, syntax->length->at, ":raw takes no length");
	if (node_is_special(node, "params") || node_is_special(node, "vars"))
		return add_group(compiler, syntax);
	if (!check_name(compiler, syntax->key, syntax->at))
		return false;
	if (node_is_stack(node) && compiler->options->query.is_aggregated)
		return add_stack_key(compiler, syntax);
	capture = new_value(compiler, &compiler->layout->values, syntax->key, node->at,
			    contents_late ? WHEN_RETURN : WHEN_ENTRY);
	if (syntax->is_named)
		capture.value->naming = NAMED_BY_USER;

	if (node_is_comm(node) || node_is_cgroup(node))
		return add_task_text(&capture, syntax);
	if (node->kind == NODE_ENTRY && syntax->length &&
	    (late || node_comes_from_exit(syntax->length)))
		return fail_at(e->error, syntax->length->at, "this length is not known at entry") ||
		       hint(e->error, "give a length that is, or leave out @entry()");
	if (!evaluate(e, node, late ? WHEN_RETURN : WHEN_ENTRY, &operand))
		return false;
	if (!syntax->is_named && !syntax->length && !operand.is_referent &&
	    is_parameter(e->scope, node))
		capture.value->naming = NAMED_BY_PARAMETER;
	if (syntax->format)
		return capture_formatted(&capture, &operand, syntax);
	/* A bit-field has lost its place in the bytes, and so its byte order. */
	if (operand.bit_size && type_is_big_endian(operand.type))
		operand.type = type_bare(operand.type);
	if (!capture_declared(&capture, &operand))
		return false;
	decode(compiler, capture.value, node_is_special(node, "retval") ? &e->scope->result :
	       parameter_named_by(e->scope, node), last_name(node), capture.when);
	return true;
}

static void add_unavailable(struct compiler *compiler, size_t keep, const char *name)
{
	struct variable stand_in = { .name = name, .type = type_word() };

	compiler->layout->values.count = keep;
	variable_set_absent(&stand_in, ABSENT_UNAVAILABLE);
	if (!has_value(&compiler->layout->values, name))
		add_variable(compiler, &compiler->layout->values, &stand_in, WHEN_ENTRY);
}

static void add_registers(struct compiler *compiler, struct value_list *list, enum when when)
{
	const struct arch *arch = compiler->evaluator.scope->arch;

	for (size_t i = 0; i < arch->nr_regs; i++) {
		struct variable reg = { .name = arch->regs[i].name, .type = type_word() };

		location_add_register(&reg.location, arch->regs[i].number, POINTER_SIZE);
		if (compiler->evaluator.scope->register_problem)
			variable_set_absent(&reg, ABSENT_UNAVAILABLE);
		add_variable(compiler, list, &reg, when);
	}
}

static void resolve_value(const struct program *program, struct value *value)
{
	value->name = pool_strdup(value->name);
	type_detach(value->type);
	for (size_t i = 0; i < value->nr_parts; i++)
		program_resolve(program, &value->parts[i].word);
	for (size_t i = 0; i < value->nr_strings; i++)
		program_resolve(program, &value->strings[i].word);
	for (size_t i = 0; i < value->nr_decodings; i++) {
		struct decoding *decoding = &value->decodings[i];

		for (size_t j = 0; j < decoding->nr_guards; j++)
			program_resolve(program, &decoding->guards[j].word);
		resolve_value(program, &decoding->value);
	}
}

static void resolve(const struct program *program, struct value_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		resolve_value(program, &list->items[i]);
}

static bool shows_symbols(struct type *type, unsigned int depth)
{
	type = type_whole(type);
	if (type->kind == TYPE_POINTER)
		return type_bare(type->target)->kind == TYPE_FUNCTION;
	if (depth == TYPE_MAX_DEPTH)
		return false;
	for (size_t i = 0; type_is_record(type) && i < type->nr_members; i++)
		if (shows_symbols(type->members[i].type, depth + 1))
			return true;
	return type->kind == TYPE_ARRAY ? shows_symbols(type->target, depth + 1) :
					  type->style == STYLE_SYMBOL;
}

/* To show a program's addresses as symbols, the record must tell where it was loaded. */
void compile_load_bias(struct program *program, struct layout *layout)
{
	const struct value_list *lists[] = { &layout->values, &layout->result };

	for (size_t i = 0; program->linked_pc && i < ARRAY_SIZE(lists); i++)
		for (size_t j = 0; j < lists[i]->count; j++)
			if (shows_symbols(lists[i]->items[j].type, 0))
				layout->load_bias = program_register(program, LOAD_BIAS_REGISTER,
								     AT_ENTRY);
	program_keep(program, layout->load_bias);
}

bool compile_value(struct compiler *compiler, const struct value_syntax *syntax, const char *source)
{
	size_t before = compiler->layout->values.count;
	bool is_added;

	compiler->evaluator.error->source = source;
	compiler->evaluator.is_raw = value_is_raw(syntax);
	is_added = add_value(compiler, syntax);
	compiler->evaluator.is_raw = false;
	if (is_added)
		return true;
	if (compiler->options->is_lenient)
		add_unavailable(compiler, before, syntax->key);
	return compiler->options->is_lenient;
}

static bool add_keys(struct compiler *compiler)
{
	const struct query *query = &compiler->options->query;

	for (size_t i = 0; i < query->nr_keys; i++)
		if (!compile_value(compiler, &query->keys[i].syntax, query->keys[i].text))
			return false;
	return true;
}

static bool are_all_raw(const struct probe_syntax *probe)
{
	for (size_t i = 0; i < probe->nr_values; i++)
		if (!value_is_raw(&probe->values[i]))
			return false;
	return probe->nr_values;
}

bool compile_shown(struct compiler *compiler, const struct probe_syntax *probe)
{
	const struct scope *scope = compiler->evaluator.scope;
	struct layout *layout = compiler->layout;

	if (!probe->nr_values && !add_variables(compiler, scope->nr_parameters, NULL))
		return false;
	for (size_t i = 0; i < probe->nr_values; i++)
		if (!compile_value(compiler, &probe->values[i], probe->text))
			return false;
	compiler->evaluator.is_raw = are_all_raw(probe);
	if (scope->has_return && type_bare(scope->result.type)->kind != TYPE_VOID)
		add_variable(compiler, &layout->result, &scope->result, WHEN_RETURN);
	compiler->evaluator.is_raw = false;
	if (compiler->options->all_registers)
		add_registers(compiler, &layout->entry_regs, WHEN_ENTRY);
	if (compiler->options->all_registers && scope->has_return)
		add_registers(compiler, &layout->exit_regs, WHEN_RETURN);
	return true;
}

static void add_own_condition(struct query *query, const struct probe_syntax *probe)
{
	struct clause *all = pool_alloc((query->nr_conditions + 1) * sizeof(*all));

	*all = (struct clause) { probe->text, probe->condition };
	for (size_t i = 0; i < query->nr_conditions; i++)
		all[i + 1] = query->conditions[i];
	query->conditions = all;
	query->nr_conditions++;
}

void compile_stacks(struct program *program, const struct compile_options *options,
		    struct layout *layout)
{
	if (options->kernel_stack)
		layout->kernel_stack = program_stack(program, KWITNESS_OP_KERNEL_STACK, 0);
	if (options->user_stack_size)
		layout->user_stack = program_stack(program, KWITNESS_OP_USER_STACK,
						   options->user_stack_size);
}

static bool add_probe(const struct compilation *part, const struct scope *scope,
		      struct compile_options options, enum decoding_depth depth,
		      struct program *program, struct error *error)
{
	struct layout *layout = part->layout;
	struct compiler compiler = {
		{ scope, program, error, .string_size = options.string_size,
		  .kernel = options.kernel },
		&options, layout, depth
	};
	bool is_aggregated = options.query.is_aggregated;

	if (part->probe->condition)
		add_own_condition(&options.query, part->probe);
	options.is_lenient = part->is_lenient;
	*layout = (struct layout) { .lacks_types = !scope->prototype };
	error->source = part->probe->text;
	if (!compile_filter(&compiler.evaluator, &options, layout) ||
	    !(is_aggregated ? add_keys(&compiler) : compile_shown(&compiler, part->probe)))
		return false;
	if (!is_aggregated)
		compile_error_number(&compiler.evaluator, layout);
	compile_load_bias(program, layout);
	if (is_aggregated && !compile_aggregation(&compiler.evaluator, &options, layout))
		return false;
	compile_stacks(program, &options, layout);
	return true;
}

void resolve_layout(const struct program *program, struct layout *layout)
{
	program_resolve(program, &layout->load_bias);
	program_resolve(program, &layout->has_failed);
	program_resolve(program, &layout->error_number);
	program_resolve(program, &layout->kernel_stack);
	program_resolve(program, &layout->user_stack);
	program_resolve(program, &layout->measure.word);
	resolve(program, &layout->values);
	resolve(program, &layout->result);
	resolve(program, &layout->entry_regs);
	resolve(program, &layout->exit_regs);
	layout->has_aggregates = list_has_aggregates(&layout->values) ||
				 list_has_aggregates(&layout->result);
}

static bool add_probes(const struct compilation *parts, size_t count, const struct scope *scope,
		       const struct compile_options *options, enum decoding_depth depth,
		       struct program *program, struct error *error)
{
	*program = (struct program) {
		.linked_pc = scope->linked_pc, .register_origin = scope->register_origin
	};
	for (size_t i = 0; i < count; i++)
		if (!add_probe(&parts[i], scope, *options, depth, program, error))
			return false;
	error->source = parts->probe->text;
	return true;
}

bool compile_together(const struct compilation *parts, size_t count, const struct scope *scope,
		      const struct compile_options *options, struct program *program,
		      struct error *error)
{
	/* A tally keeps one record for all calls with its key, so only the key can be decoded. */
	enum decoding_depth depth = options->query.is_aggregated ? DECODE_NUMBERS : DECODE_ALL;

	if (!add_probes(parts, count, scope, options, depth, program, error))
		return false;
	/* What nobody asked for must not make the record too large. */
	if (!program_finish(program, &options->limits, error) &&
	    (!add_probes(parts, count, scope, options, DECODE_NUMBERS, program, error) ||
	     !program_finish(program, &options->limits, error))) {
		error->at = parts->probe->target.function_at;
		return false;
	}
	for (size_t i = 0; i < count; i++)
		resolve_layout(program, parts[i].layout);
	return true;
}

bool compile_probe(const struct probe_syntax *probe, const struct scope *scope,
		   const struct compile_options *options, struct program *program,
		   struct layout *layout, struct error *error)
{
	return compile_together(&(struct compilation) { probe, options->is_lenient, layout }, 1,
				scope, options, program, error);
}

bool compile_for_text(const struct value_syntax *syntax, const struct scope *scope,
		      struct program *program, struct value_list *values, struct error *error)
{
	static const struct compile_options options = { .string_size = 1 };
	struct layout layout = {};
	struct compiler compiler = {
		{ scope, program, error, .is_raw = value_is_raw(syntax) }, &options, &layout,
		DECODE_NUMBERS
	};

	*program = (struct program) { .is_for_text = true };
	if (!add_value(&compiler, syntax))
		return false;
	*values = layout.values;
	return true;
}
