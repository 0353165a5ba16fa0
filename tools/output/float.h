/* SPDX-License-Identifier: GPL-2.0 */
/* Writes floating-point numbers of every format, including those that this machine lacks. */
#ifndef KW_FLOAT_H
#define KW_FLOAT_H

#include <stdio.h>

#include "debuginfo/type.h"

/* How many of the type's bytes hold the number; 0 if its format is not known. */
u64 float_size(const struct type *type);

/* Writes digits that read back as the same number; or returns "nan", "inf" or "-inf" instead. */
const char *write_float_bytes(FILE *out, const struct type *type, const u8 *bytes);

/* Returns the bits of the float that is nearest to the double whose bits are @bits. */
u32 float_narrowed(u64 bits);

#endif
