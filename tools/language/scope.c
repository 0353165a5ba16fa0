// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "language/scope.h"

void scope_declare(struct scope *scope, struct type *prototype)
{
	scope->prototype = prototype;
	scope->result.type = prototype->target;
	variable_set_absent(&scope->result, ABSENT_UNAVAILABLE);
	for (size_t i = 0; i < prototype->nr_members; i++) {
		struct variable *parameter = pool_append(scope->variables, scope->nr_variables);

		parameter->name = prototype->members[i].name ?: pool_printf("$arg%zu", i + 1);
		parameter->type = prototype->members[i].type;
		variable_set_absent(parameter, ABSENT_UNAVAILABLE);
	}
	scope->nr_parameters = scope->nr_variables;
}

/* Only some ABIs make a negative int fill the register. */
void scope_forget_types(struct scope *scope)
{
	scope->prototype = NULL;
	scope->result.type = scope->arch->convention->extends_results ?
			     type_integer(POINTER_SIZE, true) : type_word();
	variable_set_absent(&scope->result, ABSENT_UNAVAILABLE);
}

void scope_follow_convention(struct scope *scope, struct debug_function *function)
{
	arch_place_call(scope->arch, &scope->result, scope->variables,
			scope->prototype ? scope->nr_parameters : 0);
	scope->trust = scope->prototype ? TRUST_PROTOTYPE : TRUST_CONVENTION;
	if (!function || debug_function_check_entry(function, scope->arch, scope->prototype,
						    &scope->result, scope->variables))
		return;
	scope->trust = TRUST_LOCATIONS;
	scope->caveat = pool_printf("%s does not take its arguments as its prototype says, so some "
				    "may be unavailable", scope->function);
	scope->caveat_hint = "read them at a line of its body, as in FUNC@file.c:LINE";
}

void scope_add_locals(struct scope *scope, struct debug_function *function, u64 offset)
{
	struct variable *locals = NULL;
	size_t count = debug_function_locals(function, scope->arch, offset, &locals);

	for (size_t i = 0; i < count; i++)
		*pool_append(scope->variables, scope->nr_variables) = locals[i];
}

bool scope_takes_only_registers(const struct scope *scope)
{
	if (scope->is_system_call)
		return true;
	if (scope->trust != TRUST_PROTOTYPE || scope->prototype->is_variadic)
		return false;
	for (size_t i = 0; i < scope->nr_parameters; i++) {
		const struct location *location = &scope->variables[i].location;

		for (size_t j = 0; j < location->nr_pieces; j++)
			if (location->pieces[j].absence || location->pieces[j].in_memory)
				return false;
	}
	return true;
}
