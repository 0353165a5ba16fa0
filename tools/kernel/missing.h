/* SPDX-License-Identifier: GPL-2.0 */
/* Explains why no function has the name that was asked for. */
#ifndef KW_MISSING_H
#define KW_MISSING_H

#include "kernel/search_scope.h"

/* Sets @error to why the kernel has no such function, and returns false. */
bool fail_missing_function(struct kernel *kernel, const struct target *target,
			   const struct search_scope *searched, struct error *error);

#endif
