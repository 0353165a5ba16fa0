// SPDX-License-Identifier: GPL-2.0
/* The syntax of a cast. */
#include "language/parser.h"

#define QUALIFIERS	"|const|volatile|__user|__rcu|"
#define INTEGER_WORDS	"|signed|unsigned|char|short|int|long|"

/* A C compiler would look the name up. No types are known yet, so go by the tokens after it. */
bool starts_cast(struct token open)
{
	struct token word = token_after(open), next = token_after(word);
	const char *name;

	if (!token_is(open, "(") || word.kind != TOKEN_WORD)
		return false;
	name = token_text(word);
	if (is_one_of(word, "|struct|union|enum|" QUALIFIERS INTEGER_WORDS) || type_builtin(name))
		return true;
	if (token_is(next, "*")) {
		while (token_is(next, "*"))
			next = token_after(next);
		return token_is(next, ")");
	}
	if (!token_is(next, ")"))
		return false;
	next = token_after(next);
	if (next.kind != TOKEN_SIGN)
		return next.kind != TOKEN_END && !is_one_of(next, "|and|or|");
	return strchr("($@~", *next.at) ||
	       (word.length > 2 && !strcmp(name + word.length - 2, "_t"));
}

static void parse_qualifiers(struct parser *parser, bool *is_const)
{
	while (is_one_of(parser->token, QUALIFIERS))
		*is_const |= token_is(take(parser), "const");
}

/* Takes "long unsigned int" or its like, and returns the spelling that type_builtin() knows. */
static const char *parse_integer_words(struct parser *parser)
{
	const char *sign = "", *width = "int";

	while (is_one_of(parser->token, INTEGER_WORDS)) {
		struct token word = take(parser);

		if (token_is(word, "signed") || token_is(word, "unsigned"))
			sign = pool_printf("%s ", token_text(word));
		else if (token_is(word, "long") && !strcmp(width, "long"))
			width = "long long";
		else if (!token_is(word, "int"))
			width = token_text(word);
	}
	if (*sign == 's' && strcmp(width, "char") != 0)
		sign = "";
	return pool_printf("%s%s", sign, width);
}

bool parse_type_name(struct parser *parser, struct type_name *type)
{
	bool of_pointer = false;

	parse_qualifiers(parser, &type->is_const);
	type->kind = accept(parser, "struct") ? TYPE_STRUCT : accept(parser, "union") ? TYPE_UNION :
		     accept(parser, "enum") ? TYPE_ENUM : TYPE_TYPEDEF;
	type->at = parser->token.at;
	type->name = is_one_of(parser->token, INTEGER_WORDS) ? parse_integer_words(parser) :
							       expect_word(parser, "a type's name");
	if (!type->name)
		return false;
	parse_qualifiers(parser, &type->is_const);
	for (; type->stars < MAX_NESTING && accept(parser, "*"); type->stars++)
		parse_qualifiers(parser, &of_pointer);
	return expect(parser, ")");
}
