/* SPDX-License-Identifier: GPL-2.0 */
/* The global variables that a function can see. */
#ifndef KW_GLOBALS_H
#define KW_GLOBALS_H

#include "kernel/match.h"

/* @debug may be NULL. Without DWARF the type is void. */
bool find_global_variable(const struct site *site, const char *name, struct variable *global);

#endif
