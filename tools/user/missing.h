/* SPDX-License-Identifier: GPL-2.0 */
/* Explains why a program or library has no function of the name that was asked for. */
#ifndef KW_USER_MISSING_H
#define KW_USER_MISSING_H

#include "user/match.h"

/* For a name that the kernel lacks: replaces the hint if the traced program has or calls it. */
void suggest_program(struct programs *programs, const struct target *target, struct error *error);

/* Each sets @error to why the file has no such function, and returns false. */
bool fail_missing_user_function(struct programs *programs, const struct target *target,
				struct binary *binary, struct error *error);
bool fail_missing_version(const struct target *target, struct binary *binary, const char *name,
			  const char *version, struct error *error);

#endif
