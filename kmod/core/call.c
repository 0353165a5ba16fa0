// SPDX-License-Identifier: GPL-2.0
/* From a hook's events to finished records. Every hit ends in exactly one counter. */
#include <linux/ktime.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "core/call.h"
#include "core/limits.h"
#include "core/tasks.h"
#include "core/trail.h"
#include "core/user_stack.h"
#include "sinks/ring.h"

/*
 * A CPU finishes one record at a time, with interrupts off. That gives each
 * ring a single writer, and its records the order of their end times.
 */
struct writer {
	bool busy;
	u64 point_record[KW_MAX_RECORD_SIZE / sizeof(u64)];
	u64 nr_tokens;
	struct kw_trail trail;
};

static struct writer __percpu *writers;

/* NULL, with the loss counted, if this hit interrupted the CPU's writer. */
static struct writer *writer_get(struct kw_probe *probe, unsigned long *irq_flags)
{
	struct writer *writer = this_cpu_ptr(writers);

	if (READ_ONCE(writer->busy)) {
		this_cpu_inc(probe->counters->lost[KWITNESS_LOSS_RECURSION]);
		return NULL;
	}
	local_irq_save(*irq_flags);
	WRITE_ONCE(writer->busy, true);
	barrier();
	return writer;
}

static void writer_put(struct writer *writer, unsigned long irq_flags)
{
	barrier();
	WRITE_ONCE(writer->busy, false);
	local_irq_restore(irq_flags);
}

static struct kwitness_record *record_of(struct kw_call *call)
{
	BUILD_BUG_ON(sizeof(*call) % sizeof(u64));
	return (struct kwitness_record *)(call + 1);
}

static bool count_hit(struct kw_probe *probe, const struct kw_hit *hit)
{
	if (!READ_ONCE(probe->live) ||
	    !kw_tasks_has_current(probe->tasks, hit->context != KWITNESS_CONTEXT_TASK))
		return false;
	this_cpu_inc(probe->counters->hits);
	return true;
}

static void identify_task(struct kw_probe *probe, struct kwitness_record *record)
{
	record->pid = kw_current_id(probe->tasks->ns, PIDTYPE_TGID);
	record->tid = kw_current_id(probe->tasks->ns, PIDTYPE_PID);
}

static void begin_record(struct kw_probe *probe, struct kwitness_record *record, u8 type,
			 const struct kw_hit *hit)
{
	record->type = type;
	record->context = hit->context;
	record->probe = probe->id;
	identify_task(probe, record);
	kw_current_comm(record->comm);
}

static void set_slot(struct kwitness_record *record, u32 slot, u64 value)
{
	record->slots[slot] = value;
	kw_status_bytes(record)[slot] = KWITNESS_STATUS_OK;
}

/* The callers are the same at the return, so the stack needs no room in the call's storage. */
static size_t add_kernel_stack(struct kw_probe *probe, struct writer *writer,
			       struct kwitness_record *record, const struct kw_hit *hit)
{
	size_t size;

	if (probe->program->kernel_stack_slot == KW_NO_SLOT)
		return 0;
	kw_trail_take(&writer->trail, hit);
	size = writer->trail.count * sizeof(u64);
	set_slot(record, probe->program->kernel_stack_slot, size << 32 | record->size);
	return size;
}

static void tell_listener(struct kw_probe *probe, struct kwitness_record *record,
			  const struct kw_hit *hit)
{
	if (!hit->at_return)
		memset(kw_storage_of(probe, record), 0, probe->listener->storage_size);
	probe->listener->tell(probe, record, hit);
}

static bool tell_of_entry(struct kw_probe *probe, struct kwitness_record *record,
			  const struct kw_hit *hit)
{
	unsigned long irq_flags;
	struct writer *writer = writer_get(probe, &irq_flags);

	if (!writer)
		return false;
	tell_listener(probe, record, hit);
	writer_put(writer, irq_flags);
	return true;
}

static void deliver(struct kw_probe *probe, struct writer *writer, struct kwitness_record *record,
		    const struct kw_hit *hit)
{
	size_t own, stack, room;
	void *to;

	if (probe->listener) {
		tell_listener(probe, record, hit);
		this_cpu_inc(probe->counters->delivered);
		return;
	}
	record->cpu = smp_processor_id();
	while (!IS_ALIGNED(record->size, sizeof(u64)))
		((u8 *)record)[record->size++] = 0;
	own = record->size;
	stack = add_kernel_stack(probe, writer, record, hit);
	record->size += stack;

	to = kw_rings_claim(probe->rings, &room);
	if (record->size > room) {
		kw_call_lost(probe, kw_rings_drop(probe->rings));
		return;
	}
	memcpy(to, record, own);
	if (stack)
		memcpy(to + own, writer->trail.words, stack);
	kw_rings_commit(probe->rings, record->size);
	this_cpu_inc(probe->counters->delivered);
}

/*
 * It is sent ahead, because it is large and an exec replaces it. Sets *@token to 0 if
 * there is none. False, with the loss counted, if it could not be sent.
 */
static bool send_user_stack(struct kw_probe *probe, const struct kw_hit *hit, u64 *token)
{
	enum kwitness_loss cause;
	unsigned long irq_flags;
	struct writer *writer;
	bool is_sent = false;

	*token = 0;
	if (probe->program->user_stack_slot == KW_NO_SLOT || !kw_user_stack_exists(hit))
		return true;
	preempt_disable_notrace();
	writer = writer_get(probe, &irq_flags);
	if (writer) {
		*token = ++writer->nr_tokens * nr_cpu_ids + smp_processor_id();
		is_sent = kw_user_stack_write(probe, hit, *token, &cause);
		if (!is_sent)
			kw_call_lost(probe, cause);
		writer_put(writer, irq_flags);
	}
	preempt_enable_notrace();
	return is_sent;
}

/* Returns whether a string waits for the return. */
static bool fetch_at_entry(struct kw_probe *probe, struct kwitness_record *record,
			   const struct kw_hit *hit, u64 token)
{
	bool retry = kw_fetch_entry(probe->program, hit, probe->tasks->ns, record);

	if (token)
		set_slot(record, probe->program->user_stack_slot, token);
	return retry;
}

static void end_now(struct kwitness_record *record)
{
	u64 now = ktime_get_mono_fast_ns();

	if (record->type == KWITNESS_RECORD_HIT)
		record->time_ns = now;
	/* This clock can step back by a few nanoseconds while it is being adjusted. */
	record->duration_ns = max_t(s64, now - record->time_ns, 0);
}

/* For a record whose values were fetched with interrupts on: it ends only now. */
static void deliver_late(struct kw_probe *probe, struct kwitness_record *record,
			 const struct kw_hit *hit)
{
	unsigned long irq_flags;
	struct writer *writer;

	preempt_disable();
	writer = writer_get(probe, &irq_flags);
	if (writer) {
		end_now(record);
		deliver(probe, writer, record, hit);
		writer_put(writer, irq_flags);
	}
	preempt_enable();
}

bool kw_call_entered(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	struct kwitness_record *record = record_of(call);
	u64 token;

	if (!count_hit(probe, hit) || !send_user_stack(probe, hit, &token))
		return false;
	begin_record(probe, record, KWITNESS_RECORD_CALL, hit);
	call->abandoned = false;
	call->retry = fetch_at_entry(probe, record, hit, token);
	if (call->retry) {
		call->mm = current->mm;
		call->exec_id = current->self_exec_id;
	}
	if (probe->listener && !tell_of_entry(probe, record, hit))
		return false;
	/* Last here and first at return, to keep the fetching out of the duration. */
	record->time_ns = ktime_get_mono_fast_ns();
	return true;
}

static void fetch_at_return(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	/* After an exec the same address holds something else. */
	if (call->retry)
		kw_fetch_retry(probe->program, record_of(call),
			       call->mm == current->mm && call->exec_id == current->self_exec_id);
	kw_fetch_return(probe->program, hit, probe->tasks->ns, record_of(call));
}

void kw_call_returned(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	struct kwitness_record *record = record_of(call);
	unsigned long irq_flags;
	struct writer *writer;

	if (!READ_ONCE(probe->live))
		return;
	if (hit->may_sleep) {
		fetch_at_return(probe, call, hit);
		deliver_late(probe, record, hit);
		return;
	}
	/* The functions that announce a task's exit do return after it. */
	if (call->abandoned)
		this_cpu_dec(probe->counters->lost[KWITNESS_LOSS_ABANDONED]);
	writer = writer_get(probe, &irq_flags);
	if (!writer)
		return;
	end_now(record);
	fetch_at_return(probe, call, hit);
	deliver(probe, writer, record, hit);
	writer_put(writer, irq_flags);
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
	this_cpu_inc(probe->counters->hits);
	kw_call_lost(probe, cause);
}

void kw_call_share(struct kw_probe *probe, struct kw_call *call)
{
	if (probe->program->user_stack_slot != KW_NO_SLOT)
		kw_status_bytes(record_of(call))[probe->program->user_stack_slot] |=
			KWITNESS_STATUS_F_SHARED;
}

void kw_call_inherit(struct kw_probe *probe, struct kw_call *call)
{
	this_cpu_inc(probe->counters->hits);
	identify_task(probe, record_of(call));
}

void kw_point_hit_sleeping(struct kw_probe *probe, const struct kw_hit *hit)
{
	struct kwitness_record *record;
	u64 token;

	if (!count_hit(probe, hit) || !send_user_stack(probe, hit, &token))
		return;
	record = kmalloc(probe->program->max_record_size, KW_GFP_IN_HANDLER);
	if (!record) {
		kw_call_lost(probe, KWITNESS_LOSS_TOO_DEEP);
		return;
	}
	begin_record(probe, record, KWITNESS_RECORD_HIT, hit);
	fetch_at_entry(probe, record, hit, token);
	deliver_late(probe, record, hit);
	kfree(record);
}

void kw_point_hit(struct kw_probe *probe, const struct kw_hit *hit)
{
	struct kwitness_record *record;
	unsigned long irq_flags;
	struct writer *writer;
	u64 token;

	if (!count_hit(probe, hit) || !send_user_stack(probe, hit, &token))
		return;
	writer = writer_get(probe, &irq_flags);
	if (!writer)
		return;

	record = (struct kwitness_record *)writer->point_record;
	begin_record(probe, record, KWITNESS_RECORD_HIT, hit);
	end_now(record);
	fetch_at_entry(probe, record, hit, token);
	deliver(probe, writer, record, hit);
	writer_put(writer, irq_flags);
}

int kw_call_init(void)
{
	writers = alloc_percpu(struct writer);
	return writers ? 0 : -ENOMEM;
}

void kw_call_exit(void)
{
	free_percpu(writers);
}
