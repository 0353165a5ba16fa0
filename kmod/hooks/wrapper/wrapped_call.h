/* SPDX-License-Identifier: GPL-2.0 */
/* What the wrapper calls is declared in arch/wrapper.h. */
#ifndef KW_HOOKS_WRAPPED_CALL_H
#define KW_HOOKS_WRAPPED_CALL_H

#include "core/probe.h"

struct kw_cell;

/* False if the program needs a register that the wrapper does not have. */
bool kw_wrapper_can_run(const struct kw_program *program);

void kw_wrapper_choose_route(struct kw_probe *probe);

/* kw_wrapper_leave() for a call whose return a kretprobe has hooked. */
void kw_wrapper_leave_at(struct pt_regs *regs, struct kw_cell *cell);

/* Ends the wrapped calls of the current task, which is exiting. */
void kw_wrapper_abandon_calls(void);

#endif
