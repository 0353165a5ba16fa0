/* SPDX-License-Identifier: GPL-2.0 */
/* Probes that follow their module from one load to the next. */
#ifndef KW_FOLLOWING_H
#define KW_FOLLOWING_H

#include "output/output.h"
#include "session/session.h"
#include "site/site.h"

/* Whether the probe of @request can and should follow the site's module. */
bool should_follow(const struct session *session, const struct site *site,
		   const struct probe_request *request);
/* As attach_function(), for such a probe, or for one in a module's file. */
bool attach_follower(struct session *session, const struct site *site,
		     struct probe_request *request, u32 *id);

/* For a probe that does not follow: @program with the module's present addresses in it. */
const struct program *program_for_this_load(const struct site *site,
					    const struct program *program);

/* Tells which modules the places wait for. Their counts have been read. */
void announce_waiting(const struct output *output);

#endif
