/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_CORE_CURRENT_H
#define KW_CORE_CURRENT_H

#include "uapi/kwitness.h"

struct pid_namespace;

/* Runs a KWITNESS_OP_CURRENT, in any context. *@result is 0 before. Returns the status. */
u8 kw_read_current(enum kwitness_current what, struct pid_namespace *ns, u64 *result);

#endif
