/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The programs of a span. A start's record waits in the module, and the end's program copies from it
 * what is to be shown, tested or counted. So an end has a program for each start.
 */
#ifndef KW_SPAN_H
#define KW_SPAN_H

#include "language/compile.h"

/* A start or an end, at one site. */
struct span_side {
	const struct probe_syntax *probe;
	struct scope scope;
	struct program_limits limits;
	struct program *program;
	/* Of the span's records, for an end; but for the start with --unfinished. */
	struct layout *layout;
};

/* Its value of this name; or NULL. */
const struct value_syntax *side_value(const struct probe_syntax *probe, const char *name);
/* Its key= or global_key=; or NULL. */
const struct value_syntax *side_key(const struct probe_syntax *probe);

/* The first of @sides is the start, and the rest are its ends. */
bool compile_span(struct span_side *sides, size_t count, bool has_key_in_process,
		  const struct compile_options *options, struct error *error);

#endif
