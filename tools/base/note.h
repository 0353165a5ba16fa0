/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_NOTE_H
#define KW_NOTE_H

#include "base/base.h"

/* Returns the contents and @length of the first non-empty note of @owner and @type, or NULL. */
const char *note_find(const char *notes, size_t size, const char *owner, u32 type, size_t *length);

#endif
