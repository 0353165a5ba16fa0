/* SPDX-License-Identifier: GPL-2.0 */
/* Recognises the C library's common functions, whose types need no debug information. */
#ifndef KW_STANDARD_H
#define KW_STANDARD_H

#include "language/scope.h"
#include "site/site.h"

/* Returns NULL unless @site is the entry of one, under any of its names. */
const struct standard_function *standard_function_at(const struct site *site);

/* By an exported name alone; or NULL. */
const struct standard_function *standard_function_named(const char *name);

#endif
