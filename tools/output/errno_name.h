/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_ERRNO_NAME_H
#define KW_ERRNO_NAME_H

#include "base/base.h"

/* Returns "EISDIR" for -21, or NULL for a result that is no known error. */
const char *errno_name(s64 result);

#endif
