/* SPDX-License-Identifier: GPL-2.0 */
/* From a probe's values, at one place, to a fetch program and the layout of its records. */
#ifndef KW_COMPILE_H
#define KW_COMPILE_H

#include "language/kernel_types.h"
#include "language/layout.h"
#include "language/probe.h"
#include "language/query.h"
#include "language/scope.h"

struct compile_options {
	struct program_limits limits;
	u64 string_size;
	bool all_registers, kernel_stack;
	u32 user_stack_size;	/* 0 for no user stack */
	struct query query;
	u32 max_keys;
	struct kernel_types kernel;
	/* A value that cannot be compiled at this place becomes unavailable, and is no error. */
	bool is_lenient;
	enum kwitness_role role;	/* of a probe that is no side of a span */
};

bool compile_probe(const struct probe_syntax *probe, const struct scope *scope,
		   const struct compile_options *options, struct program *program,
		   struct layout *layout, struct error *error);

/* One of several probes that are to share a program. */
struct compilation {
	const struct probe_syntax *probe;
	bool is_lenient;	/* overrides compile_options.is_lenient */
	struct layout *layout;
};

bool compile_together(const struct compilation *parts, size_t count, const struct scope *scope,
		      const struct compile_options *options, struct program *program,
		      struct error *error);

/* Compiles one value, $params or $vars for "kwitness define". Slots are indices of steps. */
bool compile_for_text(const struct value_syntax *syntax, const struct scope *scope,
		      struct program *program, struct value_list *values, struct error *error);

#endif
