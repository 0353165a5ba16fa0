/* SPDX-License-Identifier: GPL-2.0 */
/* Writes what a value means: in text with or for its plain form, and in JSON under "text". */
#ifndef KW_DECODING_H
#define KW_DECODING_H

#include "output/render.h"

bool decoding_applies(const struct decoding *decoding, const struct kwitness_record *record);
/* Returns the decoding that applies to this record, or NULL. */
const struct decoding *decoding_of(const struct value *value, const struct kwitness_record *record);

/* For text. A value with no decoding is written as render_value() does. */
void render_decoded(struct renderer *renderer, const struct value *value,
		    const struct kwitness_record *record);

/* Writes a comma and the key "text", unless no value has a decoding. */
void json_add_text(struct renderer *renderer, const struct layout *layout,
		   const struct kwitness_record *record);

#endif
