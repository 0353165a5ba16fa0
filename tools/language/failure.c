// SPDX-License-Identifier: GPL-2.0
#include "language/failure.h"

bool evaluate_failure(const struct evaluator *e, struct layout *layout, struct word *truth)
{
	const struct scope *scope = e->scope;
	struct operand result;
	struct type *type;
	bool may_be_pointer;

	if (!need_return(e, NULL, "--errors", WHEN_RETURN))
		return false;
	type = type_bare(scope->result.type);
	if (type->style == STYLE_WORD)
		return fail(e->error, "--errors needs the type of %s's result, but %s",
			    scope->function, scope->caveat ?: "it is not known") ||
		       hint(e->error, "write --if '(int)$retval < 0', or (long) if it is one");
	/* A result with no type may be a kernel address, and those are negative. */
	may_be_pointer = type->kind == TYPE_POINTER || !scope->prototype;
	if (!may_be_pointer &&
	    (!type_is_integer(type) || !type->is_signed || type->size > sizeof(u64))) {
		layout->cannot_fail = true;
		*truth = word_constant(0);
		return true;
	}
	result = operand_of_variable(e->program, &scope->result, AT_RETURN);
	*truth = program_binary(e->program, may_be_pointer ? KWITNESS_OP_GE : KWITNESS_OP_LT,
				!may_be_pointer, operand_number(e->program, &result),
				word_constant(may_be_pointer ? -(u64)MAX_ERRNO : 0));
	return true;
}

void compile_error_number(const struct evaluator *e, struct layout *layout)
{
}
