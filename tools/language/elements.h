/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the elements of a string, a vector or a slice. */
#ifndef KW_ELEMENTS_H
#define KW_ELEMENTS_H

#include "language/operand.h"

struct elements {
	struct word address, count;
};

struct elements operand_elements(struct program *program, const struct operand *operand,
				 const struct string_view *view);
/* When to read them, if they are @wanted then. Those of an owner last only as long as it does. */
enum moment elements_moment(const struct operand *operand, const struct string_view *view,
			    enum moment wanted);
/*
 * Makes @element the one at @index of a vector or a slice. Past the end it is unavailable, and is
 * not read. Returns false if @operand is neither.
 */
bool operand_element(struct program *program, const struct operand *operand, struct word index,
		     enum moment moment, struct operand *element);

#endif
