/* SPDX-License-Identifier: GPL-2.0 */
/* Where the DWARF of the running kernel and its modules may be. */
#ifndef KW_DEBUG_SEARCH_H
#define KW_DEBUG_SEARCH_H

#include "base/error.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

struct paths {
	const char **items;
	size_t count;
};

struct debug_search {
	const char *vmlinux;	/* or NULL */
	struct paths folders;

	bool walked;
	struct paths module_files;
};

/* Fails if one of its folders is not a directory. */
bool debug_search_check(const struct debug_search *search, struct error *error);

/* Returns the build id in hex, or NULL. @module is NULL for the kernel itself, here and below. */
const char *running_build_id(const char *module);

/* The files that exist and have the right name, the most likely first. */
struct paths debug_search_candidates(struct debug_search *search, const char *module,
				     const char *build_id);

#endif
