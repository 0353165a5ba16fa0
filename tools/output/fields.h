/* SPDX-License-Identifier: GPL-2.0 */
/* A layout's values, prepared for output: what their types decide is worked out only once. */
#ifndef KW_FIELDS_H
#define KW_FIELDS_H

#include "output/phrase.h"
#include "output/render.h"

struct field {
	struct phrase label;	/* the comma, and the name */
	const struct value *value;
	struct type *bare;
	bool is_number;		/* @form and @number are valid only if this is set */
	bool is_spelled;	/* it is a number in digits, and its label fits one block */
	bool is_string;		/* it is a pointer that was followed to its text */
	bool is_decoded;	/* it has decodings, and they are written in its place */
	enum number_form form;
	struct slot_number number;
	bool may_be_status;
};

struct fields {
	struct field *items;
	size_t count;
};

/* The fields of one layout. */
struct record_fields {
	struct fields values, result, entry_regs, exit_regs;
};

void fields_prepare(struct record_fields *fields, const struct layout *layout,
		    const struct renderer *renderer);

/* Writes the same as render_decoded(), or in JSON render_value(), but more quickly. */
void write_field(struct renderer *renderer, const struct field *field,
		 const struct kwitness_record *record);

/* Writes "NAME":VALUE or NAME=VALUE for each field, with commas between. */
void write_fields(struct renderer *renderer, const struct fields *fields,
		  const struct kwitness_record *record);

s64 field_as_buffered_status(struct renderer *renderer, const struct field *result,
			     const struct kwitness_record *record);

/* Returns the result if it is signed or a pointer, and so could be an error; else 0. */
static inline s64 field_as_status(struct renderer *renderer, const struct field *result,
				  const struct kwitness_record *record)
{
	if (!result->may_be_status)
		return 0;
	if (result->is_number && record_has_number(record, &result->number))
		return record_signed_number(record, &result->number);
	return field_as_buffered_status(renderer, result, record);
}

#endif
