/* SPDX-License-Identifier: GPL-2.0 */
/* From binary fractions to decimal ones, for the formats that printf() lacks on some machines. */
#ifndef KW_DECIMAL_H
#define KW_DECIMAL_H

#include <stdio.h>

#include "base/base.h"

/* @significand times two to the @exponent, within the range of binary128. */
struct binary {
	bool is_negative;
	__uint128_t significand;
	int exponent;
};

/*
 * Writes @high plus the smaller @low, in just enough digits to tell it from the
 * neighbours that are two to the @last_place away.
 */
void write_decimal(FILE *out, const struct binary *high, const struct binary *low, int last_place);

#endif
