/* SPDX-License-Identifier: GPL-2.0 */
/* The C library's floating-point functions, which come in families of a double and a float. */
#ifndef KW_STANDARD_FLOATS_H
#define KW_STANDARD_FLOATS_H

#include "debuginfo/type.h"

/* Returns NULL unless @name is one of them. */
struct type *standard_float_prototype(const char *name);

#endif
