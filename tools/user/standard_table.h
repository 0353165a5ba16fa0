/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The C library's common functions as C declares them, but that a bar joins the names which share
 * a declaration. Text that need not end with a NUL is declared as an array, as in "const char s[]".
 */
#ifndef KW_STANDARD_TABLE_H
#define KW_STANDARD_TABLE_H

#include "language/scope.h"

struct standard_group {
	const char *const *declarations;	/* ends with NULL */
	struct failure failure;
};

/* Ends with one that has no declarations. */
extern const struct standard_group standard_groups[];

/* standard_syntax.c */
/* Points to the first of the names, which is the standard's. */
const char *declaration_names(const char *declaration);
struct type *declaration_prototype(const char *declaration);

#endif
