/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that ends in a jump to another does not return by itself. Its end
 * is seen by a breakpoint after the call instruction, set when that first calls it.
 */
#ifndef KW_CALLERS_H
#define KW_CALLERS_H

#include <linux/hashtable.h>
#include <linux/mutex.h>

#include "core/charge.h"
#include "hooks/uprobe/breakpoint.h"

struct kw_callers {
	const struct kw_tasks *tasks;
	/* As a breakpoint's handler; @address is the one that calls return to. */
	void (*on_arrival)(struct kw_callers *callers, struct pt_regs *regs, unsigned long address);
	void (*on_leave)(struct kw_callers *callers, pid_t process);

	/* Guards additions. Handlers read the table without it: nothing leaves until the end. */
	struct mutex lock;
	unsigned int count;
	DECLARE_HASHTABLE(table, 10);
};

/* In a handler: whether a return to @address will be seen. May wait for a breakpoint. */
bool kw_callers_watch(struct kw_callers *callers, unsigned long address,
		      const struct kw_charge *charge);

/* Calls kw_breakpoint_apply() for every caller's breakpoint. */
int kw_callers_apply(struct kw_callers *callers);

/* Whether that is where another tracer's return probe sends the current task. */
bool kw_is_return_trampoline(unsigned long address);

/* Removes all breakpoints and waits for their handlers. kw_callers_watch() must not be running. */
void kw_callers_destroy(struct kw_callers *callers);

#endif
