/* SPDX-License-Identifier: GPL-2.0 */
/* Hands planned probes to the module. */
#ifndef KW_ATTACH_H
#define KW_ATTACH_H

#include "commands/commands.h"
#include "commands/plan.h"
#include "commands/routes.h"
#include "output/output.h"
#include "session/session.h"

/*
 * Adds one kernel probe, or only asks about it, and fills in the address of @request. On failure
 * the session holds the module's refusal.
 */
bool attach_function(struct session *session, const struct site *site,
		     struct probe_request *request, u32 *id);

/* Sets @error from the session's refusal. */
enum status fail_to_attach(const struct session *session, const struct site *site,
			   const struct probe_syntax *syntax, struct error *error);

/* Appends the places to @output and @routes. Returns early if a stop is requested. */
enum status attach_plans(struct session *session, struct plan *plans, size_t nr_plans,
			 const struct options *options, struct output *output,
			 struct routes *routes, struct error *error);

/* These probe longjmp() and its like: in one file, or in all if any plan has a program's calls. */
bool attach_unwinders_in(struct session *session, struct binary *binary, struct error *error);
bool attach_unwinders(struct session *session, struct programs *programs, const struct plan *plans,
		      size_t nr_plans, struct error *error);

#endif
