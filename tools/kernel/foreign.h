/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Before 1.25, pahole gives a name the first prototype that it meets, even that
 * of a namesake which was inlined away and has no symbol. BTF and the kernel's
 * code are both in order of source file, so such an entry is among strangers.
 */
#ifndef KW_FOREIGN_H
#define KW_FOREIGN_H

#include "kernel/match.h"

/* Whether the BTF entry of this name seems to be another file's. */
bool btf_entry_is_foreign(const struct function *function);

#endif
