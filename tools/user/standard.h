/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The C library's floating-point functions, as the C standard and POSIX declare
 * them. Untyped, their results would be read from an integer register.
 */
#ifndef KW_STANDARD_H
#define KW_STANDARD_H

#include "user/binary.h"

/* Returns NULL unless @binary is the C library, and @name a standard floating-point function. */
struct type *standard_prototype(const struct binary *binary, const char *name);

#endif
