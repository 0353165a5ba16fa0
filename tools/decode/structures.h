/* SPDX-License-Identifier: GPL-2.0 */
/* The types that the words of decode/system_calls.h stand for. */
#ifndef KW_STRUCTURES_H
#define KW_STRUCTURES_H

#include "debuginfo/type.h"

/* For a word that only names a notation: a number of at most @size bytes. Else NULL. */
struct type *notation_type(const char *meaning, u64 size);

/* What a pointer with this meaning points to, with the members that people look for; or NULL. */
struct type *structure_type(const char *meaning);

#endif
