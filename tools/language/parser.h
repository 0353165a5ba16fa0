/* SPDX-License-Identifier: GPL-2.0 */
/* What the parsers of expressions and of type names share. Private to those two. */
#ifndef KW_PARSER_H
#define KW_PARSER_H

#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "language/expression.h"
#include "language/token.h"

struct parser {
	struct token token;
	const char *taken_end;	/* the end of the previous token */
	struct error *error;
	unsigned int depth;
	bool is_clause;
};

static inline struct token take(struct parser *parser)
{
	struct token token = parser->token;

	parser->taken_end = token.at + token.length;
	parser->token = token_after(token);
	return token;
}

static inline bool accept(struct parser *parser, const char *text)
{
	if (!token_is(parser->token, text))
		return false;
	take(parser);
	return true;
}

static inline bool unexpected(struct parser *parser, const char *wanted)
{
	if (parser->token.kind != TOKEN_END)
		return fail_at(parser->error, parser->token.at, "expected %s, not '%s'", wanted,
			       token_text(parser->token));
	error_set(parser->error, parser->token.at, "expected %s", wanted);
	if (*parser->token.at)
		error_add_hint(parser->error, "a space ends a value; inside brackets it does not");
	return false;
}

static inline bool expect(struct parser *parser, const char *text)
{
	return accept(parser, text) || unexpected(parser, pool_printf("'%s'", text));
}

static inline const char *expect_word(struct parser *parser, const char *wanted)
{
	if (parser->token.kind == TOKEN_WORD)
		return token_text(take(parser));
	unexpected(parser, wanted);
	return NULL;
}

static inline bool is_one_of(struct token token, const char *words)
{
	return token.kind == TOKEN_WORD && is_listed(token_text(token), words);
}

/* starts_cast() tells whether @open begins a cast; parse_type_name() takes the rest of it. */
bool starts_cast(struct token open);
bool parse_type_name(struct parser *parser, struct type_name *type);

#endif
