// SPDX-License-Identifier: GPL-2.0
/* Recursive descent. A function that returns NULL or false has set the error. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "language/expression.h"
#include "language/token.h"

struct parser {
	struct token token;
	struct error *error;
	unsigned int depth;
};

static struct node *parse_binary(struct parser *parser, int least_precedence);
static struct node *parse_unary(struct parser *parser);

static struct token take(struct parser *parser)
{
	struct token token = parser->token;

	parser->token = token_after(token);
	return token;
}

static bool accept(struct parser *parser, const char *text)
{
	if (!token_is(parser->token, text))
		return false;
	take(parser);
	return true;
}

static bool unexpected(struct parser *parser, const char *wanted)
{
	if (parser->token.kind != TOKEN_END)
		return fail_at(parser->error, parser->token.at, "expected %s, not '%s'", wanted,
			       token_text(parser->token));
	error_set(parser->error, parser->token.at, "expected %s", wanted);
	if (*parser->token.at)
		error_add_cure(parser->error, "a space ends a value; inside brackets it does not");
	return false;
}

static bool expect(struct parser *parser, const char *text)
{
	return accept(parser, text) || unexpected(parser, pool_printf("'%s'", text));
}

static const char *expect_word(struct parser *parser, const char *wanted)
{
	if (parser->token.kind == TOKEN_WORD)
		return token_text(take(parser));
	unexpected(parser, wanted);
	return NULL;
}

static struct node *too_deep(struct parser *parser)
{
	error_set(parser->error, parser->token.at, "a value may nest %d levels deep at most",
		  MAX_NESTING);
	return NULL;
}

static struct node *new_node(struct parser *parser, enum node_kind kind, const char *at,
			     struct node *left, struct node *right)
{
	struct node *node = pool_new(struct node);

	*node = (struct node) { .kind = kind, .at = at, .left = left, .right = right };
	node->height = 1 +
		       (unsigned int)max_u64(left ? left->height : 0, right ? right->height : 0);
	return node->height > MAX_NESTING ? too_deep(parser) : node;
}

/* A node for the word that comes next. */
static struct node *named_node(struct parser *parser, enum node_kind kind, const char *at,
			       struct node *left, const char *wanted)
{
	const char *name = expect_word(parser, wanted);
	struct node *node = name ? new_node(parser, kind, at, left, NULL) : NULL;

	if (node)
		node->name = name;
	return node;
}

static struct node *parse_number(struct parser *parser)
{
	struct token token = take(parser);
	struct node *node = new_node(parser, NODE_NUMBER, token.at, NULL, NULL);
	char *text = token_text(token), *suffix;
	bool is_unsigned, is_long;

	errno = 0;
	node->number = strtoull(text, &suffix, 0);
	if (errno || suffix[strspn(suffix, "uUlL")]) {
		error_set(parser->error, token.at, "'%s' is not a number%s", text,
			  errno ? " that fits in 64 bits" : "");
		return NULL;
	}
	/* As in C: the first type that holds it, and unsigned ones only if asked or not decimal. */
	is_unsigned = strpbrk(suffix, "uU");
	is_long = strcasestr(suffix, POINTER_SIZE == 8 ? "l" : "ll") ||
		  node->number > (is_unsigned || *text == '0' ? UINT32_MAX : INT32_MAX);
	is_unsigned |= node->number > (is_long ? INT64_MAX : INT32_MAX);
	node->number_type = type_integer(is_long ? 8 : 4, !is_unsigned);
	return node;
}

static struct node *parse_bracketed(struct parser *parser, const char *close)
{
	struct node *node = parse_binary(parser, 1);

	return node && expect(parser, close) ? node : NULL;
}

static struct node *parse_moment(struct parser *parser, const char *at)
{
	enum node_kind kind = token_is(parser->token, "exit") ? NODE_EXIT : NODE_ENTRY;
	struct node *inner;

	if (!accept(parser, "exit") && !accept(parser, "entry")) {
		error_set(parser->error, at, "expected @entry(...) or @exit(...)");
		error_add_cure(parser->error, "a global variable goes by its name alone");
		return NULL;
	}
	inner = expect(parser, "(") ? parse_bracketed(parser, ")") : NULL;
	return inner ? new_node(parser, kind, at, inner, NULL) : NULL;
}

static struct node *parse_register(struct parser *parser, const char *at)
{
	struct node *node = named_node(parser, NODE_REGISTER, at, NULL, "a register's name");

	/* The assembler's %st(1). */
	if (!node || strcasecmp(node->name, "st") != 0 || !accept(parser, "("))
		return node;
	if (parser->token.kind != TOKEN_NUMBER) {
		unexpected(parser, "a number");
		return NULL;
	}
	node->name = pool_printf("st%s", token_text(take(parser)));
	return expect(parser, ")") ? node : NULL;
}

static struct node *parse_primary(struct parser *parser)
{
	const char *at = parser->token.at;

	if (parser->token.kind == TOKEN_NUMBER)
		return parse_number(parser);
	if (accept(parser, "("))
		return parse_bracketed(parser, ")");
	if (accept(parser, "@"))
		return parse_moment(parser, at);
	if (accept(parser, "$"))
		return named_node(parser, NODE_SPECIAL, at, NULL, "a name such as arg1 or retval");
	if (accept(parser, "%"))
		return parse_register(parser, at);
	return named_node(parser, NODE_NAME, at, NULL, "a value");
}

static struct node *parse_postfix(struct parser *parser)
{
	struct node *node = parse_primary(parser), *index;

	while (node) {
		const char *at = parser->token.at;

		if (accept(parser, "->")) {
			node = named_node(parser, NODE_ARROW, parser->token.at, node, "a member");
		} else if (accept(parser, ".")) {
			node = named_node(parser, NODE_MEMBER, parser->token.at, node, "a member");
		} else if (accept(parser, "[")) {
			index = parse_bracketed(parser, "]");
			node = index ? new_node(parser, NODE_INDEX, at, node, index) : NULL;
		} else {
			break;
		}
	}
	return node;
}

static bool is_one_of(struct token token, const char *words)
{
	return token.kind == TOKEN_WORD && strstr(words, pool_printf("|%s|", token_text(token)));
}

#define QUALIFIERS	"|const|volatile|__user|__rcu|"
#define INTEGER_WORDS	"|signed|unsigned|char|short|int|long|"

/* C asks its symbol table; without one, the shape of what follows has to tell. */
static bool starts_cast(struct token open)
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
		return next.kind != TOKEN_END;
	return strchr("($@~", *next.at) ||
	       (word.length > 2 && !strcmp(name + word.length - 2, "_t"));
}

static void parse_qualifiers(struct parser *parser, bool *is_const)
{
	while (is_one_of(parser->token, QUALIFIERS))
		*is_const |= token_is(take(parser), "const");
}

/* "long unsigned int" and its like, in the one spelling that type_builtin() knows. */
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

static bool parse_type_name(struct parser *parser, struct type_name *type)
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

static struct node *parse_prefixed(struct parser *parser)
{
	struct token first = parser->token;
	bool is_cast = starts_cast(first);
	struct type_name cast = {};
	struct node *node;

	if (!is_cast && (first.length != 1 || !strchr("*&-+~", *first.at)))
		return parse_postfix(parser);
	take(parser);
	if (is_cast && !parse_type_name(parser, &cast))
		return NULL;
	node = parse_unary(parser);
	if (node)
		node = new_node(parser, is_cast ? NODE_CAST : NODE_UNARY, first.at, node, NULL);
	if (node) {
		node->cast = cast;
		node->operator = *first.at;
	}
	return node;
}

static struct node *parse_unary(struct parser *parser)
{
	struct node *node;

	if (parser->depth == MAX_NESTING)
		return too_deep(parser);
	parser->depth++;
	node = parse_prefixed(parser);
	parser->depth--;
	return node;
}

static int precedence(struct token token)
{
	static const char *const levels[] = { " | ", " ^ ", " & ", " << >> ", " + - ", " * / % " };

	for (size_t i = 0; token.kind == TOKEN_SIGN && i < ARRAY_SIZE(levels); i++)
		if (strstr(levels[i], pool_printf(" %s ", token_text(token))))
			return (int)i + 1;
	return 0;
}

static struct node *parse_binary(struct parser *parser, int least_precedence)
{
	struct node *node = parse_unary(parser);

	while (node && precedence(parser->token) >= least_precedence) {
		struct token operator = take(parser);
		struct node *right = parse_binary(parser, precedence(operator) + 1);

		node = right ? new_node(parser, NODE_BINARY, operator.at, node, right) : NULL;
		if (node)
			node->operator = *operator.at;
	}
	return node;
}

static bool parse_format(struct parser *parser, struct value_syntax *value)
{
	value->format_at = parser->token.at;
	value->format = expect_word(parser, "a type such as u32, x64 or string");
	if (!value->format)
		return false;
	if (!accept(parser, "["))
		return true;
	value->length = parse_bracketed(parser, "]");
	return value->length;
}

/* Which bits of an FP register make a float depends on the register. */
static void pass_format_to_register(const struct value_syntax *value)
{
	struct node *node = value->expression;

	while (node->kind == NODE_ENTRY || node->kind == NODE_EXIT)
		node = node->left;
	if (node->kind == NODE_REGISTER) {
		node->format = value->format;
		node->has_length = value->length;
	}
}

bool parse_value(const char *start, const char *end, struct value_syntax *value,
		 struct error *error)
{
	struct parser parser = { .token = token_first(start, end), .error = error };

	*value = (struct value_syntax) { .at = start };
	value->is_named = parser.token.kind == TOKEN_WORD &&
			  token_is(token_after(parser.token), "=");
	if (value->is_named) {
		value->key = token_text(take(&parser));
		take(&parser);
	}
	value->expression = parse_binary(&parser, 1);
	if (!value->expression)
		return false;
	if (!value->is_named)
		value->key = pool_strndup(start, (size_t)(parser.token.at - start));
	if (accept(&parser, ":") && !parse_format(&parser, value))
		return false;
	pass_format_to_register(value);
	return parser.token.kind == TOKEN_END || unexpected(&parser, "the end of the value");
}

bool node_is_special(const struct node *node, const char *name)
{
	return node->kind == NODE_SPECIAL && !strcmp(node->name, name);
}

bool node_comes_from_exit(const struct node *node)
{
	if (!node || node->kind == NODE_ENTRY)
		return false;
	return node->kind == NODE_EXIT || node_comes_from_exit(node->left) ||
	       node_comes_from_exit(node->right);
}
