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

/* These fail for a second scope, and for a prefix that is another tracer's. */
bool check_one_scope(const struct target *target, struct error *error);
bool check_no_foreign_prefix(const struct target *target, struct error *error);

/*
 * The module that the target's last scope names. One that is built in is part of the core, and one
 * that is not loaded is read from its file.
 */
bool choose_module(struct kernel *kernel, const struct target *target,
		   struct search_scope *searched, struct error *error);
/* Likewise, by a module's file. */
bool choose_module_file(struct kernel *kernel, const char *path, struct search_scope *searched,
			struct error *error);
bool search_scope_has(const struct search_scope *searched, const struct symbol *symbol);

#endif
