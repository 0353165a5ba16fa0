/* SPDX-License-Identifier: GPL-2.0 */
/* The cheap hook for kernel calls. arch/wrapper.h says how a call is wrapped. */
#ifndef KW_HOOKS_WRAPPER_H
#define KW_HOOKS_WRAPPER_H

#include "arch/wrapper.h"
#include "hooks/kprobe/kprobe.h"

struct kw_call_slots {
	struct kw_call_slot_cache __percpu *caches;
	struct kw_call_slot_pool *pool;
};

/* A wrapped probe, which outlives its stop while a call is inside it. Handlers only read it. */
struct kw_wrapping {
	/* It becomes a kretprobe in place if the function turns out not to be wrappable. */
	struct kw_kprobe kprobe;

	unsigned long quick_site;	/* @site while it is live, if only the process selects */
	unsigned long site;		/* 0 once the function has gone */
	unsigned long stub, body;	/* the first only with KW_HAS_STUBS */
	struct kw_call_slots call_slots;

	struct hlist_node by_site;
	struct kw_redirection *redirection;
	struct kw_fallback *fallback;
	/* Used after the stop. Stragglers are hits that have not reached the stub. */
	enum { KW_UNEXAMINED, KW_NO_STRAGGLERS, KW_AWAITING_STRAGGLERS, KW_BYPASSED } stragglers;
};

static __always_inline struct kw_wrapping *kw_wrapping(const struct kw_probe *probe)
{
	return container_of(probe, struct kw_wrapping, kprobe.probe);
}

extern struct kw_probe *kw_probe_of_stub[];

/* Counts the end of a call whose probe has stopped. Needs the recursion guard. */
void kw_wrapper_ended_late(struct kw_probe *probe);

/* The copying of registers costs little more than the counting of its loss would. */
static __always_inline bool kw_is_costly_at_entry(const struct kw_probe *probe)
{
	return probe->entry_work & ~(KW_WORK_NAMESPACE | KW_WORK_LATE_USER_STACK);
}

/*
 * Handles the entry of a call whose hit is counted, and whose return a kretprobe will hook.
 * Returns its slot, or NULL if it is over. @regs need have only the arguments.
 */
struct kw_call_slot *kw_wrapper_enter_at(struct kw_probe *probe, struct pt_regs *regs);

/* kw_wrapper_leave() for a call whose return a kretprobe has hooked. */
void kw_wrapper_leave_at(struct pt_regs *regs, struct kw_call_slot *slot);

/* Ends the wrapped calls of the current task, which is exiting. */
void kw_wrapper_abandon_calls(void);

#endif
