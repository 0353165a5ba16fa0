/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An IFUNC's symbol is its resolver, which runs once and returns the real
 * function. Running it here is not safe, so all that it can return are hooked.
 */
#ifndef KW_USER_IFUNC_H
#define KW_USER_IFUNC_H

#include "user/match.h"

/* The functions whose addresses the resolver takes. None if they cannot be told. */
struct binary_symbols ifunc_implementations(struct binary *binary,
					    const struct binary_symbol *resolver);

#endif
