/* SPDX-License-Identifier: GPL-2.0 */
/* Symbols in the order of their names, for those who ask for thousands. */
#ifndef KW_NAME_INDEX_H
#define KW_NAME_INDEX_H

#include "kernel/symbols.h"

struct name_index;

struct name_index *name_index_new(const struct symbols *symbols);
/* The shortest unbroken run of those symbols that has all whose names begin so. */
const struct symbols *name_index_run(const struct name_index *index, const char *prefix);

#endif
