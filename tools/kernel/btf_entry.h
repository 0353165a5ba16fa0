/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a function's own entry in BTF, which knows only names. Before 1.25,
 * pahole also lists namesakes that were inlined away and have no symbol: beside
 * the real one, or in its place. BTF and the kernel's code are both in order of
 * source file, so the right entry is the one that has the same neighbours.
 */
#ifndef KW_BTF_ENTRY_H
#define KW_BTF_ENTRY_H

#include "kernel/match.h"

/* The result is ambiguous if it may be another function's. */
struct lookup btf_prototype_of(const struct function *function);
/* The same for @symbol, which is one of @symbols. @file may be NULL. */
struct lookup btf_prototype_among(struct btf_file *file, const struct symbols *symbols,
				  const struct symbol *symbol, const char *name);

#endif
