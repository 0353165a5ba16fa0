// SPDX-License-Identifier: GPL-2.0
/* Only the outermost of nested calls changes the task's byte. */
#include "core/call_stages.h"
#include "core/within.h"
#include "sinks/ring.h"

void kw_within_enter(struct kw_probe *probe, struct kw_call *call)
{
	u32 index = kw_within_index(kw_record_of(call)->context);

	call->within_index = READ_ONCE(probe->within[index]) == KW_OUTSIDE ? index : 0;
	if (call->within_index)
		WRITE_ONCE(probe->within[index], KW_INSIDE);
}

static void tell_dropped(struct kw_probe *probe, const struct kwitness_record *call)
{
	size_t room;
	struct kwitness_record *record = kw_rings_claim(probe->rings, &room);

	/* The reader's room for inner records is bounded anyway. */
	if (room < sizeof(*record))
		return;
	*record = (struct kwitness_record) {
		.size = sizeof(*record),
		.type = KWITNESS_RECORD_DROPPED,
		.context = call->context,
		.probe = probe->id,
		.cpu = raw_smp_processor_id(),
		.pid = call->pid,
		.tid = call->tid,
		.time_ns = call->time_ns,
		.duration_ns = kw_duration_until(call, kw_now()),
	};
	kw_rings_commit(probe->rings, sizeof(*record));
}

void kw_within_leave(struct kw_probe *probe, struct kw_call *call, bool is_delivered)
{
	u8 *state = &probe->within[call->within_index];

	if (!call->within_index)
		return;
	if (!is_delivered && READ_ONCE(*state) == KW_INSIDE_WITH_HITS)
		tell_dropped(probe, kw_record_of(call));
	WRITE_ONCE(*state, KW_OUTSIDE);
}
