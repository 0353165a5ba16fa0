/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a program's DWARF: in itself, or in a separate file that is proved to be its own. */
#ifndef KW_USER_DEBUG_FILES_H
#define KW_USER_DEBUG_FILES_H

#include "user/binary.h"

/* The separate debug file, or NULL. */
const char *binary_debug_path(struct binary *binary);

/* NULL if there is none; debug_problem then says why a file that was found would not do. */
struct debug_file *binary_debug(struct binary *binary);

/* What to install or do to get debug information for the file. */
const char *binary_debug_hint(struct binary *binary);

#endif
