/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_SOURCE_H
#define KW_SOURCE_H

#include "base/base.h"

/* A place in the source code. Any of these may be NULL or 0. */
struct source {
	const char *function, *file;
	u64 line;
};

#endif
