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

/* The fast paths at the return, for calls whose entry only keeps the argument registers. */
enum kw_route {
	KW_ROUTE_GENERAL,
	KW_ROUTE_COPY_TO_RING,		/* arguments, and then at most the result */
	KW_ROUTE_AGGREGATE,	/* with no key */
};

/* The status bytes of this many values fit one word. */
#define KW_MAX_COPIED_SLOTS 8

/* A wrapped probe, which outlives its stop while a call is inside it. Handlers only read it. */
struct kw_wrapping {
	/* It becomes a kretprobe in place if the function turns out not to be wrappable. */
	struct kw_kprobe kprobe;

	unsigned long quick_site;	/* @site while it is live, unless its tasks are narrowed */
	unsigned long site;		/* 0 once the function has gone */
	unsigned long stub, body;
	struct kw_call_slots call_slots;

	bool is_deferred;		/* all of its program can wait for the return */
	enum kw_route route;
	struct kw_ring __percpu *ring;
	u64 head;			/* the first 8 bytes of a record from a task's context */
	u8 arguments[KW_MAX_COPIED_SLOTS];	/* by slot */
	unsigned long nr_arguments, nr_slots, record_size;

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

extern struct kw_probe *kw_probe_of_stub[KW_NR_STUBS];

static inline unsigned long kw_stub_number(const struct kw_probe *probe)
{
	return (kw_wrapping(probe)->stub - (unsigned long)kw_stubs) / KW_STUB_SIZE;
}

/* Counts the end of a call whose probe has stopped. Needs the recursion guard. */
void kw_wrapper_ended_late(struct kw_probe *probe);

/* False if the program needs a register that the wrapper does not have. */
bool kw_wrapper_can_run(const struct kw_program *program);

void kw_wrapper_choose_route(struct kw_probe *probe);

/* kw_wrapper_leave() for a call whose return a kretprobe has hooked. */
void kw_wrapper_leave_at(struct pt_regs *regs, struct kw_call_slot *slot);

/* Ends the wrapped calls of the current task, which is exiting. */
void kw_wrapper_abandon_calls(void);

#endif
