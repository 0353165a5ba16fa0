/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The storage of user calls, and its limits. A CPU keeps a few of a probe's frames for its next
 * calls. They go on counting as taken, so the usual call writes nothing that other CPUs use.
 */
#ifndef KW_FRAME_POOL_H
#define KW_FRAME_POOL_H

#include <linux/percpu.h>

#include "core/call.h"
#include "core/limits.h"

#define KW_NR_SPARES 4

/* Where the current task stands. */
struct kw_position {
	unsigned long goroutine;	/* or 0 */
	/* As at the entry of the call in question; in a goroutine, from the top of its stack. */
	unsigned long sp;
	unsigned long return_address;
	u64 preserved;			/* see kw_arch_user_preserved() */
};

/* Other CPUs take these only when the probe has no more room. */
struct kw_spares {
	struct kw_frame *frames[KW_NR_SPARES];
};

/* One probe's share. */
struct kw_frame_pool {
	struct kw_probe *probe;
	bool has_other_exits, loops_to_entry;
	size_t frame_size;
	struct kw_spares __percpu *spares;
	atomic_long_t *session_bytes;
	atomic_t nr_frames;
	struct list_head left;		/* oldest first; under the left_lock of struct kw_frames */
};

struct kw_frame {
	struct hlist_node by_position;
	struct list_head in_stack, in_pool;
	struct kw_stack *stack;
	struct kw_frame_pool *pool;
	struct kw_position entry;

	struct_group(state,
		/* A return to its caller is certain to be seen. */
		bool is_watched;
		/* It may have been left, so only its own return instruction can be believed. */
		bool is_doubted;
		/* It may have ended unseen, and the return that is seen be another call's. */
		bool is_spoilt;
		/* A forked child's copy; it counts as a hit only if it returns. */
		bool is_inherited;
		/* It was filtered or lost, and only holds its place. */
		bool is_counted;
		/* Of a ghost: a jump or a catch explains why none of its calls came back. */
		bool is_explained;
		/* It is on its pool's list, to be given up when its room is needed. */
		bool is_expendable;
		u32 nr_ghosts;		/* the calls that a ghost stands for; else 0 */
		u32 callers;		/* beside a ghost, a hash of the stack above; else 0 */
	);
	struct rcu_head rcu;
	struct kw_call call;		/* last: the record follows */
};

/* Both sleep. By the end, all frames but the spares must have been freed. */
int kw_frame_pool_init(struct kw_frame_pool *pool, struct kw_probe *probe,
		       atomic_long_t *session_bytes, struct kw_refusal *why);
void kw_frame_pool_destroy(struct kw_frame_pool *pool);

/* Takes the room for one frame, if need be from any CPU's spare. Neither sleeps. */
bool kw_frame_pool_claim(struct kw_frame_pool *pool);
void kw_frame_pool_release(struct kw_frame_pool *pool);

/* One of this CPU's spares, with its room, or NULL. To be moved to another CPU does no harm. */
static __always_inline struct kw_frame *kw_frame_reuse(struct kw_frame_pool *pool)
{
	struct kw_frame **spares = raw_cpu_ptr(pool->spares)->frames, *frame;
	unsigned int i;

	for (i = 0; i < KW_NR_SPARES; i++) {
		frame = READ_ONCE(spares[i]) ? xchg(&spares[i], NULL) : NULL;
		if (frame)
			return frame;
	}
	return NULL;
}

/* Makes it a spare of this CPU's. False if there are enough. */
static __always_inline bool kw_frame_keep(struct kw_frame *frame)
{
	struct kw_frame **spares = raw_cpu_ptr(frame->pool->spares)->frames;
	unsigned int i;

	/* An inherited one may be the reserve's. Spares must not use up other probes' bytes. */
	if (frame->is_inherited ||
	    atomic_long_read(frame->pool->session_bytes) > KW_MAX_FRAME_BYTES / 16)
		return false;
	for (i = 0; i < KW_NR_SPARES; i++)
		if (!READ_ONCE(spares[i]) && !cmpxchg(&spares[i], NULL, frame))
			return true;
	return false;
}

#endif
