// SPDX-License-Identifier: GPL-2.0
/* From a hook's events to finished records. Every hit ends in exactly one counter. */
#include <linux/ktime.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "core/call.h"
#include "core/limits.h"
#include "core/tasks.h"
#include "sinks/ring.h"

/*
 * A CPU finishes one record at a time, with interrupts off. That gives each
 * ring a single writer, and its records the order of their end times.
 */
struct writer {
	bool busy;
	u64 point_record[KW_MAX_RECORD_SIZE / sizeof(u64)];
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

static void deliver(struct kw_probe *probe, struct kwitness_record *record)
{
	enum kwitness_loss cause;

	record->cpu = smp_processor_id();
	while (!IS_ALIGNED(record->size, sizeof(u64)))
		((u8 *)record)[record->size++] = 0;

	if (kw_rings_write(probe->rings, record, &cause))
		this_cpu_inc(probe->counters->delivered);
	else
		this_cpu_inc(probe->counters->lost[cause]);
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
static void deliver_late(struct kw_probe *probe, struct kwitness_record *record)
{
	unsigned long irq_flags;
	struct writer *writer;

	preempt_disable();
	writer = writer_get(probe, &irq_flags);
	if (writer) {
		end_now(record);
		deliver(probe, record);
		writer_put(writer, irq_flags);
	}
	preempt_enable();
}

bool kw_call_entered(struct kw_probe *probe, struct kw_call *call, const struct kw_hit *hit)
{
	struct kwitness_record *record = record_of(call);

	if (!count_hit(probe, hit))
		return false;
	begin_record(probe, record, KWITNESS_RECORD_CALL, hit);
	call->abandoned = false;
	call->retry = kw_fetch_entry(probe->program, hit, probe->tasks->ns, record);
	if (call->retry) {
		call->mm = current->mm;
		call->exec_id = current->self_exec_id;
	}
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
		deliver_late(probe, record);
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
	deliver(probe, record);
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

void kw_call_inherit(struct kw_probe *probe, struct kw_call *call)
{
	this_cpu_inc(probe->counters->hits);
	identify_task(probe, record_of(call));
}

void kw_point_hit_sleeping(struct kw_probe *probe, const struct kw_hit *hit)
{
	struct kwitness_record *record;

	if (!count_hit(probe, hit))
		return;
	record = kmalloc(probe->program->max_record_size, KW_GFP_IN_HANDLER);
	if (!record) {
		kw_call_lost(probe, KWITNESS_LOSS_TOO_DEEP);
		return;
	}
	begin_record(probe, record, KWITNESS_RECORD_HIT, hit);
	kw_fetch_entry(probe->program, hit, probe->tasks->ns, record);
	deliver_late(probe, record);
	kfree(record);
}

void kw_point_hit(struct kw_probe *probe, const struct kw_hit *hit)
{
	struct kwitness_record *record;
	unsigned long irq_flags;
	struct writer *writer;

	if (!count_hit(probe, hit))
		return;
	writer = writer_get(probe, &irq_flags);
	if (!writer)
		return;

	record = (struct kwitness_record *)writer->point_record;
	begin_record(probe, record, KWITNESS_RECORD_HIT, hit);
	end_now(record);
	kw_fetch_entry(probe->program, hit, probe->tasks->ns, record);
	deliver(probe, record);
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
