/* SPDX-License-Identifier: GPL-2.0 */
/* Values, with all that their types decide worked out before the first record. */
#ifndef KW_FIELDS_H
#define KW_FIELDS_H

#include "output/phrase.h"
#include "output/render.h"

struct field {
	struct phrase label;	/* the comma, and the name */
	const struct value *value;
	struct type *bare;
	bool is_number;		/* and then the next two count */
	enum number_form form;
	struct slot_number number;
	bool may_be_status;
};

struct fields {
	struct field *items;
	size_t count;
};

/* Those of one layout. */
struct record_fields {
	struct fields values, result, entry_regs, exit_regs;
};

void fields_prepare(struct record_fields *fields, const struct layout *layout, bool is_json);

/* Writes what render_value() does. */
void write_field(struct renderer *renderer, const struct field *field,
		 const struct kwitness_record *record);

/* "NAME":VALUE or NAME=VALUE for each, with commas between. */
void write_fields(struct renderer *renderer, const struct fields *fields,
		  const struct kwitness_record *record);

/* A result as a number, if it is signed or a pointer and so could be an error; else 0. */
s64 field_as_status(struct renderer *renderer, const struct field *result,
		    const struct kwitness_record *record);

#endif
