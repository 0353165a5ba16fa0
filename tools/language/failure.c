// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "language/failure.h"

/* In the int with which a FILE begins. Programs have these compiled in, so they cannot change. */
#define STREAM_AT_END		0x10
#define STREAM_HAS_ERROR	0x20

/* A call of a standard function, with its values as the standard declares them. */
struct standard_call {
	const struct scope *scope;
	struct program *program;
	struct failure failure;
	struct variable result, *parameters;
	size_t nr_parameters;
};

static struct standard_call standard_call_of(const struct evaluator *e)
{
	const struct type *prototype = e->scope->standard->prototype;
	struct standard_call call = {
		e->scope, e->program, e->scope->standard->failure, { .type = prototype->target },
		pool_alloc(prototype->nr_members * sizeof(*call.parameters)), prototype->nr_members
	};

	for (size_t i = 0; i < call.nr_parameters; i++) {
		call.parameters[i].name = prototype->members[i].name;
		call.parameters[i].type = prototype->members[i].type;
	}
	arch_place_call(e->scope->arch, &call.result, call.parameters, call.nr_parameters);
	return call;
}

static struct word number_of(const struct standard_call *call, const struct variable *variable,
			     enum moment moment)
{
	struct operand operand = operand_of_variable(call->program, variable, moment);

	return operand_number(call->program, &operand);
}

/* It is absent if the function has none of that name. */
static struct word parameter(const struct standard_call *call, const char *name)
{
	for (size_t i = 0; i < call->nr_parameters; i++)
		if (!strcmp(call->parameters[i].name, name))
			return number_of(call, &call->parameters[i], AT_ENTRY);
	return word_absent(ABSENT_UNAVAILABLE);
}

static struct word errno_at(const struct standard_call *call, enum moment moment)
{
	struct variable variable;

	return call->scope->find_global(call->scope, "errno", &variable) ?
	       number_of(call, &variable, moment) : word_absent(ABSENT_UNAVAILABLE);
}

static struct word compare(const struct standard_call *call, struct word word, u16 code, s64 with)
{
	return program_binary(call->program, code, true, word, word_constant((u64)with));
}

static struct word both(const struct standard_call *call, struct word a, struct word b)
{
	return program_logic(call->program, KWITNESS_OP_BOTH, a, b);
}

static struct word has_new_errno(const struct standard_call *call)
{
	struct word before = errno_at(call, AT_ENTRY), after = errno_at(call, AT_RETURN);

	return both(call, compare(call, after, KWITNESS_OP_NE, 0),
		    program_binary(call->program, KWITNESS_OP_NE, false, after, before));
}

static struct word stream_flags(const struct standard_call *call, u64 mask, enum moment moment)
{
	struct word flags = program_load(call->program, parameter(call, "stream"), sizeof(int),
					 moment);

	return program_binary(call->program, KWITNESS_OP_AND, false, flags, word_constant(mask));
}

static struct word has_failing_result(const struct standard_call *call)
{
	struct word result = number_of(call, &call->result, AT_RETURN);

	switch (call->failure.result) {
	case FAILS_BY_MINUS_ONE:
		return compare(call, result, KWITNESS_OP_EQ, -1);
	case FAILS_BY_NULL:
		return compare(call, result, KWITNESS_OP_EQ, 0);
	case FAILS_BY_NEGATIVE:
		return compare(call, result, KWITNESS_OP_LT, 0);
	case FAILS_BY_POSITIVE:
		return compare(call, result, KWITNESS_OP_GT, 0);
	case FAILS_BY_NONZERO:
		return compare(call, result, KWITNESS_OP_NE, 0);
	case FAILS_BY_SHORT_COUNT:
		return program_binary(call->program, KWITNESS_OP_LT, false, result,
				      parameter(call, "nmemb"));
	default:
		return word_constant(call->failure.result == FAILS_BY_ANY);
	}
}

static struct word is_not_zero(const struct standard_call *call, const char *name)
{
	struct word word = parameter(call, name);

	return word.absence ? word_constant(1) : compare(call, word, KWITNESS_OP_NE, 0);
}

static struct word has_failed(const struct standard_call *call)
{
	struct word proof = word_constant(1);

	if (call->failure.proof == PROOF_SIZE) {
		proof = is_not_zero(call, "size");
		proof = both(call, proof, is_not_zero(call, "nmemb"));
	} else if (call->failure.proof == PROOF_NEW_ERRNO) {
		proof = has_new_errno(call);
	} else if (call->failure.proof == PROOF_STREAM) {
		proof = stream_flags(call, STREAM_AT_END | STREAM_HAS_ERROR, AT_RETURN);
		proof = compare(call, proof, KWITNESS_OP_EQ, STREAM_HAS_ERROR);
	}
	return both(call, has_failing_result(call), proof);
}

static struct word error_number(const struct standard_call *call)
{
	struct word is_fresh;

	if (call->failure.result == FAILS_NEVER || call->failure.source == ERROR_ELSEWHERE)
		return word_absent(ABSENT_UNAVAILABLE);
	if (call->failure.source == ERROR_IN_RESULT)
		return number_of(call, &call->result, AT_RETURN);
	if (call->failure.proof != PROOF_STREAM)
		return errno_at(call, AT_RETURN);
	/* A stream that has failed before may refuse at once, and leave errno as it is. */
	is_fresh = compare(call, stream_flags(call, STREAM_HAS_ERROR, AT_ENTRY), KWITNESS_OP_EQ, 0);
	is_fresh = program_logic(call->program, KWITNESS_OP_EITHER, is_fresh, has_new_errno(call));
	return program_binary(call->program, KWITNESS_OP_DIV, false, errno_at(call, AT_RETURN),
			      is_fresh);
}

bool evaluate_failure(const struct evaluator *e, struct layout *layout, struct word *truth)
{
	const struct scope *scope = e->scope;
	struct operand result;
	struct type *type;
	bool may_be_pointer;

	if (!need_return(e, NULL, "--errors", WHEN_RETURN))
		return false;
	if (scope->standard) {
		struct standard_call call = standard_call_of(e);

		layout->cannot_fail = call.failure.result == FAILS_NEVER;
		*truth = has_failed(&call);
		return true;
	}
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
	struct standard_call call;

	if (!e->scope->standard || !e->scope->has_return)
		return;
	call = standard_call_of(e);
	/* Also for one that never fails, so that a report does not take its -1 for an error. */
	layout->has_error_number = true;
	layout->has_failed = has_failed(&call);
	layout->error_number = error_number(&call);
	program_keep(e->program, layout->has_failed);
	program_keep(e->program, layout->error_number);
}
