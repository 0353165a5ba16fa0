/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copies the current task's user registers and stack into a ring, for the reader to unwind.
 *
 * A call's callers are the same at its return. So if it may be turned down there, the entry only
 * leaves a mark, and the copy waits until the call is known to be wanted.
 */
#ifndef KW_USER_STACK_H
#define KW_USER_STACK_H

#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/unistd.h>
#include <asm/syscall.h>

#include "core/probe.h"

/* Where the program stood at a call's entry. A user call's has only the PC. */
struct kw_user_mark {
	unsigned long pc, sp;
};

/* For a kernel call. False if the program may be somewhere else by the time that it returns. */
static __always_inline bool kw_user_stack_can_wait(struct kw_user_mark *mark)
{
	struct pt_regs *regs = task_pt_regs(current);
	int number;

	/* On POWER, a kernel thread has none. */
	mark->pc = regs ? instruction_pointer(regs) : 0;
	if (!regs)
		return true;
	mark->sp = user_stack_pointer(regs);
	number = syscall_get_nr(current, regs);
	return number != __NR_execve && number != __NR_execveat && number != __NR_rt_sigreturn &&
	       !task_sigpending(current) && !(current->flags & PF_EXITING);
}

/* Whether the record's user stack can be told at this moment. @mark is NULL, but at a return. */
bool kw_user_stack_exists(const struct kwitness_record *record, const struct kw_hit *hit,
			  const struct kw_user_mark *mark);

/* Writes the stack, under the recursion guard. Returns false, with *@cause, if it is dropped. */
bool kw_user_stack_write(struct kw_probe *probe, const struct kwitness_record *call,
			 const struct kw_hit *hit, const struct kw_user_mark *mark, u64 token,
			 enum kwitness_loss *cause);
/* Under the guard too: tells the reader that no record will have @token, if the ring has room. */
void kw_user_stack_withdraw(struct kw_probe *probe, const struct kwitness_record *call, u64 token);

#endif
