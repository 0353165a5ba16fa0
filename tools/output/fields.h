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

void fields_prepare(struct record_fields *fields, const struct layout *layout, bool is_json);

/* Writes the same as render_value(), but is quicker for a plain number. */
void write_field(struct renderer *renderer, const struct field *field,
		 const struct kwitness_record *record);

/* Writes "NAME":VALUE or NAME=VALUE for each field, with commas between. */
void write_fields(struct renderer *renderer, const struct fields *fields,
		  const struct kwitness_record *record);

/* Returns the result if it is signed or a pointer, and so could be an error; else 0. */
s64 field_as_status(struct renderer *renderer, const struct field *result,
		    const struct kwitness_record *record);

#endif
