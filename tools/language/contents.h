/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Captures what the vectors, slices, variants and errors in a value hold. That goes after the
 * value's own bytes, and the value gets a type whose members lie there. So those who read a layout
 * need to know only a few shapes, and no library.
 */
#ifndef KW_CONTENTS_H
#define KW_CONTENTS_H

#include "language/capture.h"

/* Whether a value of this type has more to show than its bytes and the strings in them. */
bool type_has_contents(struct type *type);
void capture_contents(const struct capture *c, const struct operand *operand);

/* From capture.c. These add to the value, at @offset in it. */
void capture_part(const struct capture *c, struct part part);
void capture_in_place(const struct capture *c, const struct operand *operand, u64 offset);
/* Returns false if @operand is no string of a library. */
bool capture_text(const struct capture *c, const struct operand *operand, u64 offset);

#endif
