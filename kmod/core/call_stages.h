/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stages of a call, for call.c and for a hook that strings them together itself. Such a hook
 * has counted the hit, and holds the recursion guard. Those that every call needs call nothing.
 */
#ifndef KW_CORE_CALL_STAGES_H
#define KW_CORE_CALL_STAGES_H

#include "core/call.h"
#include "core/fetch.h"
#include "core/tasks.h"
#include "core/within.h"

struct kw_stack_trace;

/* Whether a hit in this context is one of the probe's. It calls nothing that can be traced. */
static __always_inline bool kw_probe_selects(const struct kw_probe *probe,
					     enum kwitness_context context)
{
	return READ_ONCE(probe->live) &&
	       kw_tasks_has_current(probe->tasks, context != KWITNESS_CONTEXT_TASK) &&
	       (likely(probe->role != KWITNESS_ROLE_INNER) || kw_within_admits(probe, context));
}

static __always_inline void kw_call_open(const struct kw_probe *probe, struct kw_call *call,
					 const struct pt_regs *regs)
{
	kw_fetch_begin(probe->program, regs, kw_record_of(call));
	call->work = probe->return_work;
}

static __always_inline void kw_record_ids(struct pid_namespace *ns, struct kwitness_record *record)
{
	pid_t pid = kw_current_id(ns, PIDTYPE_TGID), tid = kw_current_id(ns, PIDTYPE_PID);

	record->pid = pid;
	record->tid = tid;
}

static __always_inline u64 kw_duration_until(const struct kwitness_record *record, u64 now)
{
	/* The clock can step back by a few nanoseconds while it is being adjusted. */
	return max_t(s64, now - record->time_ns, 0);
}

/* Returns whether the call passed its filters, and counts it if it did not. */
static __always_inline bool kw_call_is_wanted(struct kw_probe *probe, enum kw_verdict verdict)
{
	if (verdict == KW_FILTERED)
		this_cpu_inc(probe->counters->filtered);
	else if (verdict == KW_UNDECIDED)
		kw_call_lost(probe, KWITNESS_LOSS_UNREADABLE);
	return verdict < KW_FILTERED;
}

/* The entry's work other than steps. Returns false, with the loss counted, if the call is over. */
bool kw_call_announce(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit);

/* After the entry's steps. A record that gets no more data may be copied to a ring as it is. */
static __always_inline void kw_call_seal(struct kw_call *call)
{
	if (kw_record_of(call)->size % sizeof(u64) &&
	    !(call->work & (KW_WORK_STEPS | KW_WORK_RETRY | KW_WORK_AGGREGATION)))
		kw_fetch_end(kw_record_of(call));
}

/* Runs the entry's steps of an open call, from @step on. */
static __always_inline enum kw_verdict kw_call_fetch(struct kw_probe *probe, struct kw_call *call,
						     const struct kw_step *step,
						     const struct kw_hit *hit)
{
	enum kw_verdict verdict;

	if (!(probe->entry_work & KW_WORK_STEPS))
		return KW_WANTED;
	verdict = kw_fetch_entry(probe->program, step, hit, kw_record_of(call));
	if (unlikely(verdict == KW_WANTED_WITH_RETRY)) {
		call->work |= KW_WORK_RETRY;
		call->mm_id = kw_current_mm_id();
		call->exec_id = current->self_exec_id;
	}
	kw_call_seal(call);
	return verdict;
}

/* The rest of a wanted call's entry. Returns false, with the loss counted, if it is over. */
static __always_inline bool kw_call_start(struct kw_probe *probe, struct kw_call *call,
					  const struct kw_hit *hit)
{
	struct kwitness_record *record = kw_record_of(call);

	record->context = hit->context;
	kw_record_ids(probe->ns, record);
	if (probe->entry_work & ~(KW_WORK_STEPS | KW_WORK_NAMESPACE) &&
	    !kw_call_announce(probe, call, hit))
		return false;
	/* The time is read last here and first at the return, so fetching is not timed. */
	record->time_ns = kw_now();
	return true;
}

/* Both of those. Returns whether the call is traced; if not, it has been counted. */
static __always_inline bool kw_call_go_on(struct kw_probe *probe, struct kw_call *call,
					  const struct kw_step *step, const struct kw_hit *hit)
{
	return kw_call_is_wanted(probe, kw_call_fetch(probe, call, step, hit)) &&
	       kw_call_start(probe, call, hit);
}

/*
 * All of the entry. Returns whether the call is traced. One that @is_costly is billed to the CPU,
 * and is lost if that is overloaded.
 */
static __always_inline bool kw_call_begin(struct kw_probe *probe, struct kw_call *call,
					  const struct kw_hit *hit, bool is_costly)
{
	enum kwitness_context context = hit->context;
	bool is_traced;
	u64 began = 0;

	if (is_costly) {
		if (kw_call_is_shed(probe))
			return false;
		began = kw_work_begin(context);
	}
	kw_call_open(probe, call, hit->regs);
	is_traced = kw_call_go_on(probe, call, probe->program->steps, hit);
	kw_work_end(context, began);
	return is_traced;
}

/* The return, from @step on, of a record that has been given its duration. */
void kw_call_finish(struct kw_probe *probe, struct kw_call *call, const struct kw_step *step,
		    const struct kw_hit *hit);

/* Its last stage. Only a kernel stack and a consumer need @hit. */
void kw_call_deliver(struct kw_probe *probe, struct kwitness_record *record,
		     const struct kw_hit *hit);

/* The CPU's one kernel stack. That of a span's end is filled before its delivery. */
struct kw_stack_trace *kw_call_scratch_trace(void);

/* Per-CPU registers for a hook to fill in. Those that it leaves hold earlier hits' values. */
struct pt_regs *kw_call_scratch_regs(void);

#endif
