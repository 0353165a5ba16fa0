/* SPDX-License-Identifier: GPL-2.0 */
/* From a target to the functions that it names. */
#ifndef KW_MATCH_H
#define KW_MATCH_H

#include "kernel/compat_calls.h"
#include "language/probe.h"

enum function_kind { FUNCTION_PLAIN, FUNCTION_TRACEPOINT, FUNCTION_SYSCALL };

/* A tracepoint stands here as the loop that calls its callbacks; a system call as its wrapper. */
struct function {
	enum function_kind kind;
	const char *group;	/* of a tracepoint, or NULL */
	struct object *object;
	const struct symbol *symbol;
	const char *name;	/* as in the source, without a clone's suffix */
	u64 offset;		/* of the place that the target's offset or line stands for */
	struct debug_function *line;	/* set if the target is a line, which this knows of */
	/* A system call's other entries. One that only 32-bit programs have is the first of them. */
	struct compat_calls compat;
	bool is_compat_only;
	bool never_returns;	/* so it is always one point */
	bool is_clone;
	bool has_namesakes;	/* in the same object */
	bool is_init;		/* freed after boot */
};

struct matches {
	struct function *items;
	size_t count;
};

/* Finds at least one (for a line, one for each of its places), or fails with the reason. */
bool match_target(struct kernel *kernel, const struct probe_syntax *probe, struct matches *matches,
		  struct error *error);

/* NULL if there is no DWARF for it. */
struct debug_function *function_debug(const struct function *function);

#endif
