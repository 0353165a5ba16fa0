// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "base/word_list.h"
#include "language/evaluate.h"
#include "language/named_constants.h"

#define MAX_ARGUMENT 32

bool fail_untyped(const struct evaluator *e, const char *at, const char *what)
{
	error_set(e->error, at, "%s needs types, but %s", what, e->scope->caveat);
	if (e->scope->caveat_hint)
		error_add_hint(e->error, "%s", e->scope->caveat_hint);
	return hint(e->error,
		    "without types, use $arg1, $arg2:string, *(long *)$arg4 or a register");
}

bool fail_absent(const struct evaluator *e, const char *what, enum absence absence)
{
	error_set(e->error, NULL, "a value that %s needs is %s in %s", what,
		  absence == ABSENT_OPTIMIZED_OUT ? "optimized out" : "unavailable",
		  e->scope->function);
	if (e->scope->caveat)
		error_add_hint(e->error, "%s", e->scope->caveat);
	return e->scope->caveat_hint && hint(e->error, "%s", e->scope->caveat_hint);
}

bool need_return(const struct evaluator *e, const char *at, const char *what, enum when when)
{
	if (e->scope->is_unfinished)
		return fail_at(e->error, at, "%s needs the end, and --unfinished shows what has none",
			       what);
	if (e->start)
		return fail_at(e->error, at, "%s needs the return, and a call ends a span at its entry",
			       what);
	if (e->scope->never_returns)
		return fail_at(e->error, at, "%s needs the return, and %s never returns", what,
			       e->scope->function);
	if (e->scope->is_inlined)
		return fail_at(e->error, at,
			       "%s needs the return, and an inlined copy of %s has none", what,
			       e->scope->function) ||
		       hint(e->error, "trace a function that has a copy; see 'kwitness list'");
	if (!e->scope->has_return)
		return fail_at(e->error, at, "%s needs the return, and this probe is one point",
			       what) ||
		       hint(e->error, "leave out %%entry or the offset to trace the whole call");
	if (when == WHEN_ENTRY_ONLY)
		return fail_at(e->error, at, "%s is not known at entry", what) ||
		       hint(e->error, "move it out of @entry()");
	return true;
}

static const struct variable *find_variable(const struct scope *scope, const char *name)
{
	/* A local in an inner block hides a parameter. */
	for (size_t i = 0; i < scope->nr_variables; i++) {
		const struct variable *variable =
			&scope->variables[(scope->nr_parameters + i) % scope->nr_variables];

		if (!strcmp(variable->name, name))
			return variable;
	}
	return NULL;
}

const struct variable *parameter_named_by(const struct scope *scope, const struct node *node)
{
	const struct variable *variable = NULL;
	size_t index = SIZE_MAX;

	if (node->kind == NODE_NAME)
		variable = find_variable(scope, node->name);
	if (variable)
		index = (size_t)(variable - scope->variables);
	else if (node->kind == NODE_SPECIAL && !strncmp(node->name, "arg", 3))
		index = strtoul(node->name + 3, NULL, 10) - 1;
	return scope->prototype && index < scope->nr_parameters ? &scope->variables[index] : NULL;
}

static bool no_such_name(const struct evaluator *e, const struct node *node)
{
	const struct scope *scope = e->scope;
	struct nearest nearest = { .wanted = node->name };

	if (is_foreign_constant(e, node->name))
		return fail_foreign(e, node->at, node->name);
	if (!scope->prototype)
		return fail_untyped(e, node->at, pool_printf("the name '%s'", node->name));
	error_set(e->error, node->at, "%s has no parameter '%s', and no global has that name",
		  scope->function, node->name);
	for (size_t i = 0; i < scope->nr_variables; i++)
		nearest_offer(&nearest, scope->variables[i].name);
	nearest_offer(&nearest, "$retval");
	nearest_offer(&nearest, "$duration");
	nearest_offer(&nearest, "$params");
	nearest_offer(&nearest, "$comm");
	nearest_offer(&nearest, "$pid");
	nearest_offer(&nearest, "$arg1");
	nearest_suggest(&nearest, e->error);
	error_add_hint(e->error, "it is %s", type_declaration(scope->prototype, scope->function));
	if (scope->has_return)
		error_add_hint(e->error,
			       "locals exist only at a point, such as %s@file.c:LINE or %s+0x10",
			       scope->function, scope->function);
	return false;
}

static enum extent extent_of(const struct scope *scope, const struct variable *variable,
			     size_t *length)
{
	enum extent extent;
	size_t index;

	if (!scope->prototype || !type_is_char_pointer(variable->type))
		return EXTENT_TO_NUL;
	if (variable == &scope->result)
		return result_extent(scope->prototype);
	index = (size_t)(variable - scope->variables);
	if (index >= scope->nr_parameters)
		return local_extent(variable->name);
	extent = parameter_extent(scope->prototype, index, length);
	/* System calls that take counted text all name its length, so other text ends at NUL. */
	return extent == EXTENT_DOUBTED && (scope->is_system_call || scope->text_ends_at_nul) ?
		EXTENT_TO_NUL : extent;
}

struct operand evaluate_variable(const struct evaluator *e, const struct variable *variable,
				 enum moment moment)
{
	struct operand operand = operand_of_variable(e->program, variable, moment), length;
	size_t index = 0;

	operand.extent = extent_of(e->scope, variable, &index);
	if (operand.extent == EXTENT_COUNTED) {
		length = operand_of_variable(e->program, &e->scope->variables[index], moment);
		operand_set_length(&operand, operand_number(e->program, &length));
	}
	return operand;
}

bool evaluate_name(const struct evaluator *e, const struct node *node, enum when when,
		   struct operand *result)
{
	const struct variable *variable = find_variable(e->scope, node->name);
	struct variable global;

	/* Parameters keep their entry values, whenever they are used. */
	if (variable)
		*result = evaluate_variable(e, variable, AT_ENTRY);
	else if (e->scope->find_global(e->scope, node->name, &global))
		*result = operand_of_variable(e->program, &global, moment_of(when));
	else if (e->program->is_for_text || !evaluate_constant(e, node->name, result))
		return no_such_name(e, node);
	return true;
}

bool names_a_variable(const struct evaluator *e, const char *name)
{
	return find_variable(e->scope, name) ||
	       e->scope->find_global(e->scope, name, &(struct variable) {});
}

/* An argument that has no declaration is taken to be one word. */
static struct operand undeclared_argument(const struct evaluator *e, size_t index)
{
	const struct scope *scope = e->scope;
	struct variable *all = pool_alloc((index + 1) * sizeof(*all)), result = scope->result;

	if (scope->place_argument) {
		all->type = type_word();
		scope->place_argument(scope, index, all);
		return operand_of_variable(e->program, all, AT_ENTRY);
	}
	if (scope->trust == TRUST_LOCATIONS)
		return operand_of_word(type_word(), word_absent(ABSENT_UNAVAILABLE));
	for (size_t i = 0; i <= index; i++)
		all[i].type = scope->prototype && i < scope->nr_parameters ?
			      scope->variables[i].type : type_word();
	arch_place_call(scope->arch, &result, all, index + 1);
	return operand_of_variable(e->program, &all[index], AT_ENTRY);
}

static bool evaluate_argument(const struct evaluator *e, const struct node *node,
			      unsigned long position, struct operand *result)
{
	const struct scope *scope = e->scope;

	if (!position)
		return fail_at(e->error, node->at, "arguments count from $arg1");
	if (scope->prototype && position <= scope->nr_parameters) {
		*result = evaluate_variable(e, &scope->variables[position - 1], AT_ENTRY);
		return true;
	}
	if (scope->prototype && !scope->prototype->is_variadic)
		return fail_at(e->error, node->at, "%s takes %zu argument%s", scope->function,
			       scope->nr_parameters, plural(scope->nr_parameters)) ||
		       hint(e->error, "it is %s",
			    type_declaration(scope->prototype, scope->function));
	if (position > MAX_ARGUMENT)
		return fail_at(e->error, node->at, "$arg%d is the last there is", MAX_ARGUMENT);
	*result = undeclared_argument(e, position - 1);
	return true;
}

static bool evaluate_result(const struct evaluator *e, const struct node *node, enum when when,
			    struct operand *result)
{
	if (!need_return(e, node->at, "$retval", when))
		return false;
	if (type_bare(e->scope->result.type)->kind == TYPE_VOID)
		return fail_at(e->error, node->at, "%s returns void", e->scope->function);
	*result = evaluate_variable(e, &e->scope->result, AT_RETURN);
	return true;
}

static const struct {
	const char *name, *type;
} facts[] = {
	[KWITNESS_CURRENT_TID] = { "tid", "pid_t" },
	[KWITNESS_CURRENT_PPID] = { "ppid", "pid_t" },
	[KWITNESS_CURRENT_UID] = { "uid", "uid_t" },
	[KWITNESS_CURRENT_GID] = { "gid", "gid_t" },
	[KWITNESS_CURRENT_CPU] = { "cpu", "int" },
	[KWITNESS_CURRENT_TASK] = { "task", NULL },
	[KWITNESS_CURRENT_TIME] = { "now", "u64" },
};

static bool evaluate_fact(const struct evaluator *e, const struct node *node, size_t index,
			  enum when when, struct operand *result)
{
	struct type *type;

	if (e->program->is_for_text)
		return fail_at(e->error, node->at, "a definition cannot hold $%s", node->name);
	if (facts[index].type)
		type = type_builtin(facts[index].type);
	else if (e->kernel.find_struct)
		type = type_pointer(e->kernel.find_struct(e->kernel.context, "task_struct") ?:
				    type_void());
	else
		type = type_pointer(type_void());
	*result = operand_of_word(type, program_source(e->program, KWITNESS_OP_CURRENT, index,
						       moment_of(when)));
	return true;
}

static bool no_such_special(const struct evaluator *e, const struct node *node)
{
	static const char *const names[] = {
		"params", "vars", "comm", "cgroup", "retval", "duration", "pid", "arg1"
	};
	struct nearest nearest = { .wanted = node->name, .prefix = "$" };

	error_set(e->error, node->at, "there is no $%s", node->name);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		nearest_offer(&nearest, names[i]);
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		nearest_offer(&nearest, facts[i].name);
	if (find_variable(e->scope, node->name))
		error_add_hint(e->error, "a parameter takes no $: write %s", node->name);
	else if (!nearest_suggest(&nearest, e->error))
		error_add_hint(e->error, "there are $params, $vars, $argN, $retval, $duration,\n"
					 "$comm, $pid, $tid, $ppid, $uid, $gid, $cpu, $cgroup, "
					 "$task and $now");
	return false;
}

bool evaluate_special(const struct evaluator *e, const struct node *node, enum when when,
		      struct operand *result)
{
	const char *digits = strncmp(node->name, "arg", 3) ? "" : node->name + 3;

	if (*digits && !digits[strspn(digits, "0123456789")])
		return evaluate_argument(e, node, strtoul(digits, NULL, 10), result);
	if (node_is_special(node, "retval"))
		return evaluate_result(e, node, when, result);
	if (node_is_special(node, "duration")) {
		*result = operand_of_word(type_integer(8, false),
					  program_source(e->program, KWITNESS_OP_DURATION, 0,
							 AT_RETURN));
		return e->start || need_return(e, node->at, "$duration", when);
	}
	if (node_is_special(node, "pid")) {
		*result = operand_of_word(type_builtin("pid_t"),
					  program_source(e->program, KWITNESS_OP_PID, 0, AT_ENTRY));
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (node_is_special(node, facts[i].name))
			return evaluate_fact(e, node, i, when, result);
	if (node_is_stack(node))
		return fail_at(e->error, node->at, "$%s is only a key of stat's --by", node->name) ||
		       hint(e->error, "for each call's stack, give trace --%s", node->name);
	if (is_listed(node->name, "|params|vars|comm|cgroup|"))
		return fail_at(e->error, node->at, "$%s must stand alone", node->name);
	return no_such_special(e, node);
}

static bool find_type(const struct evaluator *e, const struct type_name *name, struct type **type)
{
	const char *text = type_declaration(type_new(name->kind, name->name, 0, NULL), "");
	struct lookup lookup;

	*type = name->kind == TYPE_TYPEDEF ? type_builtin(name->name) : NULL;
	/* Only plain char needs the debug information, since its sign is the compiler's choice. */
	if (*type && !type_is_char(*type))
		return true;
	lookup = e->scope->find_type(e->scope, name->kind, name->name);
	if (*type) {
		*type = lookup.type && !lookup.ambiguous ? lookup.type : *type;
		return true;
	}
	*type = lookup.type;
	if (lookup.ambiguous)
		return fail_at(e->error, name->at, "several different types are called '%s'",
			       text) ||
		       hint(e->error,
			    "with --vmlinux or --debug-dir, that of %s's own file is taken",
			    e->scope->function);
	if (lookup.type)
		return true;
	if (!e->scope->prototype)
		return fail_untyped(e, name->at, pool_printf("'%s'", text));
	error_set(e->error, name->at, "there is no type '%s'", text);
	if (name->kind == TYPE_TYPEDEF && e->scope->find_type(e->scope, TYPE_STRUCT, text).type)
		error_add_hint(e->error, "did you mean struct %s?", text);
	return false;
}

bool evaluate_type_name(const struct evaluator *e, const struct type_name *name, struct type **type)
{
	if (!find_type(e, name, type))
		return false;
	if (name->is_const)
		*type = type_new(TYPE_CONST, NULL, 0, *type);
	for (unsigned int i = 0; i < name->stars; i++)
		*type = type_pointer(*type);
	return true;
}
