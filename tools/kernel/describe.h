/* SPDX-License-Identifier: GPL-2.0 */
/* Decides what is known for certain about a function's values at one place. */
#ifndef KW_DESCRIBE_H
#define KW_DESCRIBE_H

#include "kernel/match.h"
#include "language/scope.h"

/* Only the types and globals that it sees. */
void describe_surroundings(const struct function *function, const struct target *target,
			   struct scope *scope);
void describe_function(const struct function *function, const struct target *target,
		       struct scope *scope);

#endif
