/* SPDX-License-Identifier: GPL-2.0 */
/* From the options to a session's buffers and its tasks. */
#ifndef KW_SETUP_H
#define KW_SETUP_H

#include "commands/options.h"
#include "commands/plan.h"
#include "session/session.h"

/* How much of each user stack is copied; 0 for none. */
u64 user_stack_size(const struct options *options);

bool check_limits(const struct options *options, const struct kwitness_info *info,
		  struct error *error);

bool set_up_buffers(struct session *session, const struct options *options,
		    const struct plan *plans, size_t nr_plans, struct error *error);

/* @child is the command's, if there is one; @cgroup is that of --cgroup, opened, or -1. */
bool select_tasks(struct session *session, const struct options *options, pid_t child, int cgroup,
		  struct error *error);

#endif
