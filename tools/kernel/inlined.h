/* SPDX-License-Identifier: GPL-2.0 */
/* The inlined copies of a function in the running kernel and its modules. */
#ifndef KW_KERNEL_INLINED_H
#define KW_KERNEL_INLINED_H

#include "kernel/search_scope.h"
#include "site/site.h"

/* Replaces @sites, which are the bodies of that function, by its copies. */
bool match_kernel_copies(struct kernel *kernel, const struct target *target,
			 const struct search_scope *searched, struct sites *sites,
			 struct error *error);

#endif
