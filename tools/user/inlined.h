/* SPDX-License-Identifier: GPL-2.0 */
/* The inlined copies of a function in programs and libraries. */
#ifndef KW_USER_INLINED_H
#define KW_USER_INLINED_H

#include "site/site.h"
#include "user/programs.h"

/* Replaces @sites, which are the bodies of that function, by its copies. */
bool match_user_copies(struct programs *programs, struct binaries binaries,
		       const struct target *target, struct sites *sites, struct error *error);

#endif
