/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel and the programs: all that a probe can name. Each is read when first needed. */
#ifndef KW_RESOLVER_H
#define KW_RESOLVER_H

#include "commands/options.h"
#include "kernel/match.h"
#include "language/scope.h"
#include "user/match.h"

struct resolver {
	struct debug_search search;
	bool has_kernel;
	struct kernel kernel;
	struct programs programs;
};

/* One function that a target names: the kernel's or else a program's. */
struct candidate {
	const struct function *in_kernel;
	const struct user_function *in_user;
};

struct candidates {
	struct candidate *items;
	size_t count;
};

/* Fails if the options name debug information that is of no use. */
bool resolver_init(struct resolver *resolver, const struct options *options, struct error *error);
bool resolver_open_kernel(struct resolver *resolver, struct error *error);

/* Finds at least one, or fails with the likely reason. */
bool find_candidates(struct resolver *resolver, const struct probe_syntax *probe,
		     struct candidates *candidates, struct error *error);

void describe_candidate(struct candidate candidate, const struct target *target,
			struct scope *scope);

/* Fills in what a place says about which function it is in. */
struct place;
void name_candidate(struct candidate candidate, struct place *place);

#endif
