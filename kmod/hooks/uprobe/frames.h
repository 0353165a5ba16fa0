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

#include <linux/spinlock.h>

#include "hooks/uprobe/frame_pool.h"
#include "hooks/uprobe/reserve.h"

struct kw_frames {
	/* Each has the frames of some processes, and a lock. */
	struct kw_shard *shards;
	/* Whether any probe is on a function such as longjmp(). */
	bool sees_jumps;
	atomic_t nr_doubts;		/* the calls of kw_frames_doubt_all() */
	atomic_long_t bytes;
	/* Guards the pools' lists. It is taken inside a shard's lock, and not by the usual call. */
	raw_spinlock_t left_lock ____cacheline_aligned;
	struct kw_charge charge;	/* of the shards */
	struct kw_reserve reserve;	/* must be filled before a frame is pushed */
};

/* @frames comes zeroed. Destroying it counts the left frames; no handler may run by then. */
int kw_frames_init(struct kw_frames *frames, struct kw_refusal *why);
void kw_frames_destroy(struct kw_frames *frames);

/* The rest are for handlers, and are about the current task. */

/*
 * Ends the calls that an entry here shows to be over, and so frees their room. Returns false if a
 * call in progress has only looped back to it.
 */
bool kw_frames_begin(struct kw_frames *frames, struct kw_frame_pool *pool,
		     const struct kw_position *here);

/* NULL if there is no room. The frame is the caller's, to push or to free. May sleep. */
struct kw_frame *kw_frame_new(struct kw_frames *frames, struct kw_frame_pool *pool);
/* Does the work of kw_frames_begin() too, unless @has_begun. May sleep. */
bool kw_frame_push(struct kw_frames *frames, struct kw_frame *frame, bool has_begun);
void kw_frame_destroy(struct kw_frames *frames, struct kw_frame *frame);

static __always_inline void kw_frame_free(struct kw_frames *frames, struct kw_frame *frame)
{
	if (!kw_frame_keep(frame))
		kw_frame_destroy(frames, frame);
}

/*
 * Hands over the newest frame that ends here, or NULL: at a return instruction one
 * of @pool's, and with NULL for that, any with @here's return address. May sleep.
 */
struct kw_frame *kw_frames_take(struct kw_frames *frames, const struct kw_frame_pool *pool,
				const struct kw_position *here);

/* Counts a frame that has ended, and was not seen to return. */
void kw_frame_count_lost(struct kw_frame *frame);

/* The task may be about to leave any of its calls; or has left those entered from here. */
void kw_frames_note_jump(struct kw_frames *frames, const struct kw_position *here);
void kw_frames_note_catch(struct kw_frames *frames, const struct kw_position *here);

/* That process has lost a breakpoint, so its calls in progress give no records. */
void kw_frames_spoil(struct kw_frames *frames, pid_t process);

/* Marks every call in progress as one that may have ended unseen. */
void kw_frames_doubt_all(struct kw_frames *frames);

#endif
