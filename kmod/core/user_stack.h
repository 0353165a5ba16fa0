/* SPDX-License-Identifier: GPL-2.0 */
/* Copies the current task's user registers and stack into a ring, for the reader to unwind. */
#ifndef KW_USER_STACK_H
#define KW_USER_STACK_H

#include "core/probe.h"

/* Whether the current task has a user stack that can be told at this moment. */
bool kw_user_stack_exists(const struct kw_hit *hit);

/* Writes the stack, under the recursion guard. Returns false, with *@cause, if it is dropped. */
bool kw_user_stack_write(struct kw_probe *probe, const struct kw_hit *hit, u64 token,
			 enum kwitness_loss *cause);
/* Under the guard too: tells the reader that no record will have @token, if the ring has room. */
void kw_user_stack_withdraw(struct kw_probe *probe, const struct kw_hit *hit, u64 token);

#endif
