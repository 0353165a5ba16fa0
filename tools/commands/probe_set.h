/* SPDX-License-Identifier: GPL-2.0 */
/* All the probes of one command, from their texts to their plans. */
#ifndef KW_PROBE_SET_H
#define KW_PROBE_SET_H

#include "commands/options.h"
#include "commands/plan.h"
#include "session/session.h"

struct probe_set {
	const struct options *options;
	struct parsed_probe *parsed;
	size_t nr_parsed;
	struct probe_syntax outer;	/* with --within */

	struct compile_options compile;	/* for the plain probes */
	/* The outer call's, if there is one; the plain ones; and then the sides of the spans. */
	struct plan *plans, *plain;
	size_t count, nr_plain;
};

/* In this order. The second checks that the kernel has what each kind of probe needs. */
bool probe_set_parse(struct probe_set *set, const struct options *options, struct error *error);
bool probe_set_check(const struct probe_set *set, struct resolver *resolver,
		     const struct session *session, struct error *error);
bool probe_set_plan(struct probe_set *set, struct resolver *resolver, const struct session *session,
		    struct error *error);

#endif
