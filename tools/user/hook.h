/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses the instructions of a user function that get breakpoints. */
#ifndef KW_USER_HOOK_H
#define KW_USER_HOOK_H

#include "session/session.h"
#include "user/match.h"

struct user_hook {
	struct user_request request;
	/* What a user should know about the records that it gives, or NULL. */
	const char *caveat;
};

/* @program is the finished one for this place. */
bool choose_user_hook(const struct site *site, const struct program *program,
		      struct user_hook *hook, struct error *error);

#endif
