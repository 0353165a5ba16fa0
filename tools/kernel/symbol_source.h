/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The symbols as they were when the kernel was opened. Having /proc/kallsyms printed would be
 * most of a start, so where possible its tables are copied, and names spelt out when needed.
 * Code that is made at run time is then left out.
 */
#ifndef KW_SYMBOL_SOURCE_H
#define KW_SYMBOL_SOURCE_H

#include "kernel/symbols.h"

struct kernel;

bool kernel_read_symbols(struct kernel *kernel, struct error *error);

/* These last as long as the process. A kernel that was not opened has no symbols. */
const struct symbols *kernel_symbols(const struct kernel *kernel);
/* At least those whose names begin so. Others may be missing, so it is not for addresses. */
const struct symbols *kernel_symbols_starting(const struct kernel *kernel, const char *prefix);
/*
 * An unbroken run that has *@symbol, which is made to point into it, and at least @reach
 * functions on each side if there are so many.
 */
const struct symbols *kernel_symbols_around(const struct kernel *kernel,
					    const struct symbol **symbol, size_t reach);
/* Only its ranges are of use. */
const struct symbols *kernel_ranges(const struct kernel *kernel);

#endif
