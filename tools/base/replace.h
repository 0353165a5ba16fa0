/* SPDX-License-Identifier: GPL-2.0 */
/* Rewrites a file so that a reader sees either all of the old contents or all of the new. */
#ifndef KW_REPLACE_H
#define KW_REPLACE_H

#include <limits.h>
#include <stdio.h>

#include "base/base.h"

struct replacement {
	FILE *file;
	const char *path;
	char temporary[PATH_MAX];
};

/* Both set errno if they fail, and leave nothing behind. The owner and the mode are kept. */
bool replacement_open(struct replacement *replacement, const char *path);
bool replacement_commit(struct replacement *replacement);

#endif
