/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rewrites a system call's finished program for an entry of 32-bit programs. Its records have the
 * same layout, so the two are one probe to all that reads them.
 */
#ifndef KW_COMPAT_PROGRAM_H
#define KW_COMPAT_PROGRAM_H

#include "kernel/compat_calls.h"
#include "language/scope.h"

/* The room that a program must leave free: one slot, its status, and their padding. */
#define COMPAT_SPARE_BYTES 16

/*
 * Translates @native for each of @calls. All may get one more slot, so that their records stay
 * alike.
 */
struct program *compat_programs(struct program *native, const struct scope *scope,
				struct compat_calls calls);

#endif
