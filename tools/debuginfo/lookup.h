/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_LOOKUP_H
#define KW_LOOKUP_H

#include "debuginfo/type.h"

/* The answer to a search by name. In C, different files may give one name to different things. */
struct lookup {
	struct type *type;	/* the first found, or NULL */
	bool ambiguous;
};

static inline void lookup_add_type(struct lookup *lookup, struct type *type)
{
	if (!lookup->type)
		lookup->type = type;
	else if (!type_same_layout(lookup->type, type))
		lookup->ambiguous = true;
}

#endif
