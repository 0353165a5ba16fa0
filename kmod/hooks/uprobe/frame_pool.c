// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "hooks/uprobe/frame_pool.h"

static int allocate_spares(void *data, struct kw_refusal *why)
{
	struct kw_frame_pool *pool = data;

	pool->spares = alloc_percpu_gfp(struct kw_spares, GFP_KERNEL_ACCOUNT);
	return pool->spares ? 0 : kw_no_memory(why);
}

int kw_frame_pool_init(struct kw_frame_pool *pool, struct kw_probe *probe,
		       atomic_long_t *session_bytes, struct kw_refusal *why)
{
	BUILD_BUG_ON(offsetofend(struct kw_frame, call) != sizeof(struct kw_frame));
	pool->probe = probe;
	pool->frame_size = offsetof(struct kw_frame, call) + kw_call_size(probe);
	pool->session_bytes = session_bytes;
	INIT_LIST_HEAD(&pool->left);
	return kw_charge_for(&probe->charge, sizeof(struct kw_spares) * num_possible_cpus(),
			     allocate_spares, pool, why);
}

/* Any CPU's spare, or NULL. */
static struct kw_frame *take_spare(struct kw_frame_pool *pool)
{
	struct kw_frame **spares, *frame;
	unsigned int cpu, i;

	for_each_possible_cpu(cpu) {
		spares = per_cpu_ptr(pool->spares, cpu)->frames;
		for (i = 0; i < KW_NR_SPARES; i++) {
			frame = READ_ONCE(spares[i]) ? xchg(&spares[i], NULL) : NULL;
			if (frame)
				return frame;
		}
	}
	return NULL;
}

void kw_frame_pool_destroy(struct kw_frame_pool *pool)
{
	while (atomic_dec_return(&pool->nr_frames) >= 0)
		kfree(take_spare(pool));
	free_percpu(pool->spares);
}

static bool claim_new_room(struct kw_frame_pool *pool)
{
	if (!atomic_add_unless(&pool->nr_frames, 1, pool->probe->max_calls))
		return false;
	if (atomic_long_add_return(pool->frame_size, pool->session_bytes) <= KW_MAX_FRAME_BYTES)
		return true;
	kw_frame_pool_release(pool);
	return false;
}

bool kw_frame_pool_claim(struct kw_frame_pool *pool)
{
	struct kw_frame *spare;

	if (claim_new_room(pool))
		return true;
	spare = take_spare(pool);
	if (!spare)
		return false;
	/* A tracepoint may not call kfree() on a real-time kernel. */
	kfree_rcu(spare, rcu);
	return true;
}

void kw_frame_pool_release(struct kw_frame_pool *pool)
{
	atomic_long_sub(pool->frame_size, pool->session_bytes);
	atomic_dec(&pool->nr_frames);
}
