// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "sinks/spans.h"

/* Some tenths of a second, so that the host may have preempted the holder's virtual CPU. */
#define MAX_SPINS (1 << 24)

u32 kw_span_list_wait(u32 *list)
{
	unsigned int spins;

	for (spins = 0; spins < MAX_SPINS; spins++) {
		u32 first = READ_ONCE(*list);

		if (!(first & KW_SPAN_LOCK) &&
		    cmpxchg_acquire(list, first, first | KW_SPAN_LOCK) == first)
			return first;
		cpu_relax();
	}
	return KW_SPAN_LOCK;
}

struct kw_span *kw_spans_take_common(struct kw_spans *spans)
{
	struct kw_span_chain unused;
	struct kw_span *span = NULL;

	if (!kw_span_lock(&unused, &spans->unused))
		return NULL;
	if (unused.first) {
		span = kw_span_at(spans, unused.first);
		unused.first = span->next;
	} else if (spans->fresh < spans->end) {
		span = kw_span_at(spans, spans->fresh);
		spans->fresh += sizeof(*span) + spans->room;
	}
	kw_span_unlock(&unused);
	return span;
}

void kw_spans_give_common(struct kw_spans *spans, struct kw_span *span)
{
	struct kw_span_chain unused;

	if (!kw_span_lock(&unused, &spans->unused))
		return;
	span->next = unused.first;
	unused.first = kw_span_offset(spans, span);
	kw_span_unlock(&unused);
}

static bool copy_span(const struct kw_span *span, u64 stopped_ns, void __user *to)
{
	const struct kwitness_record *record = kw_span_record(span);
	struct kwitness_record head = *record;

	head.type = KWITNESS_RECORD_UNFINISHED;
	head.duration_ns = max_t(s64, stopped_ns - head.time_ns, 0);
	return !copy_to_user(to, &head, sizeof(head)) &&
	       !copy_to_user(to + sizeof(head), record->slots, head.size - sizeof(head));
}

#define refuse_field(why, err, reason, field) \
	kw_refuse_at(why, err, KWITNESS_REASON_##reason, offsetof(struct kwitness_unfinished, field))

/* A position has the chain in its high half, and how many of that were read in the low one. */
int kw_spans_read(const struct kw_spans *spans, u64 stopped_ns, struct kwitness_unfinished *read,
		  struct kw_refusal *why)
{
	u64 room = read->size, chain = read->position >> 32;
	u32 nr_read = read->position;

	if (room < spans->room)
		return refuse_field(why, -EINVAL, FIELD, size);
	for (read->size = 0; chain <= spans->chain_mask; chain++, nr_read = 0) {
		u32 offset = spans->chains[chain] & ~KW_SPAN_LOCK, index;

		for (index = 0; offset; index++, offset = kw_span_at(spans, offset)->next) {
			const struct kw_span *span = kw_span_at(spans, offset);

			if (index < nr_read)
				continue;
			read->position = chain << 32 | index;
			if (kw_span_record(span)->size > room - read->size)
				return 0;
			if (!copy_span(span, stopped_ns, u64_to_user_ptr(read->buffer + read->size)))
				return refuse_field(why, -EFAULT, POINTER, buffer);
			read->size += kw_span_record(span)->size;
		}
		cond_resched();
	}
	read->position = chain << 32;
	return 0;
}

static u64 chains_size(u32 count)
{
	return roundup_pow_of_two(max(count, 2U)) * sizeof(u32);
}

/* What lies in the CPUs' caches must not make the table seem full. */
u64 kw_spans_footprint(u32 count, u32 room)
{
	u64 all = (u64)count + KW_CACHED_SPANS * (num_possible_cpus() - 1);

	BUILD_BUG_ON(sizeof(struct kw_span) + 2 * sizeof(u32) > KWITNESS_SPAN_OVERHEAD);
	return count ? chains_size(count) + all * (sizeof(struct kw_span) + room) : 0;
}

struct kw_spans *kw_spans_new(u32 count, u32 room)
{
	u64 size = kw_spans_footprint(count, room);
	struct kw_spans *spans;

	if (size > INT_MAX || !kw_memory_to_spare(size))
		return NULL;
	spans = kzalloc(sizeof(*spans), GFP_KERNEL_ACCOUNT);
	if (!spans)
		return NULL;
	spans->room = room;
	spans->secret = (struct kw_key_secret) { get_random_u64(), get_random_u64() | 1 };
	spans->fresh = chains_size(count);
	spans->end = size;
	spans->chain_mask = spans->fresh / sizeof(u32) - 1;
	spans->caches = alloc_percpu_gfp(struct kw_span_cache, GFP_KERNEL_ACCOUNT);
	spans->chains = kvmalloc(size, KW_GFP_TABLE);
	if (!spans->caches || !spans->chains) {
		kw_spans_free(spans);
		return NULL;
	}
	memset(spans->chains, 0, spans->fresh);
	return spans;
}

void kw_spans_free(struct kw_spans *spans)
{
	if (!spans)
		return;
	kvfree(spans->chains);
	free_percpu(spans->caches);
	kfree(spans);
}
