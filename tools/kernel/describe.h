/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what the running kernel's BTF and DWARF say about a site. */
#ifndef KW_DESCRIBE_H
#define KW_DESCRIBE_H

#include "site/trust.h"

/* A scope with only the types and globals that the site sees. */
struct scope kernel_scope(const struct site *site);
void describe_kernel_function(const struct site *site, struct scope *scope);

#endif
