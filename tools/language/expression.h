/* SPDX-License-Identifier: GPL-2.0 */
/* The syntax of one VALUE: [NAME=]EXPR[:TYPE]. Nothing here knows any function's types. */
#ifndef KW_EXPRESSION_H
#define KW_EXPRESSION_H

#include "base/error.h"
#include "debuginfo/type.h"

/* The deepest nesting of brackets and operators in one value. */
#define MAX_NESTING 64

enum node_kind {
	NODE_NUMBER,
	NODE_STRING,	/* @length bytes at @name */
	NODE_NAME,
	NODE_SPECIAL,	/* $name */
	NODE_REGISTER,	/* %name */
	NODE_MEMBER,	/* left.name */
	NODE_ARROW,	/* left->name */
	NODE_INDEX,	/* left[right] */
	NODE_UNARY,	/* operator left */
	NODE_BINARY,	/* left operator right; shifts are '<' and '>' */
	NODE_COMPARISON,	/* left code right; that of ~ is GLOB */
	NODE_LOGIC,	/* likewise: && and || */
	NODE_NOT,
	NODE_CAST,
	NODE_ENTRY,	/* @entry(left) */
	NODE_EXIT,	/* @exit(left) */
	NODE_START,	/* at a span's end: @of_start, as it was at the start */
};

struct type_name {
	const char *at;
	enum type_kind kind;	/* struct, union, enum, or TYPE_TYPEDEF for no keyword */
	const char *name;
	bool is_const;
	unsigned int stars;
};

struct node {
	enum node_kind kind;
	const char *at;		/* in the probe's text, for the caret */
	const char *name;
	size_t length;
	char operator;
	u16 code;		/* enum kwitness_op_code */
	bool is_bracketed;
	u64 number;
	struct type *number_type;
	struct type_name cast;
	/*
	 * For a register that is a whole value: its TYPE without [N], and whether it had an [N].
	 * For an operand in a clause: its TYPE, unless that is an integer's, which is a cast; where
	 * that stands; and any (SET) or [EXPR] after it.
	 */
	const char *format, *format_at, *set;
	bool has_length;
	struct node *string_length;
	struct node *left, *right, *of_start;
	unsigned int height;
};

struct value_syntax {
	const char *at;
	const char *end;	/* only of a probe's value */
	const char *key;	/* NAME, else EXPR as typed */
	bool is_named;
	struct node *expression;
	const char *format_at;
	const char *format;	/* TYPE without its [N], or NULL */
	const char *set;	/* the name in :flags(O_), or NULL */
	struct node *length;	/* that N, or NULL */
};

/* Parses the text from @start up to @end. */
bool parse_value(const char *start, const char *end, struct value_syntax *value,
		 struct error *error);

/* Parses a list of values, with commas or spaces between them; they may hold spaces too. */
bool parse_values(const char *text, struct value_syntax **values, size_t *count,
		  struct error *error);
/* Parses an expression with no NAME, as for --if. Its operands may have a :TYPE. */
struct node *parse_clause(const char *text, struct error *error);

bool node_is_special(const struct node *node, const char *name);
/* Whether it is $kstack or $ustack. */
bool node_is_stack(const struct node *node);
/* Whether it is $comm or $cgroup, alone or inside @entry() or @exit(). */
bool node_is_comm(const struct node *node);
bool node_is_cgroup(const struct node *node);
/* Whether the syntax alone makes it a string: it is $comm or $cgroup, or its TYPE is text. */
bool node_is_string(const struct node *node);
/* Whether it uses that name outside @exit() and @entry(). @node may be NULL. */
bool node_uses_untimed(const struct node *node, const char *name);
/* Whether it is a literal such as 'c', which is a number or a string as the other operand is. */
bool node_is_character(const struct node *node);
/* Whether it is a number that no int can be. */
bool node_exceeds_int(const struct node *node);
/* Whether it uses $retval, so that all of it is read at the return. @node may be NULL. */
bool node_holds_result(const struct node *node);
/* Whether it uses @exit(), so that what it points to is read at the return. @node may be NULL. */
bool node_comes_from_exit(const struct node *node);

#endif
