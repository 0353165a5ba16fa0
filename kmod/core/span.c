// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "arch/stack_trace.h"
#include "core/call_stages.h"
#include "core/recursion_guard.h"
#include "core/span.h"
#include "sinks/aggregation.h"
#include "sinks/spans.h"

#define NO_SLOT ((u16)KW_NO_SLOT)
#define ID_BITS 22

bool kw_span_has_room(const struct kw_probe *probe)
{
	const struct kw_program *program = probe->program;
	u32 stack = program->kernel_stack_slot == KW_NO_SLOT ? 0 : KWITNESS_SPAN_STACK_SIZE;

	BUILD_BUG_ON(KW_MAX_STACK_WORDS * sizeof(u64) > KWITNESS_SPAN_STACK_SIZE);
	return program->max_record_size + stack <= probe->spans->room;
}

/* A later task may have the same address or the same id, but has not begun at the same time. */
static __always_inline bool find_key(const struct kw_probe *probe,
				     const struct kwitness_record *record, struct kw_span_key *key)
{
	const struct kw_program *program = probe->program;
	u32 slot = program->span_key_slot;

	BUILD_BUG_ON((u64)(PID_MAX_LIMIT - 1) >> ID_BITS);
	if (slot == KW_NO_SLOT) {
		*key = (struct kw_span_key) {
			(unsigned long)current, current->start_time, probe->span
		};
		return true;
	}
	*key = (struct kw_span_key) { record->slots[slot], 0, probe->span };
	if (program->has_key_in_process) {
		/* A thread runs on for a while after its leader may have been freed. */
		if (unlikely(!pid_alive(current)))
			return false;
		key->scope = READ_ONCE(current->group_leader)->start_time << ID_BITS | current->tgid;
	}
	return !kw_status_bytes(record)[slot];
}

/* Otherwise the reader would keep the user stack of each span that gives no record. */
static noinline void withdraw_stack(struct kw_probe *probe, const struct kwitness_record *record,
				    u16 slot)
{
	if (slot != NO_SLOT && !kw_status_bytes(record)[slot])
		kw_user_stack_withdraw(probe, record, record->slots[slot]);
}

/* Both have room for the first words. memcpy() would be slower for a short record. */
static __always_inline void copy_record(struct kwitness_record *to,
					const struct kwitness_record *from)
{
	const unsigned long least = KWITNESS_DATA_OFFSET(2) / sizeof(u64);
	unsigned long i;

#pragma GCC unroll 10
	for (i = 0; i < least; i++)
		((u64 *)to)[i] = READ_ONCE(((const u64 *)from)[i]);
	for (; unlikely(i * sizeof(u64) < from->size); i++)
		((u64 *)to)[i] = READ_ONCE(((const u64 *)from)[i]);
}

static noinline void add_stack(struct kwitness_record *record, u32 slot)
{
	const struct kw_stack_trace *trace = kw_call_scratch_trace();
	u64 size = trace->count * sizeof(u64);

	memcpy((void *)record + record->size, trace->words, size);
	record->slots[slot] = size << 32 | record->size;
	kw_status_bytes(record)[slot] = KWITNESS_STATUS_OK;
	record->size += size;
}

enum outcome { KEPT, REPLACED, NO_ROOM };

/* @record is padded, and has its probe, CPU and time. */
static __always_inline enum outcome keep(struct kw_probe *probe, struct kw_span_key key,
					 const struct kwitness_record *record,
					 const struct kw_hit *hit)
{
	const struct kw_program *program = probe->program;
	struct kw_spans *spans = probe->spans;
	struct kw_span *earlier, *span;
	struct kw_span_chain chain;

	if (program->kernel_stack_slot != KW_NO_SLOT)
		kw_stack_trace_take(kw_call_scratch_trace(), hit);
	if (unlikely(!kw_span_lock(&chain, kw_spans_list(spans, key))))
		return NO_ROOM;
	earlier = kw_span_unlink(spans, &chain, key, 0);
	if (unlikely(earlier))
		withdraw_stack(probe, kw_span_record(earlier), earlier->user_stack_slot);
	span = earlier ?: kw_spans_take(spans);
	if (likely(span)) {
		span->start = probe->start;
		span->kernel_stack_slot = program->kernel_stack_slot;
		span->user_stack_slot = program->user_stack_slot;
		copy_record(kw_span_record(span), record);
		if (program->kernel_stack_slot != KW_NO_SLOT)
			add_stack(kw_span_record(span), program->kernel_stack_slot);
		kw_span_link(spans, &chain, span, key);
	}
	kw_span_unlock(&chain);
	return earlier ? REPLACED : span ? KEPT : NO_ROOM;
}

static noinline void give_up(struct kw_probe *probe, const struct kwitness_record *record,
			     enum kwitness_loss cause)
{
	kw_call_lost(probe, cause);
	withdraw_stack(probe, record, probe->program->user_stack_slot);
}

void kw_span_open(struct kw_probe *probe, struct kwitness_record *record, const struct kw_hit *hit)
{
	struct kw_span_key key;
	enum outcome outcome;

	if (unlikely(!find_key(probe, record, &key)))
		return give_up(probe, record, KWITNESS_LOSS_UNREADABLE);
	record->time_ns += record->duration_ns;
	kw_fetch_end(record);
	outcome = keep(probe, key, record, hit);
	/* The earlier span's probe may be gone, so this hit is counted in its stead. */
	if (likely(outcome == KEPT))
		raw_cpu_inc(probe->counters->delivered);
	else if (outcome == REPLACED)
		kw_call_lost(probe, KWITNESS_LOSS_ABANDONED);
	else
		give_up(probe, record, KWITNESS_LOSS_TOO_MANY_SPANS);
}

/* No two calls in progress have their records at one address. */
static struct kw_span_key key_of_call(const struct kwitness_record *record)
{
	return (struct kw_span_key) { .value = (unsigned long)record };
}

bool kw_span_hold(struct kw_probe *probe, struct kwitness_record *record, const struct kw_hit *hit)
{
	unsigned long irq_flags = hit->may_sleep ? kw_recursion_guard_get() : 0;
	bool is_kept;

	record->probe = probe->id;
	record->cpu = raw_smp_processor_id();
	record->time_ns = kw_now();
	kw_fetch_end(record);
	is_kept = keep(probe, key_of_call(record), record, hit) != NO_ROOM;
	if (!is_kept)
		give_up(probe, record, KWITNESS_LOSS_TOO_MANY_SPANS);
	if (hit->may_sleep)
		kw_recursion_guard_put(irq_flags);
	return is_kept;
}

/* The span is then the caller's own. An end that cannot look has missed its hit. */
static __always_inline struct kw_span *take_out(struct kw_probe *probe, struct kw_span_key key)
{
	struct kw_spans *spans = probe->spans;
	u32 *list = kw_spans_list(spans, key);
	struct kw_span_chain chain;
	struct kw_span *span;

	/* Most ends without a start need not write to memory that other CPUs use. */
	if (!READ_ONCE(*list))
		return NULL;
	if (unlikely(!kw_span_lock(&chain, list))) {
		raw_cpu_inc(probe->counters->missed);
		return NULL;
	}
	span = kw_span_unlink(spans, &chain, key, probe->start);
	kw_span_unlock(&chain);
	return span;
}

void kw_span_let_go(struct kw_probe *probe, const struct kwitness_record *record)
{
	struct kw_span *span = take_out(probe, key_of_call(record));

	if (span)
		kw_spans_give(probe->spans, span);
}

/* Runs a point's entry steps. Returns whether it is a start or an end, by its own condition. */
static __always_inline bool begin_point(struct kw_probe *probe, struct kw_call *point,
				      const struct kw_hit *hit, enum kw_verdict *verdict)
{
	kw_call_open(probe, point, hit->regs);
	*verdict = kw_call_fetch(probe, point, probe->program->steps, hit);
	return *verdict != KW_FILTERED;
}

/* Under RCU. Returns whether that task is selected. */
static bool take_task(struct kw_probe *probe, struct kwitness_record *record, u64 id)
{
	struct task_struct *task =
		id < PID_MAX_LIMIT ? pid_task(find_pid_ns(id, &init_pid_ns), PIDTYPE_PID) : NULL;

	if (!task || !kw_tasks_has(probe->tasks, task))
		return false;
	record->context = KWITNESS_CONTEXT_TASK;
	record->pid = kw_task_id(task, probe->ns, PIDTYPE_TGID);
	record->tid = kw_task_id(task, probe->ns, PIDTYPE_PID);
	memcpy(record->comm, task->comm, sizeof(record->comm));
	return true;
}

static void open_for_other(struct kw_probe *probe, struct kw_call *point, const struct kw_hit *hit)
{
	struct kwitness_record *record = kw_record_of(point);
	u32 slot = probe->program->span_task_slot;
	enum kw_verdict verdict;
	bool is_selected;

	if (!begin_point(probe, point, hit, &verdict))
		return;
	if (verdict == KW_UNDECIDED || kw_status_bytes(record)[slot]) {
		raw_cpu_inc(probe->counters->missed);
		return;
	}
	rcu_read_lock();
	is_selected = take_task(probe, record, record->slots[slot]);
	rcu_read_unlock();
	if (!is_selected)
		return;
	raw_cpu_inc(probe->counters->hits);
	record->duration_ns = 0;
	record->time_ns = kw_now();
	kw_call_deliver(probe, record, hit);
}

/* Until its steps have run, it is not known whose hit this is. So what is lost counts as missed. */
void kw_span_open_for_other(struct kw_probe *probe, struct kw_call *point, const struct kw_hit *hit)
{
	unsigned long irq_flags;
	u64 began;

	if (!READ_ONCE(probe->live))
		return;
	if (kw_recursion_guard_is_held()) {
		this_cpu_inc(probe->counters->missed);
		return;
	}
	irq_flags = kw_recursion_guard_get();
	if (kw_is_overloaded()) {
		raw_cpu_inc(probe->counters->missed);
	} else {
		began = kw_work_begin(hit->context);
		open_for_other(probe, point, hit);
		kw_work_end(hit->context, began);
	}
	kw_recursion_guard_put(irq_flags);
}

static __always_inline struct kw_span *find_start(struct kw_probe *probe,
						  struct kwitness_record *record,
						  enum kw_verdict verdict)
{
	struct kw_span_key key;
	struct kw_span *span;

	if (unlikely(verdict == KW_UNDECIDED || !find_key(probe, record, &key))) {
		raw_cpu_inc(probe->counters->missed);
		return NULL;
	}
	span = take_out(probe, key);
	if (span) {
		raw_cpu_inc(probe->counters->hits);
		record->duration_ns = kw_duration_until(kw_span_record(span), kw_now());
	}
	return span;
}

static noinline enum kw_verdict fetch_from_start(const struct kw_program *program,
						 struct kwitness_record *record,
						 const struct kw_span *span, const struct kw_hit *hit)
{
	struct kw_hit with_start = *hit;

	with_start.start = kw_span_record(span);
	return kw_fetch(program->return_steps, &with_start, record);
}

/* Runs the return's steps. Returns whether the span is wanted; if not, it has been counted. */
static __always_inline bool judge(struct kw_probe *probe, struct kwitness_record *record,
				  const struct kw_span *span, const struct kw_hit *hit)
{
	const struct kw_program *program = probe->program;

	if (record->duration_ns < program->min_duration)
		return kw_call_is_wanted(probe, KW_FILTERED);
	kw_fetch_result(program, hit->regs, record);
	return !(probe->return_work & KW_WORK_STEPS) ||
	       kw_call_is_wanted(probe, fetch_from_start(program, record, span, hit));
}

static noinline void restore_stack(const struct kw_span *span)
{
	const struct kwitness_record *start = kw_span_record(span);
	struct kw_stack_trace *trace = kw_call_scratch_trace();
	u64 slot;

	trace->count = 0;
	if (span->kernel_stack_slot == NO_SLOT) {
		trace->words[trace->count++] = KWITNESS_FRAME_UNKNOWN;
		return;
	}
	slot = start->slots[span->kernel_stack_slot];
	trace->count = KWITNESS_SLOT_LENGTH(slot) / sizeof(u64);
	memcpy(trace->words, kw_data_of(start, slot), KWITNESS_SLOT_LENGTH(slot));
}

static __always_inline void deliver(struct kw_probe *probe, struct kwitness_record *record,
				    const struct kw_span *span, const struct kw_hit *hit)
{
	const struct kw_aggregation_spec *how = &probe->program->aggregate;
	const struct kwitness_record *start = kw_span_record(span);

	record->probe = probe->id;
	if (how->is_wanted && how->key_kind == KW_KEY_NONE &&
	    kw_aggregation_add_again(probe->aggregation, how, KW_KEY_NONE, record)) {
		raw_cpu_inc(probe->counters->delivered);
		return;
	}
	record->context = start->context;
	record->pid = start->pid;
	record->tid = start->tid;
	record->time_ns = start->time_ns;
	__builtin_memcpy(record->comm, start->comm, sizeof(record->comm));
	if (probe->return_work & KW_WORK_KERNEL_STACK)
		restore_stack(span);
	kw_call_deliver(probe, record, hit);
}

static __always_inline void finish(struct kw_probe *probe, struct kwitness_record *record,
				   struct kw_span *span, const struct kw_hit *hit, bool is_wanted)
{
	if (is_wanted)
		deliver(probe, record, span, hit);
	else if (span->user_stack_slot != NO_SLOT)
		withdraw_stack(probe, kw_span_record(span), span->user_stack_slot);
	kw_spans_give(probe->spans, span);
}

/*
 * An end works from before it is live, so that no start is ahead of it. Even on an overloaded CPU it
 * closes its span, since a later end would otherwise give that a wrong duration.
 */
void kw_span_close(struct kw_probe *probe, struct kw_call *point, const struct kw_hit *hit)
{
	struct kwitness_record *record = kw_record_of(point);
	enum kw_verdict verdict;
	unsigned long irq_flags;
	struct kw_span *span;
	u64 began;

	if (unlikely(READ_ONCE(probe->stopped)))
		return;
	if (unlikely(kw_recursion_guard_is_held())) {
		this_cpu_inc(probe->counters->missed);
		return;
	}
	irq_flags = kw_recursion_guard_get();
	began = kw_work_begin(hit->context);
	span = begin_point(probe, point, hit, &verdict) ? find_start(probe, record, verdict) : NULL;
	if (span)
		finish(probe, record, span, hit,
		       !kw_call_is_shed(probe) && judge(probe, record, span, hit));
	kw_work_end(hit->context, began);
	kw_recursion_guard_put(irq_flags);
}

static void close_in(struct kw_probe *probe, struct kw_call *point, const struct kw_hit *hit)
{
	struct kwitness_record *record = kw_record_of(point);
	enum kw_verdict verdict;
	unsigned long irq_flags;
	struct kw_span *span;
	bool is_wanted;

	if (!begin_point(probe, point, hit, &verdict))
		return;
	irq_flags = kw_recursion_guard_get();
	span = find_start(probe, record, verdict);
	kw_recursion_guard_put(irq_flags);
	if (!span)
		return;
	is_wanted = judge(probe, record, span, hit);
	irq_flags = kw_recursion_guard_get();
	/* A ring has its records in the order of their ends. */
	record->duration_ns = kw_duration_until(kw_span_record(span), kw_now());
	finish(probe, record, span, hit, is_wanted);
	kw_recursion_guard_put(irq_flags);
}

void kw_span_close_sleeping(struct kw_probe *probe, const struct kw_hit *hit)
{
	struct kw_call *point;

	if (READ_ONCE(probe->stopped))
		return;
	point = kw_charge_alloc(&probe->charge, kw_call_size(probe), KW_GFP_IN_HANDLER);
	if (point)
		close_in(probe, point, hit);
	else
		this_cpu_inc(probe->counters->missed);
	kfree(point);
}
