/* SPDX-License-Identifier: GPL-2.0 */
/* The global variables that a function can see. */
#ifndef KW_GLOBALS_H
#define KW_GLOBALS_H

#include "kernel/match.h"

/* Finds a global variable that the site can see. Without DWARF its type is void. */
bool find_global_variable(const struct site *site, const char *name, struct variable *global);

#endif
