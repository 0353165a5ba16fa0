// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/quantity.h"
#include "language/literal.h"

static bool parse_with_unit(const char *text, struct node *node, struct error *error)
{
	char last = text[strlen(text) - 1], *rest;

	if (last == 'm')
		return fail_at(error, node->at, "'%s' could be a size or a time", text) ||
		       hint(error, "write M, ms or min");
	strtod(text, &rest);
	if (!*rest && strpbrk(text, ".eE"))
		return fail_at(error, node->at, "%s is a floating-point number", text) ||
		       hint(error, NO_FLOAT_ARITHMETIC);
	if (!isalpha((u8)last) ||
	    !(parse_size(text, &node->number) || parse_duration(text, &node->number)))
		return fail_at(error, node->at, "'%s' is not a number", text) ||
		       hint(error, "there are integers, sizes such as 4K, and times such as 1.5ms");
	node->number_type = type_integer(8, node->number <= INT64_MAX);
	return true;
}

bool parse_number_literal(const char *text, struct node *node, struct error *error)
{
	bool is_unsigned, is_long;
	char *suffix;

	errno = 0;
	node->number = strtoull(text, &suffix, 0);
	if (errno)
		return fail_at(error, node->at, "'%s' is not a number that fits in 64 bits", text);
	if (suffix[strspn(suffix, "uUlL")])
		return parse_with_unit(text, node, error);
	/* As in C: the first type that holds it, and unsigned ones only if asked or not decimal. */
	is_unsigned = strpbrk(suffix, "uU");
	is_long = strcasestr(suffix, POINTER_SIZE == 8 ? "l" : "ll") ||
		  node->number > (is_unsigned || *text == '0' ? UINT32_MAX : INT32_MAX);
	is_unsigned |= node->number > (is_long ? INT64_MAX : INT32_MAX);
	node->number_type = type_integer(is_long ? 8 : 4, !is_unsigned);
	return true;
}

/* @at is the backslash, and is moved to the escape's last character. */
static bool take_escape(const char **at, const char *end, char *byte, struct error *error)
{
	static const char letters[] = "nrt0\\\"'", meanings[] = "\n\r\t\0\\\"'";
	const char *letter = *at + 1, *known = strchr(letters, *letter);

	if (*letter == 'x' && end - letter > 2 && isxdigit((u8)letter[1]) &&
	    isxdigit((u8)letter[2])) {
		*byte = (char)strtoul(pool_strndup(letter + 1, 2), NULL, 16);
		*at = letter + 2;
		return true;
	}
	if (!known || (*letter == '0' && isdigit((u8)letter[1])))
		return fail_at(error, *at, "this escape is not known") ||
		       hint(error, "there are \\n, \\r, \\t, \\0, \\\\, \\\", \\' and \\xNN");
	*byte = meanings[known - letters];
	*at = letter;
	return true;
}

bool parse_string_literal(struct token token, struct node *node, struct error *error)
{
	const char *end = token.at + token.length, *at;
	char *text = pool_alloc(token.length);

	for (at = token.at + 1; at < end && *at != *token.at; at++) {
		char *byte = &text[node->length++];

		*byte = *at;
		if (*at == '\\' && at + 1 < end && !take_escape(&at, end, byte, error))
			return false;
	}
	node->name = text;
	return at < end || fail_at(error, token.at, "this quote is never closed");
}
