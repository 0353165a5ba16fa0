/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_NOTE_H
#define KW_NOTE_H

#include "base/base.h"

/* Among ELF notes, the contents of the first such that has any, and their @length; or NULL. */
const char *note_find(const char *notes, size_t size, const char *owner, u32 type, size_t *length);

#endif
