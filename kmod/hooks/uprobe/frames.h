/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user calls that are in progress. A call is known by its process and its
 * stack pointer at entry, which holds under recursion, signals and coroutines.
 * Nothing announces that a call was left without returning: such a frame is
 * set aside as "left", can still return, and is given up when its room is needed.
 *
 * When a new call takes its place it is counted as lost, but it may belong to a
 * coroutine whose stack was copied away. So it stays as a "ghost", and a return
 * that could be the ghost's gives no record.
 */
#ifndef KW_FRAMES_H
#define KW_FRAMES_H

#include <linux/hashtable.h>
#include <linux/spinlock.h>

#include "core/call.h"
#include "hooks/uprobe/reserve.h"

/* Where the current task stands. */
struct kw_position {
	unsigned long goroutine;	/* or 0 */
	/* As at the entry of the call in question; in a goroutine, from the top of its stack. */
	unsigned long sp;
	unsigned long return_address;
	u32 preserved;			/* see kw_arch_user_preserved() */
	u32 callers;			/* a hash of the stack above, or 0 */
};

/* One probe's share. The last two are guarded by the lock of struct kw_frames. */
struct kw_frame_pool {
	struct kw_probe *probe;
	bool has_other_exits, loops_to_entry;
	u32 nr_calls;
	struct list_head left;		/* oldest first */
};

struct kw_frame {
	struct hlist_node by_position;
	struct list_head in_stack, in_pool;
	struct kw_stack *stack;
	struct kw_frame_pool *pool;
	struct kw_position entry;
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
	u32 nr_ghosts;			/* the calls that a ghost stands for; else 0 */
	struct rcu_head rcu;
	struct kw_call call;		/* last: the record follows */
};

struct kw_frames {
	/* Raw, because tracepoints take it. Never taken in an interrupt. */
	raw_spinlock_t lock;
	size_t bytes;
	struct kw_reserve reserve;	/* must be filled before a frame is pushed */
	DECLARE_HASHTABLE(by_position, 14);
	DECLARE_HASHTABLE(by_owner, 10);
	DECLARE_HASHTABLE(by_process, 10);
};

/* @frames comes zeroed. Destroying it counts the left frames; no handler may run by then. */
int kw_frames_init(struct kw_frames *frames);
void kw_frames_destroy(struct kw_frames *frames);

/* The rest are for handlers, and are about the current task. */

/* Called at an entry. Returns false if a call in progress has only looped back to it. */
bool kw_frames_begin(struct kw_frames *frames, struct kw_frame_pool *pool,
		     const struct kw_position *here);

/* NULL if there is no room. The frame is the caller's, to push or to free. May sleep. */
struct kw_frame *kw_frame_new(struct kw_frames *frames, struct kw_frame_pool *pool);
bool kw_frame_push(struct kw_frames *frames, struct kw_frame *frame);
void kw_frame_free(struct kw_frames *frames, struct kw_frame *frame);

/*
 * Hands over the newest frame that ends here, or NULL: at a return instruction one
 * of @pool's, and with NULL for that, any with @here's return address.
 */
struct kw_frame *kw_frames_take(struct kw_frames *frames, const struct kw_frame_pool *pool,
				const struct kw_position *here);

/* Counts a frame that has ended, and was not seen to return. */
void kw_frame_count_lost(const struct kw_frame *frame);

/* The task may be about to leave any of its calls; or has left those entered from here. */
void kw_frames_note_jump(struct kw_frames *frames, const struct kw_position *here);
void kw_frames_note_catch(struct kw_frames *frames, const struct kw_position *here);

/* That process has lost a breakpoint, so its calls in progress give no records. */
void kw_frames_spoil(struct kw_frames *frames, pid_t process);

/* Marks every call in progress as one that may have ended unseen. */
void kw_frames_doubt_all(struct kw_frames *frames);

#endif
