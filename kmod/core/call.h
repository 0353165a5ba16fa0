/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What hooks call. Any context, with preemption off: nothing here sleeps,
 * allocates or takes a lock. A hit with may_sleep set is exempt from these rules.
 */
#ifndef KW_CALL_H
#define KW_CALL_H

#include "core/overload.h"
#include "core/probe.h"
#include "core/user_stack.h"

/*
 * One call's storage, from the hook. It comes dirty, and may vanish without
 * notice, so it owns nothing. The record under construction follows it.
 */
struct kw_call {
	struct kw_user_mark user_mark;	/* with KW_WORK_LATE_USER_STACK */
	u32 mm_id, exec_id;		/* which address space a string to be retried was in */
	u32 within_index;		/* with KW_WORK_OUTER; 0 inside another outer call */
	u16 work;	/* for the return: enum kw_work */
	u8 verdict;	/* of a user call's entry: enum kw_verdict */
	bool abandoned;
};

static inline u32 kw_current_mm_id(void)
{
	return (unsigned long)current->mm / SMP_CACHE_BYTES;
}

static inline struct kwitness_record *kw_record_of(struct kw_call *call)
{
	BUILD_BUG_ON(sizeof(*call) % sizeof(u64));
	return (struct kwitness_record *)(call + 1);
}

static inline size_t kw_call_size(const struct kw_probe *probe)
{
	return sizeof(struct kw_call) + probe->program->max_record_size +
	       (probe->consumer ? probe->consumer->storage_size : 0);
}

/* A consumer's own part of a call. With the record, it must fit KW_MAX_RECORD_SIZE. */
static inline void *kw_storage_of(const struct kw_probe *probe, struct kwitness_record *record)
{
	return (void *)record + probe->program->max_record_size;
}

/* @hardirqs is not 0 if the code that was hit serves an interrupt. */
static inline enum kwitness_context kw_context_of(unsigned int hardirqs)
{
	if (hardirqs)
		return KWITNESS_CONTEXT_HARDIRQ;
	return in_serving_softirq() ? KWITNESS_CONTEXT_SOFTIRQ : KWITNESS_CONTEXT_TASK;
}

/* Readies a probe's program, and decides its work. Once, when it has its tasks and sink. */
void kw_call_plan(struct kw_probe *probe);

/* Returns whether the call is traced. Only then may it be reported as returned or abandoned. */
bool kw_call_entered(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit);
void kw_call_returned(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit);
void kw_call_abandoned(struct kw_probe *probe, struct kw_call *call);

/* Counts a call that was entered, and will have no record. */
void kw_call_lost(struct kw_probe *probe, enum kwitness_loss cause);

/* As kw_call_lost(), for one whose entry is over. The recursion guard must be free. */
void kw_call_dropped(struct kw_probe *probe, struct kw_call *call, enum kwitness_loss cause);
/* The rest of that, for a hook that holds the guard and has counted the call. */
void kw_call_release(struct kw_probe *probe, struct kw_call *call, bool is_delivered);

/* Returns true, and counts the loss, if the CPU is overloaded. Needs the recursion guard. */
static __always_inline bool kw_call_is_shed(struct kw_probe *probe)
{
	if (!kw_is_overloaded())
		return false;
	kw_call_lost(probe, KWITNESS_LOSS_OVERLOAD);
	return true;
}

/* Counts a selected task's call that there is no storage for. */
void kw_call_turned_away(struct kw_probe *probe, enum kwitness_loss cause);
/* Marks the call's user stack as shared, before the call is copied for a forked child. */
void kw_call_share(struct kw_probe *probe, struct kw_call *call);
/* Makes the copy of a call that its parent entered a call of the current task. */
void kw_call_inherit(struct kw_probe *probe, struct kw_call *call);

void kw_point_hit(struct kw_probe *probe, const struct kw_hit *hit);
/* As kw_point_hit(), for a hit that may sleep. */
void kw_point_hit_sleeping(struct kw_probe *probe, const struct kw_hit *hit);

int kw_call_init(void);
void kw_call_exit(void);

#endif
