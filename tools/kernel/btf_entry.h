/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a function's own entry in BTF, which knows only names. Before 1.25,
 * pahole also lists namesakes that were inlined away and have no symbol: beside
 * the real one, or in its place. BTF and the kernel's code are both in order of
 * source file, so the right entry is the one that has the same neighbours.
 */
#ifndef KW_BTF_ENTRY_H
#define KW_BTF_ENTRY_H

#include "debuginfo/btf.h"
#include "kernel/symbols.h"

/*
 * The prototype of @symbol, which is one of @symbols and is called @name in the source. It is
 * ambiguous if it may be another function's. @file may be NULL.
 */
struct lookup btf_prototype_of(struct btf_file *file, const struct symbols *symbols,
			       const struct symbol *symbol, const char *name);

#endif
