// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "decode/constants.h"
#include "language/named_constants.h"
#include "output/errno_name.h"

s64 errno_named(const char *name)
{
	if (!strcmp(name, "EWOULDBLOCK"))
		name = "EAGAIN";
	else if (!strcmp(name, "ENOTSUP"))
		name = "EOPNOTSUPP";
	for (s64 code = 1; *name == 'E' && code <= MAX_ERRNO; code++)
		if (!strcmp(errno_name(-code) ?: "", name))
			return code;
	return 0;
}

bool is_foreign_constant(const struct evaluator *e, const char *name)
{
	const struct constant_set *set;

	return e->is_foreign && constant_named(name, &set) && set->differs;
}

bool fail_foreign(const struct evaluator *e, const char *at, const char *name)
{
	return fail_at(e->error, at,
		       "%s differs between architectures, and the recording does not have it",
		       name) ||
	       hint(e->error, "write the number, or report on a machine of its kind");
}

static bool find_number(const struct evaluator *e, const char *name, s64 *number)
{
	const struct constant_set *set;
	const struct enumerator *constant = constant_named(name, &set);

	*number = errno_named(name) ?: !strcmp(name, "true");
	if (*number || !strcmp(name, "false"))
		return true;
	if (constant && !is_foreign_constant(e, name)) {
		*number = (s64)constant->value;
		return true;
	}
	return e->scope->find_enumerator && e->scope->find_enumerator(e->scope, name, number);
}

bool evaluate_constant(const struct evaluator *e, const char *name, struct operand *result)
{
	bool is_wide;
	s64 number;

	if (!strcmp(name, "NULL") || !strcmp(name, "nullptr")) {
		*result = operand_of_word(type_pointer(type_void()), word_constant(0));
		return true;
	}
	if (!find_number(e, name, &number))
		return false;
	/* As C types a number in hex. */
	is_wide = number < INT32_MIN || number > UINT32_MAX;
	*result = operand_of_word(type_integer(is_wide ? 8 : 4, is_wide || number <= INT32_MAX),
				  word_constant((u64)number));
	return true;
}
