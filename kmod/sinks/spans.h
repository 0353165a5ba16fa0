/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records of open spans, by key: one table for all CPUs, whose memory is set aside at once.
 *
 * Each chain has a lock bit. It is taken under the recursion guard, so no CPU waits for itself.
 * A holder can still be stopped, by an NMI or a debugger, so nobody waits for ever either.
 */
#ifndef KW_SINKS_SPANS_H
#define KW_SINKS_SPANS_H

#include <linux/atomic.h>
#include <linux/percpu.h>

#include "sinks/keys.h"

struct kw_span_key {
	u64 value, scope;
	u32 span;
};

/* Its record follows it. Spans are found by their distance from the table's start; 0 is none. */
struct kw_span {
	u64 value, scope;
	u32 span, start;
	u32 next;
	/* Of its record, or U16_MAX. The start's program may be gone before the span is. */
	u16 kernel_stack_slot, user_stack_slot;
};

/* In the head of a list of spans. */
#define KW_SPAN_LOCK 1U

/* A few unused spans, so that a CPU seldom needs the common list. */
struct kw_span_cache {
	u32 first, count;
};

#define KW_CACHED_SPANS 16

struct kw_spans {
	u32 *chains;		/* the table's start */
	u32 chain_mask, room;
	struct kw_key_secret secret;
	struct kw_span_cache __percpu *caches;

	u32 unused ____cacheline_aligned_in_smp;
	u32 fresh, end;			/* under its lock: those that were never used */
};

/* @room is for each record. NULL if there is not the memory. */
struct kw_spans *kw_spans_new(u32 count, u32 room);
u64 kw_spans_footprint(u32 count, u32 room);
/* No handler may still use it; nor for the next, which serves KWITNESS_IOC_UNFINISHED. */
void kw_spans_free(struct kw_spans *spans);
int kw_spans_read(const struct kw_spans *spans, u64 stopped_ns, struct kwitness_unfinished *read,
		  struct kw_refusal *why);

/* All the rest need the recursion guard. */

/* A chain while it is locked. */
struct kw_span_chain {
	u32 *head;
	u32 first;
};

/* Returns what the list held, with KW_SPAN_LOCK if it could not be locked. */
u32 kw_span_list_wait(u32 *list);
struct kw_span *kw_spans_take_common(struct kw_spans *spans);
void kw_spans_give_common(struct kw_spans *spans, struct kw_span *span);

static __always_inline struct kwitness_record *kw_span_record(const struct kw_span *span)
{
	return (struct kwitness_record *)(span + 1);
}

static __always_inline struct kw_span *kw_span_at(const struct kw_spans *spans, u32 offset)
{
	return (void *)spans->chains + offset;
}

static __always_inline u32 kw_span_offset(const struct kw_spans *spans, const struct kw_span *span)
{
	return (void *)span - (void *)spans->chains;
}

static __always_inline u32 *kw_spans_list(const struct kw_spans *spans,
						   struct kw_span_key key)
{
	u64 hash = kw_hash_word(spans->secret.start + key.span, key.value, &spans->secret);

	return &spans->chains[kw_hash_word(hash, key.scope, &spans->secret) & spans->chain_mask];
}

static __always_inline bool kw_span_lock(struct kw_span_chain *chain, u32 *list)
{
	chain->head = list;
	chain->first = READ_ONCE(*list) & ~KW_SPAN_LOCK;
	if (unlikely(cmpxchg_acquire(list, chain->first, chain->first | KW_SPAN_LOCK) != chain->first))
		chain->first = kw_span_list_wait(list);
	return !(chain->first & KW_SPAN_LOCK);
}

static __always_inline void kw_span_unlock(const struct kw_span_chain *chain)
{
	/* Pairs with the acquire of the next holder. */
	smp_store_release(chain->head, chain->first);
}

/* Takes the span of @key out of its chain, if there is one and its start is @start, or that is 0. */
static __always_inline struct kw_span *kw_span_unlink(const struct kw_spans *spans,
						      struct kw_span_chain *chain,
						      struct kw_span_key key, u32 start)
{
	struct kw_span *span, *before = NULL;
	u32 offset;

	for (offset = chain->first; offset; before = span, offset = span->next) {
		span = kw_span_at(spans, offset);
		if (span->value != key.value || span->scope != key.scope || span->span != key.span)
			continue;
		if (start && span->start != start)
			break;
		if (before)
			before->next = span->next;
		else
			chain->first = span->next;
		return span;
	}
	return NULL;
}

static __always_inline void kw_span_link(const struct kw_spans *spans, struct kw_span_chain *chain,
					 struct kw_span *span, struct kw_span_key key)
{
	span->value = key.value;
	span->scope = key.scope;
	span->span = key.span;
	span->next = chain->first;
	chain->first = kw_span_offset(spans, span);
}

/* Returns an unused span, or NULL. A chain may be locked meanwhile. */
static __always_inline struct kw_span *kw_spans_take(struct kw_spans *spans)
{
	struct kw_span_cache *cache = raw_cpu_ptr(spans->caches);
	struct kw_span *span = kw_span_at(spans, cache->first);

	if (unlikely(!cache->count))
		return kw_spans_take_common(spans);
	cache->first = span->next;
	cache->count--;
	return span;
}

static __always_inline void kw_spans_give(struct kw_spans *spans, struct kw_span *span)
{
	struct kw_span_cache *cache = raw_cpu_ptr(spans->caches);

	if (unlikely(cache->count == KW_CACHED_SPANS))
		return kw_spans_give_common(spans, span);
	span->next = cache->first;
	cache->first = kw_span_offset(spans, span);
	cache->count++;
}

#endif
