/* SPDX-License-Identifier: GPL-2.0 */
/* What a target's SCOPE: leaves to search. */
#ifndef KW_REALM_H
#define KW_REALM_H

#include "kernel/kernel.h"
#include "language/probe.h"

struct realm {
	bool has_core, has_modules;
	const char *module;	/* the only one, or NULL */
};

bool realm_of_probe(const struct kernel *kernel, const struct probe_syntax *probe,
		    struct realm *realm, struct error *error);
bool realm_has(const struct realm *realm, const struct symbol *symbol);

#endif
