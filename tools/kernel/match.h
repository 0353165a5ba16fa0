/* SPDX-License-Identifier: GPL-2.0 */
/* From a target to the functions of the running kernel that it names. */
#ifndef KW_MATCH_H
#define KW_MATCH_H

#include "kernel/kernel.h"
#include "site/site.h"

/* For FUNC, kernel:FUNC, module:[MODULE:]FUNC and MODULE:FUNC. */
bool match_in_all_objects(struct kernel *kernel, const struct probe_syntax *probe,
			  struct sites *sites, struct error *error);
bool match_in_core(struct kernel *kernel, const struct probe_syntax *probe,
		   struct sites *sites, struct error *error);
bool match_in_modules(struct kernel *kernel, const struct probe_syntax *probe,
		      struct sites *sites, struct error *error);
bool match_in_named_module(struct kernel *kernel, const struct probe_syntax *probe,
			   struct sites *sites, struct error *error);

/* The entry of @symbol, which is called @name. */
struct site kernel_site(struct kernel *kernel, const struct symbol *symbol, const char *name);

/* Opens the DWARF of the site's object if need be. NULL if there is none for the site. */
struct debug_function *kernel_site_debug(const struct site *site);

#endif
