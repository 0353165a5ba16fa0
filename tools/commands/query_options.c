// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "base/pool.h"
#include "base/quantity.h"
#include "commands/query_options.h"

/* Sets @error to why the kernel has no such function, and returns false. */
static bool blame(const char *option, const char *text, const char *example, struct error *error)
{
	bool lacks_a_value = strstr(error->cause, "expected a value");

	error->cause = pool_printf("%s: %s", option, error->cause);
	if (lacks_a_value && *error->at == '/')
		return hint(error, "a string goes in quotes, as in 'name == \"/etc\"'");
	return lacks_a_value && !strchr(text, '$') &&
	       hint(error, "the shell leaves a $ alone only in single quotes: %s '%s'", option,
		    example);
}

bool take_condition(struct query *query, const char *text, struct error *error)
{
	struct clause *clause = pool_append(query->conditions, query->nr_conditions);

	*clause = (struct clause) { text, parse_clause(text, error) };
	return clause->expression || blame("--if", text, "$retval < 0", error);
}

bool take_least_duration(struct query *query, const char *text, struct error *error)
{
	query->only_slow = true;
	if (!parse_duration(text, &query->least_duration_ns))
		return fail(error, "--slower takes a time such as 10ms, 250us or 1.5s; not '%s'",
			    text);
	/* Other tools take a bare number for milliseconds, or for microseconds. */
	return !query->least_duration_ns || isalpha((u8)text[strlen(text) - 1]) ||
	       fail(error, "--slower needs a unit, as in %sms or %sus", text, text);
}

bool take_keys(struct query *query, const char *text, struct error *error)
{
	struct value_syntax *values = NULL;
	size_t count = 0;

	if (!parse_values(text, &values, &count, error))
		return blame("--by", text, "$comm", error);
	for (size_t i = 0; i < count; i++)
		*pool_append(query->keys, query->nr_keys) = (struct key) { text, values[i] };
	return true;
}

bool take_measured(struct query *query, const char *text, struct error *error)
{
	query->measured = (struct clause) { text, parse_clause(text, error) };
	return query->measured.expression || blame("--of", text, "$retval", error);
}
