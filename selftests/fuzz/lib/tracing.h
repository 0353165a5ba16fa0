/* SPDX-License-Identifier: GPL-2.0 */
/* The rest of a trace, once a probe is compiled: the module's code runs it, and it is shown. */
#ifndef KW_FUZZ_TRACING_H
#define KW_FUZZ_TRACING_H

#include "debuginfo/btf.h"
#include "language/span.h"

struct compile_options usual_options(void);

/* The module must accept the program, and its record must make one line of valid JSON. */
void trace_once(const struct program *program, const struct layout *layout, bool has_return,
		u64 seed);

/* An error must have a cause, and a caret only inside its source. */
void check_error(const struct error *error);

/* As for a function of the kernel. Any name that starts with "global" is one, with no type. */
bool describe_from_btf(struct btf_file *file, const char *function, const struct arch *arch,
		       bool has_return, struct scope *scope);
void trace_span_once(const struct span_side *start, const struct span_side *end, u64 seed);

#endif
