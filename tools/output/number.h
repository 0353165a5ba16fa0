/* SPDX-License-Identifier: GPL-2.0 */
/* Writes numbers exactly, and faster than printf. */
#ifndef KW_NUMBER_H
#define KW_NUMBER_H

#include <stdio.h>

#include "base/base.h"

void write_unsigned(FILE *out, u64 number);
/* WHOLE.FRACTION, with zeros before the fraction to make it @places digits, from 1 to 8. */
void write_fixed_point(FILE *out, u64 whole, u32 fraction, unsigned int places);
void write_signed(FILE *out, s64 number);
void write_wide(FILE *out, u64 high, u64 low, bool is_signed);
/* Writes @number in hex, after "0x". */
void write_hex(FILE *out, u64 number);
/* As write_hex(), for a little-endian number of any size. */
void write_wide_hex(FILE *out, const u8 *bytes, size_t size);
/* Writes a finite number, in the fewest digits that read back as the same float or double. */
void write_float(FILE *out, double number, bool is_single);

#endif
