// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "language/probe.h"
#include "language/token.h"

#define SPACES " \t\r\n\v\f"
#define ARROW "=>"

/* Finds the next whitespace or comma outside brackets and quotes. A value's quotes are C's. */
static bool find_word_end(const char *start, bool has_escapes, const char **end,
			  struct error *error)
{
	const char *quote = NULL, *outermost = NULL;
	size_t depth = 0;

	for (*end = start; **end && (quote || depth || !strchr(SPACES ",", **end)); ++*end) {
		if (quote && has_escapes && **end == '\\' && (*end)[1])
			++*end;
		else if (quote && **end == *quote)
			quote = NULL;
		else if (!quote && (**end == '"' || (has_escapes && **end == '\'')))
			quote = *end;
		else if (!quote && strchr("([", **end) && !depth++)
			outermost = *end;
		else if (!quote && strchr(")]", **end) && depth)
			depth--;
	}
	if (quote || depth)
		return fail_at(error, quote ?: outermost, "this %s is never closed",
			       quote ? "quote" : "bracket");
	return true;
}

/* Takes text up to one of @stops, without quotes. "::" is no stop, but ":::" starts with one. */
static const char *take_name(const char **at, const char *end, const char *stops, bool *is_pattern)
{
	char *name = pool_alloc((size_t)(end - *at) + 1), *next = name;
	bool quoted = false;

	*is_pattern = false;
	for (; *at < end; ++*at) {
		if (**at == '"') {
			quoted = !quoted;
			continue;
		}
		if (!quoted && (*at)[0] == ':' && (*at)[1] == ':' && (*at)[2] != ':')
			*next++ = *(*at)++;
		else if (!quoted && strchr(stops, **at))
			break;
		*is_pattern |= !quoted && strchr("*?[", **at);
		*next++ = **at;
	}
	return name;
}

static bool take_number(const char **at, const char *what, u64 *number, struct error *error)
{
	const char *start = *at;
	char *after;

	errno = 0;
	/* No octal: a leading zero is more likely padding. */
	*number = strtoull(start, &after, strncasecmp(start, "0x", 2) ? 10 : 16);
	if (!isdigit((u8)*start) || errno || isalnum((u8)*after))
		return fail_at(error, start, "expected %s", what);
	*at = after;
	return true;
}

static void parse_scopes(const char **at, const char *end, struct target *target)
{
	while (target->nr_scopes < MAX_SCOPES) {
		const char *after = *at;
		bool ignored;
		const char *scope = take_name(&after, end, ":@%", &ignored);

		if (after == end || *after != ':' || after == *at)
			return;
		target->scopes[target->nr_scopes++] = scope;
		*at = after + 1;
	}
}

static bool parse_file(const char **at, const char *end, struct target *target, struct error *error)
{
	bool ignored;

	target->file_at = ++*at;
	target->file = take_name(at, end, ":+%", &ignored);
	if (!*target->file)
		return fail_at(error, *at, "expected a source file's name");
	if (*at == end || **at != ':')
		return true;
	++*at;
	target->is_point = true;
	if (!take_number(at, "a line number", &target->line, error))
		return false;
	return target->line || fail_at(error, *at - 1, "lines count from 1");
}

static bool parse_suffix(const char *at, const char *end, struct target *target,
			 struct error *error)
{
	const char *suffix = pool_strndup(at, (size_t)(end - at));

	if (!strcmp(suffix, "%return"))
		return fail_at(error, at,
			       "%%return is not needed: every call comes with its result") ||
		       hint(error,
			    "leave it out; to read something at the return, write @exit(EXPR)");
	if (*at == '(' && target->nr_scopes)
		return fail_at(error, at, "a name with brackets goes in double quotes") ||
		       hint(error,
			    "as in './a.out:\"price(long)\" item'; values follow after spaces");
	if (*at == '(')
		return fail_at(error, at, "a function's name takes no brackets") ||
		       hint(error, "values follow it after spaces, as in 'vfs_read file count'");
	target->is_inlined = !strcmp(suffix, "%inlined");
	if (target->is_inlined && target->offset_at)
		return fail_at(error, at, "an offset is into a function's body, not its copies");
	if (!target->is_inlined && strcmp(suffix, "%entry") != 0)
		return fail_at(error, at, "expected @FILE, +OFFSET, %%entry or %%inlined, not '%s'",
			       suffix);
	if (!target->is_inlined && (target->offset || target->line))
		return fail_at(error, at, "%%entry and another point contradict each other");
	target->is_point = true;
	return true;
}

static bool parse_target(const char *at, const char *end, struct target *target,
			 struct error *error)
{
	target->at = at;
	parse_scopes(&at, end, target);
	target->function_at = at;
	target->function = take_name(&at, end, ":@+%(", &target->is_pattern);
	if (!*target->function)
		return fail_at(error, at, "expected a function's name");
	if (at < end && *at == '@' && !parse_file(&at, end, target, error))
		return false;
	if (at < end && *at == '+') {
		target->offset_at = at++;
		target->is_point = true;
		if (!take_number(&at, "an offset such as 16 or 0x10", &target->offset, error))
			return false;
		/* The size that follows an offset in the kernel's own stack traces. */
		if (!strncmp(at, "/0x", 3))
			at += 3 + strspn(at + 3, "0123456789abcdef");
	}
	return at == end || parse_suffix(at, end, target, error);
}

bool target_names(const struct target *target, const char *name)
{
	return !(target->is_pattern ? fnmatch(target->function, name, 0) :
				      strcmp(target->function, name));
}

static bool parse_condition(const char *at, struct probe_syntax *probe, struct error *error)
{
	probe->condition = parse_clause(at, error);
	error->source = probe->text;
	return probe->condition;
}

/* Returns the first of these in @text that is not in quotes, or else its end. */
static const char *find_unquoted(const char *text, const char *wanted)
{
	char quote = 0;

	for (; *text && (quote || strncmp(text, wanted, strlen(wanted)) != 0); text++) {
		if (quote && *text == '\\' && text[1])
			text++;
		else if (*text == quote)
			quote = 0;
		else if (!quote && strchr("\"'", *text))
			quote = *text;
	}
	return text;
}

bool probe_is_span(const char *text)
{
	return *find_unquoted(text, ARROW);
}

static bool parse_sides(const char *at, const char *end, struct span_syntax *span,
			struct error *error)
{
	while (at <= end) {
		const char *semicolon = find_unquoted(at, ";");
		const char *stop = semicolon < end ? semicolon : end;
		size_t length;

		at += strspn(at, SPACES);
		for (length = (size_t)(stop - at); length && strchr(SPACES, at[length - 1]);)
			length--;
		error->source = span->text;
		if (!length)
			return fail_at(error, at, "expected the probe where the span %s",
				       span->nr_starts ? "ends" : "starts");
		if (!parse_probe(pool_strndup(at, length), pool_append(span->sides, span->nr_sides),
				 error))
			return false;
		at = stop + 1;
	}
	return true;
}

bool parse_span(const char *text, struct span_syntax *span, struct error *error)
{
	const char *arrow = find_unquoted(text, ARROW), *ends = arrow + strlen(ARROW);

	*span = (struct span_syntax) { .text = text };
	error->source = text;
	if (strlen(text) > MAX_PROBE_LENGTH)
		return fail(error, "a probe may be %d bytes long at most", MAX_PROBE_LENGTH);
	if (probe_is_span(ends))
		return fail_at(error, find_unquoted(ends, ARROW), "a span has one " ARROW) ||
		       hint(error, "join several starts, or several ends, with ;");
	if (!parse_sides(text, arrow, span, error))
		return false;
	span->nr_starts = span->nr_sides;
	return parse_sides(ends, strchr(ends, '\0'), span, error);
}

bool parse_probe(const char *text, struct probe_syntax *probe, struct error *error)
{
	const char *at = text + strspn(text, SPACES), *end;

	*probe = (struct probe_syntax) { .text = text };
	error->source = text;
	if (strlen(text) > MAX_PROBE_LENGTH)
		return fail(error, "a probe may be %d bytes long at most", MAX_PROBE_LENGTH);
	if (probe_is_span(text))
		return fail_at(error, find_unquoted(text, ARROW), "one probe is needed, not a span") ||
		       hint(error, "a span is a PROBE of trace, stat or record");
	if (!find_word_end(at, false, &end, error) || !parse_target(at, end, &probe->target, error))
		return false;
	if (*end == ',')
		return fail_at(error, end, "a probe has one target") ||
		       hint(error, "give each function as an argument of its own");

	for (at = end + strspn(end, SPACES ","); *at; at = end + strspn(end, SPACES ",")) {
		if (token_is(token_first(at, strchr(at, '\0')), "if") && at[2] != '=')
			return parse_condition(at + 2, probe, error);
		if (probe->nr_values == MAX_VALUES)
			return fail_at(error, at, "a probe may have %d values at most", MAX_VALUES);
		if (!find_word_end(at, true, &end, error) ||
		    !parse_value(at, end, pool_append(probe->values, probe->nr_values), error))
			return false;
	}
	return true;
}
