// SPDX-License-Identifier: GPL-2.0
/* From a hook's events to finished records. Every hit ends in exactly one counter. */
#include <linux/slab.h>

#include "arch/stack_trace.h"
#include "core/call.h"
#include "core/clock.h"
#include "core/limits.h"
#include "core/power.h"
#include "core/recursion_guard.h"
#include "core/tasks.h"
#include "core/user_stack.h"
#include "sinks/aggregation.h"
#include "sinks/ring.h"

DEFINE_PER_CPU(bool, kw_recursion_guard);

/* For the holder of the recursion guard. */
struct scratch {
	u64 point_record[KW_MAX_RECORD_SIZE / sizeof(u64)];
	u64 nr_tokens;
	struct pt_regs regs;
	struct kw_stack_trace trace;
};

static struct scratch __percpu *scratches;

struct pt_regs *kw_call_scratch_regs(void)
{
	return &raw_cpu_ptr(scratches)->regs;
}

/* Takes the recursion guard. Returns false, with the loss counted, if it is held already. */
static bool get_guard(struct kw_probe *probe, unsigned long *irq_flags)
{
	if (kw_recursion_guard_is_held()) {
		kw_call_lost(probe, KWITNESS_LOSS_RECURSION);
		return false;
	}
	*irq_flags = kw_recursion_guard_get();
	return true;
}

static bool count_hit(struct kw_probe *probe, enum kwitness_context context)
{
	if (!READ_ONCE(probe->live) ||
	    !kw_tasks_has_current(probe->tasks, context != KWITNESS_CONTEXT_TASK))
		return false;
	this_cpu_inc(probe->counters->hits);
	return true;
}

/* Returns whether the call passed its filters, and counts it if it did not. */
static bool is_wanted(struct kw_probe *probe, enum kw_verdict verdict)
{
	if (verdict == KW_FILTERED)
		this_cpu_inc(probe->counters->filtered);
	else if (verdict == KW_UNDECIDED)
		kw_call_lost(probe, KWITNESS_LOSS_UNREADABLE);
	return verdict < KW_FILTERED;
}

static void identify_task(struct kw_probe *probe, struct kwitness_record *record)
{
	record->pid = kw_current_id(probe->tasks->ns, PIDTYPE_TGID);
	record->tid = kw_current_id(probe->tasks->ns, PIDTYPE_PID);
}

static enum kw_verdict begin_record(struct kw_probe *probe, struct kwitness_record *record, u8 type,
				    const struct kw_hit *hit)
{
	record->type = type;
	record->context = hit->context;
	record->probe = probe->id;
	identify_task(probe, record);
	kw_current_comm(record->comm);
	return kw_fetch_entry(probe->program, hit, probe->tasks->ns, record);
}

static void set_slot(struct kwitness_record *record, u32 slot, u64 value)
{
	record->slots[slot] = value;
	kw_status_bytes(record)[slot] = KWITNESS_STATUS_OK;
}

static void tell_consumer(struct kw_probe *probe, struct kwitness_record *record,
			  const struct kw_hit *hit)
{
	if (!hit->at_return)
		memset(kw_storage_of(probe, record), 0, probe->consumer->storage_size);
	probe->consumer->tell(probe, record, hit);
}

static bool write_to_ring(struct kw_probe *probe, struct kwitness_record *record,
			  const struct kw_hit *hit, enum kwitness_loss *cause)
{
	struct kw_stack_trace *trace = &raw_cpu_ptr(scratches)->trace;
	size_t own = record->size, stack = 0, room;
	void *to;

	/* The callers are the same at the return, so a call's storage needs no room for them. */
	if (probe->program->kernel_stack_slot != KW_NO_SLOT) {
		kw_stack_trace_take(trace, hit);
		stack = trace->count * sizeof(u64);
		set_slot(record, probe->program->kernel_stack_slot, stack << 32 | own);
		record->size += stack;
	}
	to = kw_rings_claim(probe->rings, &room);
	if (record->size > room) {
		*cause = kw_rings_drop(probe->rings);
		return false;
	}
	memcpy(to, record, own);
	if (stack)
		memcpy(to + own, trace->words, stack);
	kw_rings_commit(probe->rings, own + stack);
	return true;
}

static void deliver(struct kw_probe *probe, struct kwitness_record *record,
		    const struct kw_hit *hit)
{
	const struct kw_aggregation_spec *spec = &probe->program->aggregate;
	enum kwitness_loss cause;
	bool is_delivered = true;

	record->cpu = raw_smp_processor_id();
	while (!IS_ALIGNED(record->size, sizeof(u64)))
		((u8 *)record)[record->size++] = 0;
	if (probe->consumer)
		tell_consumer(probe, record, hit);
	else if (spec->is_wanted)
		is_delivered = kw_aggregation_add(probe->aggregation, spec, record, &cause);
	else
		is_delivered = write_to_ring(probe, record, hit, &cause);
	if (is_delivered)
		raw_cpu_inc(probe->counters->delivered);
	else
		kw_call_lost(probe, cause);
}

/*
 * A user stack is sent ahead: it is large, and an exec replaces it. False, with the loss counted,
 * if it could not be sent. Only a hit that may sleep comes without the recursion guard.
 */
static bool send_user_stack(struct kw_probe *probe, struct kwitness_record *record,
			    const struct kw_hit *hit)
{
	unsigned long irq_flags = 0;
	enum kwitness_loss cause;
	bool is_sent;
	u64 token;

	if (probe->program->user_stack_slot == KW_NO_SLOT || !kw_user_stack_exists(hit))
		return true;
	if (hit->may_sleep)
		irq_flags = kw_recursion_guard_get();
	token = ++raw_cpu_ptr(scratches)->nr_tokens * nr_cpu_ids + raw_smp_processor_id();
	is_sent = kw_user_stack_write(probe, hit, token, &cause);
	if (hit->may_sleep)
		kw_recursion_guard_put(irq_flags);
	if (is_sent)
		set_slot(record, probe->program->user_stack_slot, token);
	else
		kw_call_lost(probe, cause);
	return is_sent;
}

/* Otherwise the reader would keep the stack of every call that a filter turns down late. */
static void withdraw_user_stack(struct kw_probe *probe, struct kwitness_record *record,
				const struct kw_hit *hit)
{
	u32 slot = probe->program->user_stack_slot;
	unsigned long irq_flags = 0;

	/* None was sent, or a forked child has the token too. */
	if (slot == KW_NO_SLOT || kw_status_bytes(record)[slot])
		return;
	if (hit->may_sleep)
		irq_flags = kw_recursion_guard_get();
	kw_user_stack_withdraw(probe, hit, record->slots[slot]);
	if (hit->may_sleep)
		kw_recursion_guard_put(irq_flags);
}

static void end_now(struct kwitness_record *record)
{
	u64 now = kw_now();

	if (record->type == KWITNESS_RECORD_HIT)
		record->time_ns = now;
	kw_end_record(record, now);
}

/* For a record whose values were fetched with interrupts on: it ends only now. */
static void deliver_late(struct kw_probe *probe, struct kwitness_record *record,
			 const struct kw_hit *hit)
{
	unsigned long irq_flags = kw_recursion_guard_get();

	end_now(record);
	deliver(probe, record, hit);
	kw_recursion_guard_put(irq_flags);
}

static bool begin_call(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	struct kwitness_record *record = kw_record_of(call);

	call->abandoned = false;
	call->verdict = begin_record(probe, record, KWITNESS_RECORD_CALL, hit);
	/* A user call is followed anyway, or a jump back to its entry would be a new call. */
	if (call->verdict >= KW_FILTERED)
		return hit->may_sleep || is_wanted(probe, call->verdict);
	if (!send_user_stack(probe, record, hit))
		return false;
	if (call->verdict == KW_WANTED_WITH_RETRY) {
		call->mm = current->mm;
		call->exec_id = current->self_exec_id;
	}
	if (probe->consumer)
		tell_consumer(probe, record, hit);
	/* The time is read last here and first at the return, so fetching is not timed. */
	record->time_ns = kw_now();
	return true;
}

bool kw_call_begin(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	bool is_traced;
	u64 began;

	if (kw_call_is_shed(probe))
		return false;
	began = kw_work_begin(hit->context);
	is_traced = begin_call(probe, call, hit);
	kw_work_end(hit->context, began);
	return is_traced;
}

bool kw_call_entered(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	enum kwitness_loss cause;
	unsigned long irq_flags;
	bool is_traced;

	if (!count_hit(probe, hit->context))
		return false;
	if (hit->may_sleep)
		return begin_call(probe, call, hit);
	if (kw_may_lose_power(&cause)) {
		kw_call_lost(probe, cause);
		return false;
	}
	if (!get_guard(probe, &irq_flags))
		return false;
	is_traced = kw_call_begin(probe, call, hit);
	kw_recursion_guard_put(irq_flags);
	return is_traced;
}

/* Returns whether the record is to be delivered. */
static bool fetch_at_return(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	struct kwitness_record *record = kw_record_of(call);

	end_now(record);
	/* After an exec the same address holds something else. */
	if (call->verdict == KW_WANTED_WITH_RETRY)
		kw_fetch_retry(probe->program, record,
			       call->mm == current->mm && call->exec_id == current->self_exec_id);
	if (is_wanted(probe, kw_fetch_return(probe->program, hit, probe->tasks->ns, record)))
		return true;
	withdraw_user_stack(probe, record, hit);
	return false;
}

void kw_call_finish(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	enum kwitness_context context = kw_record_of(call)->context;
	u64 began = kw_work_begin(context);

	if (fetch_at_return(probe, call, hit))
		deliver(probe, kw_record_of(call), hit);
	kw_work_end(context, began);
}

void kw_call_returned(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	unsigned long irq_flags;

	if (!READ_ONCE(probe->live))
		return;
	if (hit->may_sleep) {
		if (is_wanted(probe, call->verdict) && fetch_at_return(probe, call, hit))
			deliver_late(probe, kw_record_of(call), hit);
		return;
	}
	/* The functions that announce a task's exit do return after it. */
	if (call->abandoned)
		this_cpu_dec(probe->counters->lost[KWITNESS_LOSS_ABANDONED]);
	if (!get_guard(probe, &irq_flags))
		return;
	kw_call_finish(probe, call, hit);
	kw_recursion_guard_put(irq_flags);
}

void kw_call_abandoned(struct kw_probe *probe, struct kw_call *call)
{
	if (!READ_ONCE(probe->live))
		return;
	call->abandoned = true;
	kw_call_lost(probe, KWITNESS_LOSS_ABANDONED);
}

void kw_call_lost(struct kw_probe *probe, enum kwitness_loss cause)
{
	this_cpu_inc(probe->counters->lost[cause]);
}

void kw_call_turned_away(struct kw_probe *probe, enum kwitness_loss cause)
{
	if (count_hit(probe, KWITNESS_CONTEXT_TASK))
		kw_call_lost(probe, cause);
}

void kw_call_share(struct kw_probe *probe, struct kw_call *call)
{
	if (probe->program->user_stack_slot != KW_NO_SLOT)
		kw_status_bytes(kw_record_of(call))[probe->program->user_stack_slot] |=
			KWITNESS_STATUS_F_SHARED;
}

void kw_call_inherit(struct kw_probe *probe, struct kw_call *call)
{
	this_cpu_inc(probe->counters->hits);
	identify_task(probe, kw_record_of(call));
}

/* Returns whether the record is to be delivered. */
static bool fetch_at_point(struct kw_probe *probe, struct kwitness_record *record,
			   const struct kw_hit *hit)
{
	return is_wanted(probe, begin_record(probe, record, KWITNESS_RECORD_HIT, hit)) &&
	       send_user_stack(probe, record, hit);
}

void kw_point_hit_sleeping(struct kw_probe *probe, const struct kw_hit *hit)
{
	struct kwitness_record *record;

	if (!count_hit(probe, hit->context))
		return;
	record = kw_charge_alloc(&probe->charge, probe->program->max_record_size,
				 KW_GFP_IN_HANDLER);
	if (!record)
		kw_call_lost(probe, KWITNESS_LOSS_TOO_DEEP);
	else if (fetch_at_point(probe, record, hit))
		deliver_late(probe, record, hit);
	kfree(record);
}

static void write_point(struct kw_probe *probe, const struct kw_hit *hit)
{
	struct kwitness_record *record = (void *)raw_cpu_ptr(scratches)->point_record;
	u64 began = kw_work_begin(hit->context);

	if (fetch_at_point(probe, record, hit)) {
		end_now(record);
		deliver(probe, record, hit);
	}
	kw_work_end(hit->context, began);
}

void kw_point_hit(struct kw_probe *probe, const struct kw_hit *hit)
{
	unsigned long irq_flags;

	if (!count_hit(probe, hit->context) || !get_guard(probe, &irq_flags))
		return;
	if (!kw_call_is_shed(probe))
		write_point(probe, hit);
	kw_recursion_guard_put(irq_flags);
}

int kw_call_init(void)
{
	scratches = alloc_percpu(struct scratch);
	return scratches ? 0 : -ENOMEM;
}

void kw_call_exit(void)
{
	free_percpu(scratches);
}
