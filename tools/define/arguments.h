/* SPDX-License-Identifier: GPL-2.0 */
/* From one VALUE of a probe to the arguments of a definition. A struct gives several. */
#ifndef KW_DEFINE_ARGUMENTS_H
#define KW_DEFINE_ARGUMENTS_H

#include "define/spell.h"

struct argument {
	const char *name;
	bool is_named;		/* by the user, so it may not be changed */
	struct spelling spelling;
	struct error problem;	/* has a cause if the argument has to be left out */
};

struct arguments {
	struct argument *items;
	size_t count;
};

/*
 * Adds the value to @arguments. Fails if it is wrong, or was named and no part of it can be
 * written.
 */
bool add_arguments(const struct speller *speller, const struct scope *scope,
		   const struct value_syntax *syntax, struct arguments *arguments);

/* Whether it has $retval or @exit() in it. */
bool value_needs_return(const struct value_syntax *syntax);

#endif
