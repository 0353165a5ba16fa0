/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the values of other languages than C: sequences, tuples, variants and errors. */
#ifndef KW_SHAPE_H
#define KW_SHAPE_H

#include "output/render.h"

/* @type is whole, and has a shape from SHAPE_TUPLE on. */
void render_shape(struct renderer *renderer, struct type *type, u64 offset, unsigned int depth);

/* From render.c: these write what lies at @offset in the renderer's buffer. */
void render_at(struct renderer *renderer, struct type *type, u64 offset, unsigned int depth);
void render_absence(struct renderer *renderer, enum absence absence);
/* Writes a name, which in JSON is a string. */
void render_word(struct renderer *renderer, const char *word);
const char *enumerator_name(const struct type *type, u64 number);

#endif
