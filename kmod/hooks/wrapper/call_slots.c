// SPDX-License-Identifier: GPL-2.0
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/charge.h"
#include "hooks/wrapper/call_slots.h"
#include "sinks/ring.h"

/* A pool grows with each probe, until it has this many slots or bytes. */
#define ENOUGH_SLOTS	32768
#define ENOUGH_BYTES	SZ_8M
#define SLOTS_PER_CPU	(1 + ARRAY_SIZE(((struct kw_call_slot_cache *)NULL)->more))

struct chunk {
	struct list_head node;
	struct kw_call_slot_pool *pool;
	void *start;
	size_t size, slot_size;
	struct rcu_head rcu;
};

struct kw_call_slot_pool {
	struct list_head node;
	u64 owner;
	struct kw_call_slot_cache __percpu *caches;
	size_t slot_size, nr_slots;
	unsigned int nr_users;
	struct kw_charge charge;

	struct llist_head shared ____cacheline_aligned_in_smp;
	/* Guards removals. An NMI that interrupts the holder stops at the recursion guard. */
	arch_spinlock_t lock;
};

/* Guards both lists, and the pools' sizes and users. */
static DEFINE_MUTEX(lock);
static LIST_HEAD(pools);
static LIST_HEAD(chunks);

struct kw_call_slot *kw_call_slot_take_other(const struct kw_call_slots *slots)
{
	struct kw_call_slot_cache *cache = raw_cpu_ptr(slots->caches);
	struct kw_call_slot_pool *pool = slots->pool;
	struct llist_node *node;

	if (cache->count)
		return cache->more[--cache->count];
	/* On the way to a crash kernel, other CPUs are stopped wherever they are. */
	if (unlikely(oops_in_progress))
		return NULL;
	arch_spin_lock(&pool->lock);
	node = llist_del_first(&pool->shared);
	arch_spin_unlock(&pool->lock);
	return node ? llist_entry(node, struct kw_call_slot, node) : NULL;
}

void kw_call_slot_put_away(const struct kw_call_slots *slots, struct kw_call_slot *slot)
{
	struct kw_call_slot_cache *cache = raw_cpu_ptr(slots->caches);

	if (cache->count < ARRAY_SIZE(cache->more))
		cache->more[cache->count++] = slot;
	else
		llist_add(&slot->node, &slots->pool->shared);
}

struct kw_call_slot *kw_call_slot_at(unsigned long word)
{
	struct chunk *chunk;

	if (!IS_ALIGNED(word, SMP_CACHE_BYTES) || !is_vmalloc_addr((void *)word))
		return NULL;
	list_for_each_entry_rcu(chunk, &chunks, node) {
		unsigned long offset = word - (unsigned long)chunk->start;

		if (offset < chunk->size && !(offset % chunk->slot_size))
			return (struct kw_call_slot *)word;
	}
	return NULL;
}

u64 kw_call_slots_count(const struct kw_probe *probe)
{
	struct chunk *chunk;
	u64 count = 0;
	size_t offset;

	mutex_lock(&lock);
	list_for_each_entry(chunk, &chunks, node) {
		if (chunk->pool != kw_wrapping(probe)->call_slots.pool)
			continue;
		for (offset = 0; offset < chunk->size; offset += chunk->slot_size) {
			const struct kw_call_slot *slot = chunk->start + offset;

			count += READ_ONCE(slot->task) && READ_ONCE(slot->probe) == probe;
		}
	}
	mutex_unlock(&lock);
	return count;
}

static bool grow(struct kw_call_slot_pool *pool, size_t count)
{
	struct chunk *chunk = kmalloc(sizeof(*chunk), GFP_KERNEL_ACCOUNT | __GFP_NORETRY |
						      __GFP_NOWARN);
	size_t size = count * pool->slot_size, offset;
	struct kw_refusal ignored;
	void *start;

	start = chunk ? kw_charge_vzalloc(&pool->charge, size, &ignored) : NULL;
	if (!start) {
		kfree(chunk);
		return false;
	}
	*chunk = (struct chunk) {
		.pool = pool, .start = start, .size = size, .slot_size = pool->slot_size
	};
	list_add_rcu(&chunk->node, &chunks);
	for (offset = 0; offset < size; offset += pool->slot_size)
		llist_add(&((struct kw_call_slot *)(start + offset))->node, &pool->shared);
	pool->nr_slots += count;
	return true;
}

/* NULL if there is not the memory. */
static struct kw_call_slot_pool *pool_of(u64 owner, size_t slot_size)
{
	struct kw_call_slot_pool *pool;

	list_for_each_entry(pool, &pools, node)
		if (pool->owner == owner && pool->slot_size == slot_size)
			return pool;
	pool = kzalloc(sizeof(*pool), GFP_KERNEL_ACCOUNT);
	if (!pool)
		return NULL;
	pool->caches = alloc_percpu_gfp(struct kw_call_slot_cache, GFP_KERNEL_ACCOUNT);
	if (!pool->caches) {
		kfree(pool);
		return NULL;
	}
	pool->owner = owner;
	pool->slot_size = slot_size;
	pool->lock = (arch_spinlock_t)__ARCH_SPIN_LOCK_UNLOCKED;
	list_add(&pool->node, &pools);
	return pool;
}

static void free_chunk(struct rcu_head *rcu)
{
	struct chunk *chunk = container_of(rcu, struct chunk, rcu);

	vfree(chunk->start);
	kfree(chunk);
}

static void leave(struct kw_call_slot_pool *pool)
{
	struct chunk *chunk, *next;

	if (--pool->nr_users)
		return;
	list_for_each_entry_safe(chunk, next, &chunks, node) {
		if (chunk->pool != pool)
			continue;
		list_del_rcu(&chunk->node);
		call_rcu(&chunk->rcu, free_chunk);
	}
	list_del(&pool->node);
	kw_charge_end(&pool->charge);
	free_percpu(pool->caches);
	kfree(pool);
}

static bool make_room(struct kw_call_slot_pool *pool, u32 nr_calls)
{
	/* The free slots that other CPUs keep are of no use. */
	size_t kept = SLOTS_PER_CPU * num_possible_cpus();

	if (!pool->nr_slots)
		return grow(pool, kept + nr_calls);
	if (pool->nr_slots < kept + nr_calls)
		return grow(pool, nr_calls);
	if (pool->nr_slots < min_t(size_t, ENOUGH_SLOTS, ENOUGH_BYTES / pool->slot_size))
		grow(pool, nr_calls);
	return true;
}

bool kw_call_slots_get(struct kw_call_slots *slots, u64 owner, size_t call_size, u32 nr_calls)
{
	size_t least = offsetof(struct kw_call_slot, call) + call_size + KW_RING_OVERRUN;
	/* Few sizes make for few pools. The largest calls are only a little over a page. */
	size_t slot_size = least < SZ_4K ? ALIGN(roundup_pow_of_two(least), SMP_CACHE_BYTES) :
					   SZ_4K + SZ_256;
	struct kw_call_slot_pool *pool;

	mutex_lock(&lock);
	pool = pool_of(owner, slot_size);
	if (pool) {
		pool->nr_users++;
		if (make_room(pool, nr_calls))
			*slots = (struct kw_call_slots) { pool->caches, pool };
		else
			leave(pool);
	}
	mutex_unlock(&lock);
	return slots->pool;
}

void kw_call_slots_put(struct kw_call_slots *slots)
{
	mutex_lock(&lock);
	if (slots->pool)
		leave(slots->pool);
	*slots = (struct kw_call_slots) {};
	mutex_unlock(&lock);
}
