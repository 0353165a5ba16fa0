/* SPDX-License-Identifier: GPL-2.0 */
/* Turns one PROBE into a fetch program for each function that it names. Touches no device. */
#ifndef KW_PLAN_H
#define KW_PLAN_H

#include "commands/skips.h"
#include "commands/subjects.h"
#include "language/compile.h"
#include "user/hook.h"

struct planned {
	struct candidate function;
	struct user_hook hook;		/* of a program's function */
	bool takes_only_registers;	/* for certain */
	bool returns_reference;
	struct program program;
	struct layout layout;
	/* Why values are missing here, and the cure; or NULL. */
	const char *caveat, *caveat_cure;
};

struct plan {
	struct probe_syntax syntax;
	size_t nr_matches;
	struct planned *items;
	size_t count;
	struct skips skips;
};

/* The caller has filled in the syntax. */
bool plan_probe(struct plan *plan, struct subjects *subjects,
		const struct compile_options *options, struct error *error);

#endif
