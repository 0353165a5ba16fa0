/* SPDX-License-Identifier: GPL-2.0 */
/* The way to the running kernel's types from any probe, since $task has one even in a program. */
#ifndef KW_KERNEL_TYPES_H
#define KW_KERNEL_TYPES_H

#include "debuginfo/type.h"

struct kernel_types {
	/* Or NULL. It returns NULL if there is no such struct. */
	struct type *(*find_struct)(void *context, const char *name);
	void *context;
};

#endif
