/* SPDX-License-Identifier: GPL-2.0 */
/* The arithmetic of fetch programs, as uapi/kwitness.h defines it. */
#ifndef KW_CALCULATE_H
#define KW_CALCULATE_H

#include "base/base.h"
#include "uapi/kwitness.h"

/* For BITS, and ADD to GE. False where the module's result is unavailable. */
bool calculate(const struct kwitness_op *op, u64 a, u64 b, u64 *result);

#endif
