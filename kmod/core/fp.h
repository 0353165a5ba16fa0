/* SPDX-License-Identifier: GPL-2.0 */
/* The current task's user-mode floating-point and vector registers. */
#ifndef KW_FP_H
#define KW_FP_H

#include <linux/types.h>

struct kw_hit;

/* Takes a number that kw_arch_has_fp_reg() accepts. False if there is no certain value. */
bool kw_read_fp(const struct kw_hit *hit, u32 number, u64 *value);

#endif
