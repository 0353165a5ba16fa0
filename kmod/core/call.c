// SPDX-License-Identifier: GPL-2.0
/* From a hook's events to finished records. Every hit ends in exactly one counter. */
#include <linux/slab.h>

#include "arch/stack_trace.h"
#include "core/call_stages.h"
#include "core/clock.h"
#include "core/limits.h"
#include "core/power.h"
#include "core/recursion_guard.h"
#include "core/shortcuts.h"
#include "core/span.h"
#include "core/tasks.h"
#include "core/user_stack.h"
#include "sinks/aggregation.h"
#include "sinks/ring.h"

DEFINE_PER_CPU(bool, kw_recursion_guard);

/* For the holder of the recursion guard. */
struct scratch {
	u64 point[(sizeof(struct kw_call) + KW_MAX_RECORD_SIZE) / sizeof(u64)];
	u64 nr_tokens;
	struct pt_regs regs;
	struct kw_stack_trace trace;
};

static struct scratch __percpu *scratches;

struct pt_regs *kw_call_scratch_regs(void)
{
	return &raw_cpu_ptr(scratches)->regs;
}

struct kw_stack_trace *kw_call_scratch_trace(void)
{
	return &raw_cpu_ptr(scratches)->trace;
}

void kw_call_plan(struct kw_probe *probe)
{
	struct kw_program *program = probe->program;

	kw_program_optimize(program, probe->ns);
	probe->ring = probe->rings ? kw_rings_per_cpu(probe->rings) : NULL;
	if (probe->consumer)
		probe->entry_work |= KW_WORK_CONSUMER;
	if (program->user_stack_slot != KW_NO_SLOT)
		probe->entry_work |= program->filters_at_return ? KW_WORK_LATE_USER_STACK :
								  KW_WORK_USER_STACK;
	if (probe->role == KWITNESS_ROLE_OUTER)
		probe->entry_work |= KW_WORK_OUTER;
	if (probe->role == KWITNESS_ROLE_HELD) {
		probe->entry_work |= KW_WORK_HELD;
		/* Whatever returns is of no interest. */
		program->min_duration = U64_MAX;
	}
	probe->return_work = probe->entry_work;
	if (probe->role == KWITNESS_ROLE_START)
		probe->return_work |= KW_WORK_SPAN;
	if (probe->role == KWITNESS_ROLE_END)
		probe->return_work |= KW_WORK_END;
	if (program->span_task_slot != KW_NO_SLOT)
		probe->return_work |= KW_WORK_OTHER_TASK;
	if (probe->ns != &init_pid_ns)
		probe->entry_work |= KW_WORK_NAMESPACE;
	if (program->steps->shortcut != KW_SHORTCUT_END)
		probe->entry_work |= KW_WORK_STEPS;
	if (program->return_steps->shortcut != KW_SHORTCUT_END)
		probe->return_work |= KW_WORK_STEPS;
	if (program->kernel_stack_slot != KW_NO_SLOT)
		probe->return_work |= KW_WORK_KERNEL_STACK;
	if (program->aggregate.is_wanted)
		probe->return_work |= KW_WORK_AGGREGATION;
}

/* Takes the recursion guard. Returns false, with the loss counted, if it is held already. */
static __always_inline bool get_guard(struct kw_probe *probe, unsigned long *irq_flags)
{
	if (kw_recursion_guard_is_held()) {
		kw_call_lost(probe, KWITNESS_LOSS_RECURSION);
		return false;
	}
	*irq_flags = kw_recursion_guard_get();
	return true;
}

static __always_inline bool count_hit(struct kw_probe *probe, enum kwitness_context context)
{
	if (!kw_probe_selects(probe, context))
		return false;
	this_cpu_inc(probe->counters->hits);
	return true;
}

static void set_slot(struct kwitness_record *record, u32 slot, u64 value, u8 status)
{
	record->slots[slot] = value;
	kw_status_bytes(record)[slot] = status;
}

static void tell_consumer(struct kw_probe *probe, struct kwitness_record *record,
			  const struct kw_hit *hit)
{
	if (!hit->at_return)
		memset(kw_storage_of(probe, record), 0, probe->consumer->storage_size);
	probe->consumer->tell(probe, record, hit);
}

/* Counts the record, whatever becomes of it. So does the next. */
static noinline void write_to_ring(struct kw_probe *probe, struct kwitness_record *record,
				   const struct kw_hit *hit)
{
	struct kw_stack_trace *trace = &raw_cpu_ptr(scratches)->trace;
	size_t own = record->size, stack = 0, room;
	void *to;

	/* The callers are the same at the return, so a call's storage needs no room for them. */
	if (probe->program->kernel_stack_slot != KW_NO_SLOT) {
		if (!(probe->return_work & KW_WORK_END))
			kw_stack_trace_take(trace, hit);
		stack = trace->count * sizeof(u64);
		set_slot(record, probe->program->kernel_stack_slot, stack << 32 | own,
			 KWITNESS_STATUS_OK);
		record->size += stack;
	}
	to = kw_rings_claim(probe->rings, &room);
	if (record->size > room) {
		kw_call_lost(probe, kw_rings_drop(probe->rings));
		return;
	}
	memcpy(to, record, own);
	if (stack)
		memcpy(to + own, trace->words, stack);
	kw_rings_commit(probe->rings, own + stack);
	raw_cpu_inc(probe->counters->delivered);
}

static noinline void add_to_tally(struct kw_probe *probe, struct kwitness_record *record)
{
	const struct kw_aggregation_spec *how = &probe->program->aggregate;
	enum kwitness_loss cause;

	if (how->comm_slot != KW_NO_SLOT)
		set_slot(record, how->comm_slot, kw_keep_comm(record, record->comm),
			 KWITNESS_STATUS_OK);
	kw_fetch_end(record);
	if (kw_aggregation_add(probe->aggregation, how, record, &cause))
		raw_cpu_inc(probe->counters->delivered);
	else
		kw_call_lost(probe, cause);
}

static noinline void pass_on(struct kw_probe *probe, struct kwitness_record *record,
			     const struct kw_hit *hit)
{
	struct kw_ring *ring;

	kw_fetch_end(record);
	if (probe->consumer) {
		tell_consumer(probe, record, hit);
	} else {
		ring = raw_cpu_ptr(probe->ring);
		if (probe->return_work & KW_WORK_KERNEL_STACK ||
		    !kw_ring_is_easy(ring, record->size))
			return write_to_ring(probe, record, hit);
		memcpy(kw_ring_next(ring), record, record->size);
		kw_ring_advance(ring, record->size);
	}
	raw_cpu_inc(probe->counters->delivered);
}

void kw_call_deliver(struct kw_probe *probe, struct kwitness_record *record,
		     const struct kw_hit *hit)
{
	record->probe = probe->id;
	record->cpu = raw_smp_processor_id();
	if (probe->return_work & KW_WORK_AGGREGATION)
		add_to_tally(probe, record);
	else if (probe->return_work & KW_WORK_SPAN)
		kw_span_open(probe, record, hit);
	else
		pass_on(probe, record, hit);
}

/*
 * A user stack is large, and so is sent in a record of its own. False, with the loss counted, if
 * it could not be. Only a hit that may sleep comes without the recursion guard.
 */
static bool send_user_stack(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	const struct kw_user_mark *mark = hit->at_return ? &call->user_mark : NULL;
	struct kwitness_record *record = kw_record_of(call);
	unsigned long irq_flags = 0;
	enum kwitness_loss cause;
	bool is_sent;
	u64 token;

	set_slot(record, probe->program->user_stack_slot, 0, KWITNESS_STATUS_UNAVAILABLE);
	if (!kw_user_stack_exists(record, hit, mark))
		return true;
	if (hit->may_sleep)
		irq_flags = kw_recursion_guard_get();
	token = ++raw_cpu_ptr(scratches)->nr_tokens * nr_cpu_ids + raw_smp_processor_id();
	is_sent = kw_user_stack_write(probe, record, hit, mark, token, &cause);
	if (hit->may_sleep)
		kw_recursion_guard_put(irq_flags);
	if (is_sent)
		set_slot(record, probe->program->user_stack_slot, token, KWITNESS_STATUS_OK);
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

	/* There was none, or a forked child has the token too. */
	if (kw_status_bytes(record)[slot])
		return;
	if (hit->may_sleep)
		irq_flags = kw_recursion_guard_get();
	kw_user_stack_withdraw(probe, record, record->slots[slot]);
	if (hit->may_sleep)
		kw_recursion_guard_put(irq_flags);
}

static __always_inline void end_now(struct kwitness_record *record)
{
	u64 now = kw_now();

	if (record->type == KWITNESS_RECORD_HIT)
		record->time_ns = now;
	record->duration_ns = kw_duration_until(record, now);
}

/* For a record whose values were fetched with interrupts on: it ends only now. */
static void deliver_late(struct kw_probe *probe, struct kwitness_record *record,
			 const struct kw_hit *hit)
{
	unsigned long irq_flags = kw_recursion_guard_get();

	end_now(record);
	kw_call_deliver(probe, record, hit);
	kw_recursion_guard_put(irq_flags);
}

bool kw_call_announce(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	if (call->work & KW_WORK_LATE_USER_STACK) {
		if (hit->may_sleep)
			call->user_mark.pc = hit->pc;
		else if (!kw_user_stack_can_wait(&call->user_mark))
			call->work ^= KW_WORK_LATE_USER_STACK | KW_WORK_USER_STACK;
	}
	if (call->work & KW_WORK_USER_STACK && !send_user_stack(probe, call, hit))
		return false;
	if (probe->consumer)
		tell_consumer(probe, kw_record_of(call), hit);
	if (call->work & KW_WORK_OUTER)
		kw_within_enter(probe, call);
	return !(call->work & KW_WORK_HELD) || kw_span_hold(probe, kw_record_of(call), hit);
}

void kw_call_release(struct kw_probe *probe, struct kw_call *call, bool is_delivered)
{
	if (call->work & KW_WORK_HELD)
		kw_span_let_go(probe, kw_record_of(call));
	if (call->work & KW_WORK_OUTER)
		kw_within_leave(probe, call, is_delivered);
	call->work &= ~KW_WORK_TO_RELEASE;
}

static noinline void release_unguarded(struct kw_probe *probe, struct kw_call *call,
				       bool is_delivered)
{
	unsigned long irq_flags = kw_recursion_guard_get();

	kw_call_release(probe, call, is_delivered);
	kw_recursion_guard_put(irq_flags);
}

/* A filtered user call is followed anyway, or a jump back to its entry would be a new call. */
static bool begin_user_call(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	kw_call_open(probe, call, hit->regs);
	call->verdict = kw_call_fetch(probe, call, probe->program->steps, hit);
	if (call->verdict < KW_FILTERED)
		return kw_call_start(probe, call, hit);
	call->work &= ~KW_WORK_TO_RELEASE;
	return true;
}

bool kw_call_entered(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	enum kwitness_loss cause;
	unsigned long irq_flags;
	bool is_traced;

	if (!count_hit(probe, hit->context))
		return false;
	call->abandoned = false;
	if (hit->may_sleep)
		return begin_user_call(probe, call, hit);
	if (kw_may_lose_power(&cause)) {
		kw_call_lost(probe, cause);
		return false;
	}
	if (!get_guard(probe, &irq_flags))
		return false;
	is_traced = kw_call_begin(probe, call, hit, true);
	kw_recursion_guard_put(irq_flags);
	return is_traced;
}

static __always_inline enum kw_verdict judge_return(const struct kw_program *program,
						    struct kw_call *call,
						    const struct kw_step *step,
						    const struct kw_hit *hit)
{
	struct kwitness_record *record = kw_record_of(call);

	if (record->duration_ns < program->min_duration)
		return KW_FILTERED;
	/* After an exec the same address holds something else. */
	if (call->work & KW_WORK_RETRY)
		kw_fetch_retry(program, record, call->mm_id == kw_current_mm_id() &&
						call->exec_id == (u32)current->self_exec_id);
	kw_fetch_result(program, hit->regs, record);
	return call->work & KW_WORK_STEPS ? kw_fetch(step, hit, record) : KW_WANTED;
}

/* Returns whether the record is to be delivered. */
static __always_inline bool fetch_at_return(struct kw_probe *probe, struct kw_call *call,
					    const struct kw_step *step, const struct kw_hit *hit)
{
	if (kw_call_is_wanted(probe, judge_return(probe->program, call, step, hit)))
		return !(call->work & KW_WORK_LATE_USER_STACK) || send_user_stack(probe, call, hit);
	if (call->work & KW_WORK_USER_STACK)
		withdraw_user_stack(probe, kw_record_of(call), hit);
	return false;
}

void kw_call_finish(struct kw_probe *probe, struct kw_call *call, const struct kw_step *step,
		    const struct kw_hit *hit)
{
	struct kwitness_record *record = kw_record_of(call);
	u64 began = kw_work_begin(record->context);
	bool is_wanted = fetch_at_return(probe, call, step, hit);

	if (call->work & KW_WORK_TO_RELEASE)
		kw_call_release(probe, call, is_wanted);
	if (is_wanted)
		kw_call_deliver(probe, record, hit);
	kw_work_end(record->context, began);
}

static void finish_user_call(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	bool is_wanted;

	if (!kw_call_is_wanted(probe, call->verdict))
		return;
	end_now(kw_record_of(call));
	is_wanted = fetch_at_return(probe, call, probe->program->return_steps, hit);
	if (call->work & KW_WORK_TO_RELEASE)
		release_unguarded(probe, call, is_wanted);
	if (is_wanted)
		deliver_late(probe, kw_record_of(call), hit);
}

void kw_call_returned(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	unsigned long irq_flags;

	if (!READ_ONCE(probe->live))
		return;
	if (hit->may_sleep)
		return finish_user_call(probe, call, hit);
	/* The functions that announce a task's exit do return after it. */
	if (call->abandoned)
		this_cpu_dec(probe->counters->lost[KWITNESS_LOSS_ABANDONED]);
	if (!get_guard(probe, &irq_flags))
		return;
	end_now(kw_record_of(call));
	kw_call_finish(probe, call, probe->program->return_steps, hit);
	kw_recursion_guard_put(irq_flags);
}

void kw_call_abandoned(struct kw_probe *probe, struct kw_call *call)
{
	if (!READ_ONCE(probe->live))
		return;
	call->abandoned = true;
	kw_call_dropped(probe, call, KWITNESS_LOSS_ABANDONED);
}

void kw_call_dropped(struct kw_probe *probe, struct kw_call *call, enum kwitness_loss cause)
{
	kw_call_lost(probe, cause);
	if (call->work & KW_WORK_TO_RELEASE)
		release_unguarded(probe, call, false);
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
	if (call->work & KW_WORK_USER_STACK)
		kw_status_bytes(kw_record_of(call))[probe->program->user_stack_slot] |=
			KWITNESS_STATUS_F_SHARED;
}

void kw_call_inherit(struct kw_probe *probe, struct kw_call *call)
{
	this_cpu_inc(probe->counters->hits);
	kw_record_ids(probe->ns, kw_record_of(call));
	call->work &= ~KW_WORK_TO_RELEASE;
}

/* Returns whether the record is to be delivered. */
static __always_inline bool fetch_at_point(struct kw_probe *probe, struct kw_call *point,
					   const struct kw_hit *hit)
{
	struct kwitness_record *record = kw_record_of(point);

	kw_call_open(probe, point, hit->regs);
	if (!kw_call_is_wanted(probe, kw_call_fetch(probe, point, probe->program->steps, hit)))
		return false;
	record->type = KWITNESS_RECORD_HIT;
	record->context = hit->context;
	kw_record_ids(probe->ns, record);
	return !(point->work & KW_WORK_USER_STACK) || send_user_stack(probe, point, hit);
}

void kw_point_hit_sleeping(struct kw_probe *probe, const struct kw_hit *hit)
{
	struct kw_call *point;

	if (probe->return_work & KW_WORK_END)
		return kw_span_close_sleeping(probe, hit);
	if (!count_hit(probe, hit->context))
		return;
	point = kw_charge_alloc(&probe->charge, kw_call_size(probe), KW_GFP_IN_HANDLER);
	if (!point)
		kw_call_lost(probe, KWITNESS_LOSS_TOO_DEEP);
	else if (fetch_at_point(probe, point, hit))
		deliver_late(probe, kw_record_of(point), hit);
	kfree(point);
}

static __always_inline struct kw_call *own_point(void)
{
	return (void *)raw_cpu_ptr(scratches)->point;
}

static void write_point(struct kw_probe *probe, const struct kw_hit *hit)
{
	struct kw_call *point = own_point();
	enum kwitness_context billed = hit->is_sample ? KWITNESS_CONTEXT_HARDIRQ : hit->context;
	u64 began = kw_work_begin(billed);

	if (fetch_at_point(probe, point, hit)) {
		end_now(kw_record_of(point));
		kw_call_deliver(probe, kw_record_of(point), hit);
	}
	kw_work_end(billed, began);
}

static noinline void hit_point(struct kw_probe *probe, const struct kw_hit *hit)
{
	unsigned long irq_flags;

	if (!count_hit(probe, hit->context) || !get_guard(probe, &irq_flags))
		return;
	if (!kw_call_is_shed(probe))
		write_point(probe, hit);
	kw_recursion_guard_put(irq_flags);
}

void kw_point_hit(struct kw_probe *probe, const struct kw_hit *hit)
{
	if (probe->return_work & KW_WORK_END)
		kw_span_close(probe, own_point(), hit);
	else if (probe->return_work & KW_WORK_OTHER_TASK)
		kw_span_open_for_other(probe, own_point(), hit);
	else
		hit_point(probe, hit);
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
