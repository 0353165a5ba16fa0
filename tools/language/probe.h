/* SPDX-License-Identifier: GPL-2.0 */
/* A PROBE's syntax: [SCOPE:]FUNC[@FILE[:LINE]][+OFFSET][%entry|%inlined] [VALUE...] [if EXPR] */
#ifndef KW_PROBE_H
#define KW_PROBE_H

#include "language/expression.h"

#define MAX_PROBE_LENGTH 16384
#define MAX_VALUES 128

#define MAX_SCOPES 3

struct target {
	const char *at;
	/* What stands before each colon, as in "module:ext4:". */
	const char *scopes[MAX_SCOPES];
	size_t nr_scopes;

	const char *function, *function_at;
	bool is_pattern;
	const char *file, *file_at;
	u64 line;
	const char *offset_at;
	u64 offset;
	bool is_point;
	bool is_inlined;	/* it means the inlined copies, and not the body */
};

struct probe_syntax {
	const char *text;
	struct target target;
	struct value_syntax *values;
	size_t nr_values;
	struct node *condition;	/* or NULL */
};

/* The result points into @text. */
bool parse_probe(const char *text, struct probe_syntax *probe, struct error *error);

/* 'START[;START...] => END[;END...]' */
struct span_syntax {
	const char *text;
	struct probe_syntax *sides;	/* the starts, and then the ends */
	size_t nr_starts, nr_sides;
};

bool probe_is_span(const char *text);
bool parse_span(const char *text, struct span_syntax *span, struct error *error);

/* Whether its FUNC is @name, or a pattern that matches it. */
bool target_names(const struct target *target, const char *name);

#endif
