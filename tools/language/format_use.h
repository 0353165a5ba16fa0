/* SPDX-License-Identifier: GPL-2.0 */
/* The :TYPEs that both values and conditions take. The lists are for is_listed(). */
#ifndef KW_FORMAT_USE_H
#define KW_FORMAT_USE_H

#include "language/expression.h"

/* The module makes their text. */
#define MADE_FORMATS "|path|fd|sockaddr|strings|"
#define TEXT_FORMATS "|string|ustring|" MADE_FORMATS
/* They stay numbers, and are only written in another way. */
#define NUMBER_FORMATS "|be16|be32|be64|errno|signal|flags|ipv4|ipv6|"
/* The text that may have a [LENGTH]. */
#define COUNTED_FORMATS "|string|ustring|sockaddr|"

/* One of them, as the user wrote it. */
struct format_use {
	const char *name, *at;
	const char *set;		/* of flags */
	const struct node *source;	/* what it is applied to */
	const struct node *length;	/* or NULL */
};

static inline struct format_use format_of_operand(const struct node *node)
{
	return (struct format_use) {
		node->format, node->format_at, node->set, node, node->string_length
	};
}

static inline struct format_use format_of_value(const struct value_syntax *value)
{
	return (struct format_use) {
		value->format, value->format_at, value->set, value->expression, value->length
	};
}

static inline bool fail_unfit(struct error *error, struct format_use format, const char *wanted,
			      struct type *given)
{
	return fail_at(error, format.at, ":%s takes %s, not '%s'", format.name, wanted,
		       type_declaration(given, ""));
}

#endif
