/* SPDX-License-Identifier: GPL-2.0 */
/* Decides what is known for certain about a user function's values at one place. */
#ifndef KW_USER_DESCRIBE_H
#define KW_USER_DESCRIBE_H

#include "language/scope.h"
#include "user/match.h"

void describe_user_function(const struct user_function *function, const struct target *target,
			    struct scope *scope);

/* Says which of its calls a probe does not see, because they were inlined; or NULL. */
const char *describe_inlined_calls(const struct user_function *function);

#endif
