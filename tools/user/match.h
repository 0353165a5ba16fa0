/* SPDX-License-Identifier: GPL-2.0 */
/* From a target to the functions of programs and libraries that it names. */
#ifndef KW_USER_MATCH_H
#define KW_USER_MATCH_H

#include "code/flow_analysis.h"
#include "language/probe.h"
#include "user/names.h"
#include "user/programs.h"

struct user_function {
	struct binary *binary;
	/* For an IFUNC's implementation that has no symbol of its own, a made-up one. */
	struct binary_symbol symbol;
	struct source_name name;
	/* The IFUNC that it implements, or NULL. */
	const struct binary_symbol *resolver;
	struct debug_function *debug;	/* or NULL */
	bool is_go;			/* compiled by Go */

	/* From the symbol to the place: the entry, or else the offset or line asked for. */
	u64 offset;
	bool is_entry;
};

struct user_matches {
	struct user_function *items;
	size_t count;
};

/* Whether the target is a program's or a library's, and not the kernel's. */
bool target_is_user(struct programs *programs, const struct target *target);

/* Finds at least one, or fails with the likely reason. */
bool match_user_target(struct programs *programs, const struct probe_syntax *probe,
		       struct user_matches *matches, struct error *error);

/* False if the file does not hold it. */
bool symbol_code(const struct binary *binary, const struct binary_symbol *symbol,
		 struct code *code);

/* With its version, as in "memcpy@GLIBC_2.14". */
const char *symbol_text(const struct binary_symbol *symbol);

#endif
