/* SPDX-License-Identifier: GPL-2.0 */
/* Writes one value by its type, as JSON or for people. */
#ifndef KW_RENDER_H
#define KW_RENDER_H

#include <stdio.h>

#include "output/value_buffer.h"

struct renderer {
	FILE *out;
	bool is_json;
	/* Its JSON is read by Perfetto, which has only s64 and double, and drops a null. */
	bool is_for_perfetto;
	/* Returns the symbol that holds @address and the offset in it, or NULL. */
	const char *(*find_symbol)(void *context, u64 address, u64 *offset);
	void *context;
	struct value_buffer buffer;
};

void render_value(struct renderer *renderer, const struct value *value,
		  const struct kwitness_record *record);
/* The same, for a value_is_string(), which needs no buffer. */
void render_string(struct renderer *renderer, const struct value *value,
		   const struct kwitness_record *record);

/* Writes a comma unless this is the first value, and then @name unless that is NULL. */
void render_label(struct renderer *renderer, const char *name, bool *is_first);

enum number_form {
	FORM_UNSIGNED,
	FORM_SIGNED,
	FORM_HEX,
	FORM_NULL,
	FORM_SYMBOL,
	FORM_FUNCTION,	/* a name only for a symbol's very start */
};

/* How a number of that type is written, unless it is an enumerator or a truth value. */
enum number_form number_form_of(const struct type *bare);
void render_number_as(struct renderer *renderer, enum number_form form, u64 number);

#endif
