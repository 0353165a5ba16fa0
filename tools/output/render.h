/* SPDX-License-Identifier: GPL-2.0 */
/* Writes one value by its type, as JSON or for people. */
#ifndef KW_RENDER_H
#define KW_RENDER_H

#include <stdio.h>

#include "output/image.h"

struct renderer {
	FILE *out;
	bool is_json;
	/* The symbol that holds @address, or NULL. */
	const char *(*find_symbol)(void *context, u64 address, u64 *offset);
	void *context;
	struct image image;
};

void render_value(struct renderer *renderer, const struct value *value,
		  const struct kwitness_record *record);

/* "NAME":VALUE or NAME=VALUE for each, with commas between. */
void render_values(struct renderer *renderer, const struct value_list *list,
		   const struct kwitness_record *record);

/* A result as a number, if it is signed or a pointer and so could be an error; else 0. */
s64 result_as_status(struct renderer *renderer, const struct value *result,
		     const struct kwitness_record *record);

#endif
