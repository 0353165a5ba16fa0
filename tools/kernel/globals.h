/* SPDX-License-Identifier: GPL-2.0 */
/* The global variables that a function can see. */
#ifndef KW_GLOBALS_H
#define KW_GLOBALS_H

#include "kernel/match.h"

/* @debug may be NULL. Without DWARF the type is void. */
bool find_global_variable(const struct function *function, struct debug_function *debug,
			  const char *name, struct variable *global);

#endif
