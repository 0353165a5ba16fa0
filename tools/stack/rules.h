/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the unwinding rules for an address as linked: in the CFI, or else by the ABI. */
#ifndef KW_RULES_H
#define KW_RULES_H

#include "arch/unwind.h"
#include "stack/mapped_file.h"

/* NULL if there are none. Sets *@is_parent_only if they date from before a clone(). */
const struct rules *rules_find(const struct mapped_file *file, u64 address, bool is_exact,
			       bool *is_parent_only);

/* Whether a call instruction ends at @address. */
bool follows_call(const struct binary *binary, u64 address);

#endif
