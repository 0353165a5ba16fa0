/* SPDX-License-Identifier: GPL-2.0 */
/* A probe ties a hook, a program, a set of tasks and a sink together. */
#ifndef KW_PROBE_H
#define KW_PROBE_H

#include "core/charge.h"
#include "core/program.h"

struct kw_hook_ops;
struct kw_probe;
struct kw_ring;
struct kw_rings;
struct kw_aggregation;
struct kw_spans;
struct kw_tasks;

/* Takes records in the place of rings. It is told of a call's entry too, with interrupts off. */
struct kw_consumer {
	void (*tell)(const struct kw_probe *probe, struct kwitness_record *record,
		     const struct kw_hit *hit);
	u32 storage_size;	/* see kw_storage_of() */
};

struct kw_counters {
	u64 hits;
	u64 delivered;
	u64 filtered;
	u64 lost[KWITNESS_LOSS_TOO_MANY_SPANS + 1];
	u64 missed;		/* besides those that the kernel counts for the hook */
	u64 ended_late;		/* calls that ended after the stop, if the hook sees those */
};

/* What a call needs at its entry or its return, besides the copying of registers. */
enum kw_work {
	KW_WORK_STEPS		= BIT(0),
	KW_WORK_CONSUMER	= BIT(1),
	KW_WORK_USER_STACK	= BIT(2),	/* send it; at the return, it has been sent */
	KW_WORK_LATE_USER_STACK	= BIT(3),	/* see if it can wait; at the return, send it */
	KW_WORK_NAMESPACE	= BIT(4),	/* at the entry: ids are not the initial ones */
	/* Only at the return. */
	KW_WORK_KERNEL_STACK	= BIT(5),
	KW_WORK_AGGREGATION	= BIT(6),
	KW_WORK_RETRY		= BIT(7),
	KW_WORK_SPAN		= BIT(8),	/* the record opens one */
	/* The entry leaves something behind for the call's end to take back, however that comes. */
	KW_WORK_HELD		= BIT(9),
	KW_WORK_OUTER		= BIT(10),
	/* Only for a point, which core/span.c then handles from the beginning. */
	KW_WORK_END		= BIT(11),
	KW_WORK_OTHER_TASK	= BIT(12),
};

#define KW_WORK_TO_RELEASE (KW_WORK_HELD | KW_WORK_OUTER)
/* A call with any of these cannot simply be counted when it is turned down. */
#define KW_WORK_OWED (KW_WORK_USER_STACK | KW_WORK_TO_RELEASE)

/*
 * Made, armed, live, stopped, freed: in this order, and serialised by its owner. Handlers read it
 * under RCU, and write only to @counters. It is the first member of its hook's own struct.
 */
struct kw_probe {
	bool live;
	u8 role;			/* enum kwitness_role */
	u16 entry_work, return_work;	/* enum kw_work */
	u32 id;
	struct kw_program *program;
	struct kw_tasks *tasks;
	struct pid_namespace *ns;	/* theirs; held, since a late hit may still use it */
	struct kw_rings *rings;
	struct kw_ring __percpu *ring;	/* of those */
	struct kw_aggregation *aggregation;
	const struct kw_consumer *consumer;
	struct kw_counters __percpu *counters;
	struct kw_spans *spans;
	u32 span, start;		/* see struct kwitness_probe */
	u8 *within;			/* see core/within.h */

	const struct kw_hook_ops *hook;
	enum kwitness_hook hook_id;	/* what users are told; the hook sets it */
	struct list_head list;		/* the owner's */
	unsigned long function;		/* the probed kernel function, or 0 */
	struct kw_charge charge;
	u32 max_calls;
	bool has_return;
	bool armed;
	bool stopped;
	bool stuck;			/* it could not be removed, so this is never freed */
	bool is_gone;			/* its file was written to, or its module unloaded */
	atomic_t stepped_aside;		/* why it left a process alone, as KWITNESS_STATE_* */
	/* The count of misses when the probe went live, and since then, once it has stopped. */
	u64 missed_before;
	u64 missed;
};

#endif
