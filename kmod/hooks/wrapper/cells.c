// SPDX-License-Identifier: GPL-2.0
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/charge.h"
#include "hooks/wrapper/cells.h"

/* A pool grows with each probe, until it has this many cells or bytes. */
#define ENOUGH_CELLS	32768
#define ENOUGH_BYTES	SZ_32M
#define CELLS_PER_CPU	(1 + ARRAY_SIZE(((struct kw_cell_cache *)NULL)->more))

struct chunk {
	struct list_head node;
	struct kw_cell_pool *pool;
	void *start;
	size_t size, cell_size;
	struct rcu_head rcu;
};

struct kw_cell_pool {
	struct list_head node;
	u64 owner;
	struct kw_cell_cache __percpu *caches;
	size_t cell_size, nr_cells;
	unsigned int nr_users;
	struct kw_charge charge;

	struct llist_head shared ____cacheline_aligned_in_smp;
	/* Only for taking. An NMI that interrupts its holder finds the writer busy. */
	arch_spinlock_t lock;
};

/* Guards both lists, and the pools' sizes and users. */
static DEFINE_MUTEX(lock);
static LIST_HEAD(pools);
static LIST_HEAD(chunks);

struct kw_cell *kw_cell_take(const struct kw_cells *cells)
{
	struct kw_cell_cache *cache = raw_cpu_ptr(cells->caches);
	struct kw_cell_pool *pool = cells->pool;
	struct llist_node *node;

	if (cache->spare)
		return kw_cell_take_spare(cells);
	if (cache->count)
		return cache->more[--cache->count];
	/* On the way to a crash kernel, other CPUs are stopped wherever they are. */
	if (unlikely(oops_in_progress))
		return NULL;
	arch_spin_lock(&pool->lock);
	node = llist_del_first(&pool->shared);
	arch_spin_unlock(&pool->lock);
	return node ? llist_entry(node, struct kw_cell, node) : NULL;
}

void kw_cell_put_away(const struct kw_cells *cells, struct kw_cell *cell)
{
	struct kw_cell_cache *cache = raw_cpu_ptr(cells->caches);

	if (cache->count < ARRAY_SIZE(cache->more))
		cache->more[cache->count++] = cell;
	else
		llist_add(&cell->node, &cells->pool->shared);
}

struct kw_cell *kw_cell_at(unsigned long word)
{
	struct chunk *chunk;

	if (!IS_ALIGNED(word, SMP_CACHE_BYTES) || !is_vmalloc_addr((void *)word))
		return NULL;
	list_for_each_entry_rcu(chunk, &chunks, node) {
		unsigned long offset = word - (unsigned long)chunk->start;

		if (offset < chunk->size && !(offset % chunk->cell_size))
			return (struct kw_cell *)word;
	}
	return NULL;
}

u64 kw_cells_count(const struct kw_probe *probe)
{
	struct chunk *chunk;
	u64 count = 0;
	size_t offset;

	mutex_lock(&lock);
	list_for_each_entry(chunk, &chunks, node) {
		if (chunk->pool != kw_wrapping(probe)->cells.pool)
			continue;
		for (offset = 0; offset < chunk->size; offset += chunk->cell_size) {
			const struct kw_cell *cell = chunk->start + offset;

			count += READ_ONCE(cell->task) && READ_ONCE(cell->probe) == probe;
		}
	}
	mutex_unlock(&lock);
	return count;
}

static bool grow(struct kw_cell_pool *pool, size_t count)
{
	struct chunk *chunk = kmalloc(sizeof(*chunk), GFP_KERNEL_ACCOUNT | __GFP_NORETRY |
						      __GFP_NOWARN);
	size_t size = count * pool->cell_size, offset;
	struct kw_refusal ignored;
	void *start;

	start = chunk ? kw_charge_vzalloc(&pool->charge, size, &ignored) : NULL;
	if (!start) {
		kfree(chunk);
		return false;
	}
	*chunk = (struct chunk) {
		.pool = pool, .start = start, .size = size, .cell_size = pool->cell_size
	};
	list_add_rcu(&chunk->node, &chunks);
	for (offset = 0; offset < size; offset += pool->cell_size)
		llist_add(&((struct kw_cell *)(start + offset))->node, &pool->shared);
	pool->nr_cells += count;
	return true;
}

/* NULL if there is not the memory. */
static struct kw_cell_pool *pool_of(u64 owner, size_t cell_size)
{
	struct kw_cell_pool *pool;

	list_for_each_entry(pool, &pools, node)
		if (pool->owner == owner && pool->cell_size == cell_size)
			return pool;
	pool = kzalloc(sizeof(*pool), GFP_KERNEL_ACCOUNT);
	if (!pool)
		return NULL;
	pool->caches = alloc_percpu_gfp(struct kw_cell_cache, GFP_KERNEL_ACCOUNT);
	if (!pool->caches) {
		kfree(pool);
		return NULL;
	}
	pool->owner = owner;
	pool->cell_size = cell_size;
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

static void leave(struct kw_cell_pool *pool)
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

static bool make_room(struct kw_cell_pool *pool, u32 nr_calls)
{
	/* The free cells that other CPUs keep are of no use. */
	size_t kept = CELLS_PER_CPU * num_possible_cpus();

	if (!pool->nr_cells)
		return grow(pool, kept + nr_calls);
	if (pool->nr_cells < kept + nr_calls)
		return grow(pool, nr_calls);
	if (pool->nr_cells < min_t(size_t, ENOUGH_CELLS, ENOUGH_BYTES / pool->cell_size))
		grow(pool, nr_calls);
	return true;
}

bool kw_cells_get(struct kw_cells *cells, u64 owner, size_t call_size, u32 nr_calls)
{
	size_t header = offsetof(struct kw_cell, call);
	size_t cell_size = ALIGN(header + roundup_pow_of_two(call_size), SMP_CACHE_BYTES);
	struct kw_cell_pool *pool;

	mutex_lock(&lock);
	pool = pool_of(owner, cell_size);
	if (pool) {
		pool->nr_users++;
		if (make_room(pool, nr_calls))
			*cells = (struct kw_cells) { pool->caches, pool };
		else
			leave(pool);
	}
	mutex_unlock(&lock);
	return cells->pool;
}

void kw_cells_put(struct kw_cells *cells)
{
	mutex_lock(&lock);
	if (cells->pool)
		leave(cells->pool);
	*cells = (struct kw_cells) {};
	mutex_unlock(&lock);
}
