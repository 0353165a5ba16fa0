/* SPDX-License-Identifier: GPL-2.0 */
/* Turns one PROBE into a fetch program for each function that it names. Touches no device. */
#ifndef KW_PLAN_H
#define KW_PLAN_H

#include "commands/resolver.h"
#include "language/compile.h"
#include "user/hook.h"

/* What the places of one span share. */
struct span_places {
	const char *title;
	u32 first_id;		/* 0 until it is attached */
};

struct planned {
	const struct site *site;
	const char *probe;		/* as it was written */
	struct user_hook hook;		/* of a program's function */
	bool takes_only_registers;	/* for certain */
	bool returns_reference, is_lenient;
	struct program program;
	struct program *compat_programs;	/* as the function's compat calls */
	struct layout layout;
	/* Why values are missing here, and the hint; or NULL. */
	const char *caveat, *caveat_hint;

	const char *unseen_calls;	/* tells of those that were inlined, or NULL */
	struct planned *spare;	/* for the spare site of an inlined copy, or NULL */

	struct probe_role role;
	struct span_places *span;	/* of a start or an end; else NULL */
	const struct planned *start;	/* of an end that gives records */

	/* An earlier one whose hook it uses, or NULL. A repeat has the same values too. */
	const struct planned *first;
	bool is_repeat;
	/* The module's ids for it, once it is attached. */
	u32 *probes;
	size_t nr_probes;
	u64 address;	/* of a kernel function, even if kallsyms hides it */
};

/* A pattern's match that cannot give what was asked for. */
struct unfit {
	const struct site *site;
	const char *label;
};

struct plan {
	struct probe_syntax syntax;
	struct binary *only_in;		/* a file that has come later; or NULL */
	size_t nr_matches;
	struct planned *items;
	size_t count;
	struct unfit *unfit;
	size_t nr_unfit;
};

/* The caller has filled in the syntax. */
bool plan_probe(struct plan *plan, struct resolver *resolver,
		const struct compile_options *options, struct error *error);

/* For those who compile by themselves: what the program may take, and all that follows from it. */
struct program_limits plan_limits(const struct site *site, const struct compile_options *options);
bool plan_complete(struct planned *planned, const struct probe_syntax *syntax,
		   const struct scope *scope, struct error *error);

/* Gives @planned, whose site is set, the programs and the hook for all @parts. */
bool plan_compile(struct planned *planned, const struct compilation *parts, size_t count,
		  const struct compile_options *options, struct error *error);

#endif
