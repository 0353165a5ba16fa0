/* SPDX-License-Identifier: GPL-2.0 */
/* What a target's SCOPE: leaves to search. */
#ifndef KW_SEARCH_SCOPE_H
#define KW_SEARCH_SCOPE_H

#include "kernel/kernel.h"
#include "language/probe.h"

struct search_scope {
	bool has_core, has_modules;
	const char *module;	/* the only one, or NULL */
};

bool search_scope_of_probe(const struct kernel *kernel, const struct probe_syntax *probe,
			   struct search_scope *searched, struct error *error);
bool search_scope_has(const struct search_scope *searched, const struct symbol *symbol);

#endif
