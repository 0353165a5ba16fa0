/* SPDX-License-Identifier: GPL-2.0 */
/* Layer 6: an inlined copy, and where it is entered. */
#ifndef KW_DWARF_COPY_H
#define KW_DWARF_COPY_H

#include "debuginfo/dwarf/location.h"

/* markers.c: the entries that GCC has marked. @copies are in the order of their DIEs. */
struct copy_entries function_find_markers(struct debug_function *host,
					  const struct inlined_copy *copies, size_t count);

#endif
