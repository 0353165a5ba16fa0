/* SPDX-License-Identifier: GPL-2.0 */
/* The forms in which people write numbers and addresses: O_WRONLY|O_CREAT, 0644, 8:1, ::1. */
#ifndef KW_NOTATION_H
#define KW_NOTATION_H

#include "debuginfo/type.h"

/*
 * For a type of STYLE_NAMED or above, and all of its bytes. The text lasts until the next call.
 * Returns NULL if the type's size does not suit its style.
 */
const char *notation_of(struct type *type, const u8 *bytes);

#endif
