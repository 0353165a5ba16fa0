// SPDX-License-Identifier: GPL-2.0
/* Recursive descent. A function that returns NULL or false has set the error. */
#include <string.h>

#include "base/pool.h"
#include "language/expression.h"
#include "language/format_use.h"
#include "language/literal.h"
#include "language/parser.h"
#include "uapi/kwitness.h"

/* The lowest precedence of an operator that binds more tightly than &&. */
#define ABOVE_LOGIC 3

static struct node *parse_binary(struct parser *parser, int least_precedence);
static struct node *parse_unary(struct parser *parser);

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

/* Takes the next token, which must be a word, and makes a node with that name. */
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
	struct node *node = new_node(parser, NODE_NUMBER, parser->token.at, NULL, NULL);
	const char *text = token_text(take(parser));

	if (parser->is_clause && is_one_of(parser->token, "|ns|us|ms|s|"))
		text = pool_printf("%s%s", text, token_text(take(parser)));
	return parse_number_literal(text, node, parser->error) ? node : NULL;
}

static struct node *parse_string(struct parser *parser)
{
	struct node *node = new_node(parser, NODE_STRING, parser->token.at, NULL, NULL);

	return parse_string_literal(take(parser), node, parser->error) ? node : NULL;
}

static struct node *parse_bracketed(struct parser *parser, const char *close)
{
	struct node *node = parse_binary(parser, 1);

	if (!node || !expect(parser, close))
		return NULL;
	node->is_bracketed = true;
	return node;
}

static struct node *parse_moment(struct parser *parser, const char *at)
{
	enum node_kind kind = token_is(parser->token, "exit") ? NODE_EXIT : NODE_ENTRY;
	struct node *inner;

	if (!accept(parser, "exit") && !accept(parser, "entry")) {
		error_set(parser->error, at, "expected @entry(...) or @exit(...)");
		error_add_hint(parser->error, "a global variable goes by its name alone");
		return NULL;
	}
	inner = expect(parser, "(") ? parse_bracketed(parser, ")") : NULL;
	return inner ? new_node(parser, kind, at, inner, NULL) : NULL;
}

static struct node *parse_register(struct parser *parser, const char *at)
{
	struct node *node = named_node(parser, NODE_REGISTER, at, NULL, "a register's name");

	/* Accept the assembler's spelling %st(1) for %st1. */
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
	if (parser->token.kind == TOKEN_STRING)
		return parse_string(parser);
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

/* "not" is an operator only before an operand, since a variable may have that name. */
static bool starts_negation(struct token first)
{
	struct token next = token_after(first);

	return token_is(first, "!") ||
	       (token_is(first, "not") &&
		(next.kind == TOKEN_WORD || token_is(next, "(") || token_is(next, "$")));
}

static struct node *parse_negation(struct parser *parser)
{
	struct token first = take(parser);
	/* As in Python and SQL, "not" applies to a whole comparison, unlike "!". */
	struct node *node = first.kind == TOKEN_WORD ? parse_binary(parser, ABOVE_LOGIC) :
						       parse_unary(parser);

	return node ? new_node(parser, NODE_NOT, first.at, node, NULL) : NULL;
}

static struct node *parse_prefixed(struct parser *parser)
{
	struct token first = parser->token;
	bool is_cast = starts_cast(first);
	struct type_name cast = {};
	struct node *node;

	if (starts_negation(first))
		return parse_negation(parser);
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

struct binary_operator {
	const char *text;
	int precedence;
	enum node_kind kind;
	u16 code;
};

/* Returns the operator that @token spells, or one with precedence 0 if it spells none. */
static struct binary_operator operator_of(struct token token)
{
	static const struct binary_operator operators[] = {
		{ " || or ", 1, NODE_LOGIC, KWITNESS_OP_EITHER },
		{ " && and ", 2, NODE_LOGIC, KWITNESS_OP_BOTH },
		{ " | ", ABOVE_LOGIC, NODE_BINARY, 0 },
		{ " ^ ", 4, NODE_BINARY, 0 },
		{ " & ", 5, NODE_BINARY, 0 },
		{ " == ", 6, NODE_COMPARISON, KWITNESS_OP_EQ },
		{ " != ", 6, NODE_COMPARISON, KWITNESS_OP_NE },
		{ " ~ ", 6, NODE_COMPARISON, KWITNESS_OP_GLOB },
		{ " < ", 7, NODE_COMPARISON, KWITNESS_OP_LT },
		{ " <= ", 7, NODE_COMPARISON, KWITNESS_OP_LE },
		{ " > ", 7, NODE_COMPARISON, KWITNESS_OP_GT },
		{ " >= ", 7, NODE_COMPARISON, KWITNESS_OP_GE },
		{ " << >> ", 8, NODE_BINARY, 0 },
		{ " + - ", 9, NODE_BINARY, 0 },
		{ " * / % ", 10, NODE_BINARY, 0 },
	};
	const char *text = pool_printf(" %s ", token_text(token));

	/* Before anything but a pattern, it begins the next value of a list. */
	if (token_is(token, "~") && token_after(token).kind != TOKEN_STRING)
		return (struct binary_operator) {};
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (strstr(operators[i].text, text))
			return operators[i];
	return (struct binary_operator) {};
}

static bool is_bare_comparison(const struct node *node)
{
	return node->kind == NODE_COMPARISON && !node->is_bracketed;
}

/* Refuses 1 < n < 9 and flags & 4 == 4, which C accepts but does not read as they are meant. */
static bool check_grouping(struct parser *parser, const struct node *node)
{
	if (node->kind == NODE_LOGIC ||
	    (!is_bare_comparison(node->left) && !is_bare_comparison(node->right)))
		return true;
	error_set(parser->error, node->at,
		  "this would take the 1 or 0 of the comparison beside it");
	if (node->kind == NODE_COMPARISON)
		return hint(parser->error, "write 1 < n && n < 9, or add brackets");
	return hint(parser->error,
		    "add brackets, as in (flags & 4) == 4; conditions take && and ||");
}

/* A :string[LENGTH] can nest without passing parse_unary(), so limit the depth here too. */
static struct node *parse_length(struct parser *parser)
{
	struct node *node;

	if (parser->depth == MAX_NESTING)
		return too_deep(parser);
	parser->depth++;
	node = parse_bracketed(parser, "]");
	parser->depth--;
	return node;
}

/* The (O_) of :flags(O_). */
static bool parse_set(struct parser *parser, const char *format, const char **set)
{
	if (strcmp(format, "flags") != 0)
		return true;
	if (!accept(parser, "("))
		return fail_at(parser->error, parser->token.at, ":flags needs to be told which") ||
		       hint(parser->error, "write :flags(O_), :flags(PROT_) or the like");
	*set = expect_word(parser, "what the flags' names begin with");
	return *set && expect(parser, ")");
}

/* Users also write a value's :TYPE in a clause such as --if. There an integer type is a cast. */
static struct node *parse_operand(struct parser *parser)
{
	struct node *node = parse_unary(parser);
	struct token type;

	if (!node || !parser->is_clause || !accept(parser, ":"))
		return node;
	type = parser->token;
	if (is_one_of(type, TEXT_FORMATS NUMBER_FORMATS "|raw|")) {
		node->format_at = type.at;
		node->format = token_text(take(parser));
		if (!parse_set(parser, node->format, &node->set))
			return NULL;
		if (!is_listed(node->format, COUNTED_FORMATS) || !accept(parser, "["))
			return node;
		node->string_length = parse_length(parser);
		return node->string_length ? node : NULL;
	}
	if (!is_one_of(type, "|u8|u16|u32|u64|s8|s16|s32|s64|x8|x16|x32|x64|")) {
		unexpected(parser, "a type such as u32, s64, string or path");
		return NULL;
	}
	take(parser);
	node = new_node(parser, NODE_CAST, node->at, node, NULL);
	if (node)
		node->cast = (struct type_name) {
			.at = type.at,
			.kind = TYPE_TYPEDEF,
			.name = pool_printf("%c%s", *type.at == 's' ? 's' : 'u',
					    token_text(type) + 1),
		};
	return node;
}

static struct node *parse_binary(struct parser *parser, int least_precedence)
{
	struct node *node = parse_operand(parser);

	while (node && operator_of(parser->token).precedence >= least_precedence) {
		struct token token = take(parser);
		struct binary_operator found = operator_of(token);
		struct node *right = parse_binary(parser, found.precedence + 1);

		node = right ? new_node(parser, found.kind, token.at, node, right) : NULL;
		if (!node || !check_grouping(parser, node))
			return NULL;
		node->operator = *token.at;
		node->code = found.code;
	}
	return node;
}

static bool parse_format(struct parser *parser, struct value_syntax *value)
{
	value->format_at = parser->token.at;
	value->format = expect_word(parser, "a type such as u32, x64 or string");
	if (!value->format || !parse_set(parser, value->format, &value->set))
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

static bool take_value(struct parser *parser, struct value_syntax *value)
{
	const char *start = parser->token.at;

	*value = (struct value_syntax) { .at = start };
	value->is_named = parser->token.kind == TOKEN_WORD &&
			  token_is(token_after(parser->token), "=");
	if (value->is_named) {
		value->key = token_text(take(parser));
		take(parser);
	}
	value->expression = parse_binary(parser, 1);
	if (!value->expression)
		return false;
	if (!value->is_named)
		value->key = pool_strndup(start, (size_t)(parser->taken_end - start));
	if (accept(parser, ":") && !parse_format(parser, value))
		return false;
	pass_format_to_register(value);
	return true;
}

bool parse_value(const char *start, const char *end, struct value_syntax *value,
		 struct error *error)
{
	struct parser parser = { .token = token_first(start, end), .error = error };

	if (!take_value(&parser, value))
		return false;
	value->end = end;
	return parser.token.kind == TOKEN_END || unexpected(&parser, "the end of the value");
}

bool parse_values(const char *text, struct value_syntax **values, size_t *count,
		  struct error *error)
{
	struct parser parser = { .token = token_first(text, strchr(text, '\0')), .error = error };

	error->source = text;
	do {
		if (!take_value(&parser, pool_append(*values, *count)))
			return false;
		accept(&parser, ",");
	} while (parser.token.kind != TOKEN_END);
	return true;
}

struct node *parse_clause(const char *text, struct error *error)
{
	struct parser parser = {
		.token = token_first(text, strchr(text, '\0')), .error = error, .is_clause = true
	};
	struct node *node;

	error->source = text;
	node = parse_binary(&parser, 1);
	if (!node || parser.token.kind == TOKEN_END)
		return node;
	unexpected(&parser, "an operator");
	if (token_is(parser.token, "="))
		error_add_hint(error, "the comparisons are == != < <= > >=, and ~ for a pattern");
	else if (token_is(parser.token, "~"))
		error_add_hint(error, "a pattern goes in quotes, as in name ~ \"/etc/*\"");
	return NULL;
}
