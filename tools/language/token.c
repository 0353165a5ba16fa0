// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "base/pool.h"
#include "language/token.h"

static bool is_word_character(char c)
{
	return isalnum((u8)c) || c == '_';
}

/* A name of C++, such as shop::count, is one word. */
static const char *word_end(const char *at, const char *end, bool may_be_qualified)
{
	for (;; at += 2) {
		while (at < end && is_word_character(*at))
			at++;
		if (!may_be_qualified || end - at < 3 || strncmp(at, "::", 2) != 0 ||
		    !is_word_character(at[2]))
			return at;
	}
}

static const char *string_end(const char *start, const char *end)
{
	for (const char *at = start + 1; at < end; at++) {
		if (*at == *start)
			return at + 1;
		at += *at == '\\' && at + 1 < end;
	}
	return end;
}

struct token token_first(const char *start, const char *end)
{
	struct token token = { .end = end };
	const char *next;

	while (start < end && isspace((u8)*start))
		start++;
	token.at = start;
	if (start == end)
		return token;

	next = start + 1;
	if (is_word_character(*start)) {
		token.kind = isdigit((u8)*start) ? TOKEN_NUMBER : TOKEN_WORD;
		next = word_end(start, end, token.kind == TOKEN_WORD);
		if (token.kind == TOKEN_NUMBER && end - next > 1 && *next == '.' &&
		    isdigit((u8)next[1]))
			next = word_end(next + 1, end, false);
	} else if (*start == '"' || *start == '\'') {
		token.kind = TOKEN_STRING;
		next = string_end(start, end);
	} else {
		token.kind = TOKEN_SIGN;
		if (next < end && ((*start == '-' && *next == '>') ||
				   (*next == '=' && strchr("<>!", *start)) ||
				   (*start == *next && strchr("<>=&|", *start))))
			next++;
		/* The rest of a UTF-8 character, so that a message can show it. */
		while (next < end && ((u8)*next & 0xc0) == 0x80)
			next++;
	}
	token.length = (size_t)(next - start);
	return token;
}

struct token token_after(struct token token)
{
	return token_first(token.at + token.length, token.end);
}

bool token_is(struct token token, const char *text)
{
	return token.length == strlen(text) && !memcmp(token.at, text, token.length);
}

char *token_text(struct token token)
{
	return pool_strndup(token.at, token.length);
}
