/* SPDX-License-Identifier: GPL-2.0 */
/* The scope usdt, in the programs and libraries of a live machine. */
#ifndef KW_USER_USDT_H
#define KW_USER_USDT_H

#include "site/site.h"
#include "user/programs.h"

/* See struct target_scope. */
bool match_usdt(struct programs *programs, const struct probe_syntax *probe, struct sites *sites,
		struct error *error);
bool match_usdt_in_files(struct programs *programs, struct binaries binaries,
			 const struct target *target, struct sites *sites, struct error *error);
bool usdt_names_file(struct programs *programs, const struct binary *file,
		     const struct target *target);

#endif
