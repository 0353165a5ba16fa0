// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat.h"
#include "core/limits.h"
#include "core/tracepoint.h"
#include "hooks/uprobe/frames.h"

/* The most ghosts that are kept at one position, since a return is compared with each. */
#define MAX_GHOSTS 8

/* The frames of one thread or goroutine, each list with the newest last. */
struct kw_stack {
	struct hlist_node by_owner, by_process;
	struct list_head open, left;
	pid_t process;
	unsigned long owner;		/* a thread's id, or a goroutine's address */
	bool is_goroutine, ends_when_empty;
	struct rcu_head rcu;
};

static u64 key(pid_t process, unsigned long goroutine, unsigned long value)
{
	return ((u64)process << 40) + goroutine * 31 + value;
}

static size_t frame_size(const struct kw_frame_pool *pool)
{
	return offsetof(struct kw_frame, call) + kw_call_size(pool->probe);
}

static struct kw_stack *find_stack(struct kw_frames *frames, unsigned long goroutine)
{
	unsigned long owner = goroutine ?: current->pid;
	struct kw_stack *stack;

	hash_for_each_possible(frames->by_owner, stack, by_owner, key(current->tgid, 0, owner))
		if (stack->owner == owner && stack->is_goroutine == !!goroutine &&
		    stack->process == current->tgid)
			return stack;
	return NULL;
}

static void add_stack(struct kw_frames *frames, struct kw_stack *stack, struct task_struct *task,
		      unsigned long goroutine)
{
	stack->process = task->tgid;
	stack->owner = goroutine ?: task->pid;
	stack->is_goroutine = goroutine;
	stack->ends_when_empty = goroutine;
	INIT_LIST_HEAD(&stack->open);
	INIT_LIST_HEAD(&stack->left);
	hash_add(frames->by_owner, &stack->by_owner, key(stack->process, 0, stack->owner));
	hash_add(frames->by_process, &stack->by_process, stack->process);
}

/* Nothing here uses RCU to read; but kfree() is not allowed under a raw lock. */
static void end_stack_if_done(struct kw_frames *frames, struct kw_stack *stack)
{
	if (!stack->ends_when_empty || !list_empty(&stack->open) || !list_empty(&stack->left))
		return;
	hash_del(&stack->by_owner);
	hash_del(&stack->by_process);
	if (!kw_reserve_give_back(&frames->reserve, stack))
		kfree_rcu(stack, rcu);
}

static void link_frame(struct kw_frames *frames, struct kw_stack *stack, struct kw_frame *frame)
{
	frame->stack = stack;
	INIT_LIST_HEAD(&frame->in_pool);
	if (frame->is_counted)
		list_add_tail(&frame->in_pool, &frame->pool->left);
	list_add_tail(&frame->in_stack, &stack->open);
	hash_add(frames->by_position, &frame->by_position,
		 key(stack->process, frame->entry.goroutine, frame->entry.sp));
}

static void unlink_frame(struct kw_frames *frames, struct kw_frame *frame)
{
	hash_del(&frame->by_position);
	list_del(&frame->in_pool);
	list_del(&frame->in_stack);
	end_stack_if_done(frames, frame->stack);
}

static void release_room(struct kw_frames *frames, struct kw_frame_pool *pool)
{
	pool->nr_calls--;
	frames->bytes -= frame_size(pool);
}

static bool may_end_unseen(const struct kw_frame *frame)
{
	return frame->pool->has_other_exits && !frame->is_watched;
}

void kw_frame_count_lost(const struct kw_frame *frame)
{
	bool may_have_returned = may_end_unseen(frame) || frame->is_spoilt;

	if (!frame->is_inherited && !frame->is_counted)
		kw_call_lost(frame->pool->probe, may_have_returned ? KWITNESS_LOSS_RETURN_UNSEEN :
								     KWITNESS_LOSS_ABANDONED);
}

static void discard(struct kw_frames *frames, struct kw_frame *frame)
{
	unlink_frame(frames, frame);
	release_room(frames, frame->pool);
	if (!kw_reserve_give_back(&frames->reserve, frame))
		kfree_rcu(frame, rcu);
}

static void give_up(struct kw_frames *frames, struct kw_frame *frame)
{
	kw_frame_count_lost(frame);
	discard(frames, frame);
}

static bool claim_room(struct kw_frames *frames, struct kw_frame_pool *pool)
{
	while (pool->nr_calls >= pool->probe->max_calls ||
	       frames->bytes + frame_size(pool) > KW_MAX_FRAME_BYTES) {
		if (list_empty(&pool->left))
			return false;
		give_up(frames, list_first_entry(&pool->left, struct kw_frame, in_pool));
	}
	pool->nr_calls++;
	frames->bytes += frame_size(pool);
	return true;
}

static void set_aside(struct kw_frame *frame)
{
	list_move_tail(&frame->in_stack, &frame->stack->left);
	list_move_tail(&frame->in_pool, &frame->pool->left);
}

/* Frames below @sp are over, unless the thread has only changed stacks. */
static void leave_below(struct kw_stack *stack, unsigned long sp, bool is_certain)
{
	while (stack && !list_empty(&stack->open)) {
		struct kw_frame *frame = list_last_entry(&stack->open, struct kw_frame, in_stack);

		if (frame->entry.sp >= sp)
			break;
		frame->is_doubted |= is_certain;
		set_aside(frame);
	}
}

static struct hlist_head *bucket_of(struct kw_frames *frames, const struct kw_position *here)
{
	return &frames->by_position[hash_min(key(current->tgid, here->goroutine, here->sp),
					     HASH_BITS(frames->by_position))];
}

static bool is_at(const struct kw_frame *frame, const struct kw_position *here)
{
	return frame->entry.sp == here->sp && frame->entry.goroutine == here->goroutine &&
	       frame->stack->process == current->tgid;
}

/* The ghost of calls that no return could tell from one of @pool's with those registers. */
static struct kw_frame *find_ghost(struct kw_frames *frames, const struct kw_frame_pool *pool,
				   const struct kw_position *here)
{
	struct kw_frame *frame;

	hlist_for_each_entry(frame, bucket_of(frames, here), by_position)
		if (frame->nr_ghosts && is_at(frame, here) && frame->pool == pool &&
		    frame->entry.preserved == here->preserved)
			return frame;
	return NULL;
}

/* Counts a frame as lost, and keeps its ghost. A goroutine's stack is its own, so it needs none. */
static void make_ghost(struct kw_frames *frames, struct kw_frame *frame)
{
	struct kw_frame *ghost = find_ghost(frames, frame->pool, &frame->entry);
	bool is_explained = frame->is_doubted || may_end_unseen(frame);

	kw_frame_count_lost(frame);
	if (ghost) {
		ghost->is_explained &= is_explained;
		ghost->nr_ghosts += ghost->nr_ghosts < U32_MAX;
	}
	if (ghost || frame->entry.goroutine) {
		discard(frames, frame);
		return;
	}
	frame->is_counted = true;
	frame->is_explained = is_explained;
	frame->nr_ghosts = 1;
	set_aside(frame);
}

/* Gives up what a new call here shows to be over. Returns @pool's frame, if that may go on. */
static struct kw_frame *survivor(struct kw_frames *frames, const struct kw_frame_pool *pool,
				 const struct kw_position *here)
{
	unsigned int nr_ghosts = 0;
	struct hlist_node *next;
	struct kw_frame *frame;

	hlist_for_each_entry_safe(frame, next, bucket_of(frames, here), by_position) {
		bool is_same_call = frame->entry.return_address == here->return_address;

		if (!is_at(frame, here))
			continue;
		if (frame->nr_ghosts) {
			if (++nr_ghosts > MAX_GHOSTS)
				discard(frames, frame);
		} else if (!is_same_call) {
			make_ghost(frames, frame);
		} else if (frame->pool == pool) {
			if (!frame->is_doubted && frame->entry.preserved == here->preserved &&
			    (pool->loops_to_entry || frame->is_watched))
				return frame;
			make_ghost(frames, frame);
		}
	}
	return NULL;
}

bool kw_frames_begin(struct kw_frames *frames, struct kw_frame_pool *pool,
		     const struct kw_position *here)
{
	struct kw_frame *earlier;
	bool is_loop;

	raw_spin_lock(&frames->lock);
	leave_below(find_stack(frames, here->goroutine), here->sp, false);
	/* Without a loop, tail calls have led back here, and both calls will end together. */
	earlier = survivor(frames, pool, here);
	is_loop = earlier && pool->loops_to_entry;
	if (is_loop && pool->has_other_exits && !earlier->is_watched)
		earlier->is_spoilt = true;
	raw_spin_unlock(&frames->lock);
	return !is_loop;
}

struct kw_frame *kw_frame_new(struct kw_frames *frames, struct kw_frame_pool *pool)
{
	struct kw_frame *frame =
		kw_charge_alloc(&pool->probe->charge, frame_size(pool), KW_GFP_IN_HANDLER);
	bool has_room;

	if (!frame)
		return NULL;
	*frame = (struct kw_frame) { .pool = pool };
	raw_spin_lock(&frames->lock);
	has_room = claim_room(frames, pool);
	raw_spin_unlock(&frames->lock);
	if (has_room)
		return frame;
	kfree(frame);
	return NULL;
}

static void free_now(struct kw_frames *frames, struct kw_frame *frame)
{
	if (!kw_reserve_give_back(&frames->reserve, frame))
		kfree(frame);
}

void kw_frame_free(struct kw_frames *frames, struct kw_frame *frame)
{
	raw_spin_lock(&frames->lock);
	release_room(frames, frame->pool);
	raw_spin_unlock(&frames->lock);
	free_now(frames, frame);
}

bool kw_frame_push(struct kw_frames *frames, struct kw_frame *frame)
{
	struct kw_stack *stack;

	raw_spin_lock(&frames->lock);
	stack = find_stack(frames, frame->entry.goroutine);
	if (!stack) {
		/* Only the owner adds its stack. */
		raw_spin_unlock(&frames->lock);
		stack = kw_charge_alloc(&frame->pool->probe->charge, sizeof(*stack),
					KW_GFP_IN_HANDLER);
		if (!stack)
			return false;
		raw_spin_lock(&frames->lock);
		add_stack(frames, stack, current, frame->entry.goroutine);
	}
	link_frame(frames, stack, frame);
	raw_spin_unlock(&frames->lock);
	return true;
}

/* Coroutines that copy their stacks enter at one place, but with registers of their own. */
static bool can_end(const struct kw_frame *frame, const struct kw_frame_pool *pool,
		    const struct kw_position *here)
{
	if (!pool)
		return frame->entry.return_address == here->return_address;
	return frame->pool == pool && frame->entry.preserved == here->preserved;
}

/* A library that changes coroutines by longjmp() leaves each of their frames in doubt. */
static bool may_be_ghosts(struct kw_frames *frames, const struct kw_frame *frame,
			  const struct kw_position *here)
{
	const struct kw_frame *ghost = find_ghost(frames, frame->pool, here);

	return ghost && !(ghost->is_explained && !frame->is_doubted) &&
	       !(here->callers && here->callers == frame->entry.callers);
}

struct kw_frame *kw_frames_take(struct kw_frames *frames, const struct kw_frame_pool *pool,
				const struct kw_position *here)
{
	struct kw_frame *frame, *ghost;

	raw_spin_lock(&frames->lock);
	leave_below(find_stack(frames, here->goroutine), here->sp, false);
	hlist_for_each_entry(frame, bucket_of(frames, here), by_position) {
		if (!frame->nr_ghosts && is_at(frame, here) && can_end(frame, pool, here)) {
			unlink_frame(frames, frame);
			frame->is_spoilt |= may_be_ghosts(frames, frame, here);
			break;
		}
	}
	ghost = pool && !frame ? find_ghost(frames, pool, here) : NULL;
	if (ghost && !--ghost->nr_ghosts)
		discard(frames, ghost);
	raw_spin_unlock(&frames->lock);
	return frame;
}

static void doubt_all(struct list_head *list)
{
	struct kw_frame *frame;

	list_for_each_entry(frame, list, in_stack)
		frame->is_doubted = true;
}

void kw_frames_note_jump(struct kw_frames *frames, const struct kw_position *here)
{
	struct kw_stack *stack;

	raw_spin_lock(&frames->lock);
	stack = find_stack(frames, here->goroutine);
	if (stack) {
		doubt_all(&stack->open);
		doubt_all(&stack->left);
	}
	raw_spin_unlock(&frames->lock);
}

void kw_frames_note_catch(struct kw_frames *frames, const struct kw_position *here)
{
	struct kw_stack *stack;

	raw_spin_lock(&frames->lock);
	stack = find_stack(frames, here->goroutine);
	if (stack) {
		/* A destructor's call on the way may have set some aside already. */
		doubt_all(&stack->left);
		leave_below(stack, here->sp + 1, true);
	}
	raw_spin_unlock(&frames->lock);
}

/* Frees the stack. Its open frames stay uncounted, and so unfinished, unless @is_over. */
static void end_stack(struct kw_frames *frames, struct kw_stack *stack, bool is_over)
{
	struct kw_frame *frame, *next;

	stack->ends_when_empty = false;
	list_for_each_entry_safe(frame, next, &stack->left, in_stack)
		give_up(frames, frame);
	list_for_each_entry_safe(frame, next, &stack->open, in_stack) {
		if (is_over)
			kw_frame_count_lost(frame);
		discard(frames, frame);
	}
	stack->ends_when_empty = true;
	end_stack_if_done(frames, stack);
}

static void end_process(struct kw_frames *frames)
{
	struct hlist_node *next;
	struct kw_stack *stack;

	hash_for_each_possible_safe(frames->by_process, stack, next, by_process, current->tgid)
		if (stack->process == current->tgid)
			end_stack(frames, stack, true);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *program)
{
	struct kw_frames *frames = data;

	raw_spin_lock(&frames->lock);
	end_process(frames);
	raw_spin_unlock(&frames->lock);
}

/* Another thread may yet resume a coroutine that this one began. */
static void on_task_exit(void *data, KW_PROCESS_EXIT_ARGS)
{
	struct kw_frames *frames = data;
	struct kw_stack *stack;

	raw_spin_lock(&frames->lock);
	stack = find_stack(frames, 0);
	if (!atomic_read(&task->signal->live)) {
		end_process(frames);
	} else if (stack) {
		doubt_all(&stack->left);
		leave_below(stack, ULONG_MAX, true);
		stack->ends_when_empty = true;
		end_stack_if_done(frames, stack);
	}
	raw_spin_unlock(&frames->lock);
}

static void *alloc_in_tracepoint(struct kw_frames *frames, const struct kw_charge *charge,
				 size_t size)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && !preemptible())
		return kw_reserve_take(&frames->reserve, size);
	return kw_charge_alloc(charge, size, GFP_NOWAIT | __GFP_NOWARN);
}

/* What a copy of the current thread's open frames takes. */
struct copy_need {
	const struct kw_charge *charge;
	size_t nr_frames, frame_size;
};

static struct copy_need measure_copy(struct kw_frames *frames)
{
	struct copy_need need = {};
	struct kw_frame *frame;
	struct kw_stack *stack;

	raw_spin_lock(&frames->lock);
	stack = find_stack(frames, 0);
	if (stack) {
		list_for_each_entry(frame, &stack->open, in_stack) {
			need.frame_size = max(need.frame_size, frame_size(frame->pool));
			need.charge = &frame->pool->probe->charge;
			need.nr_frames++;
		}
	}
	raw_spin_unlock(&frames->lock);
	return need;
}

/* The context cannot sleep, so there may be too few @blanks, or no stack and none. */
static struct kw_stack *prepare_copy(struct kw_frames *frames, struct copy_need need,
				     struct list_head *blanks)
{
	struct kw_stack *stack = alloc_in_tracepoint(frames, need.charge, sizeof(*stack));
	struct kw_frame *frame;

	while (stack && need.nr_frames-- &&
	       (frame = alloc_in_tracepoint(frames, need.charge, need.frame_size)))
		list_add(&frame->in_stack, blanks);
	return stack;
}

/* Only this thread adds to its open frames, so each still fits a blank. */
static void copy_stack(struct kw_frames *frames, struct kw_stack *stack, struct kw_stack *original,
		       struct list_head *blanks)
{
	struct kw_frame *frame, *copy;

	list_for_each_entry(frame, &original->open, in_stack) {
		if (frame->is_counted)
			continue;
		copy = list_first_entry_or_null(blanks, struct kw_frame, in_stack);
		if (!copy || !claim_room(frames, frame->pool)) {
			kw_call_turned_away(frame->pool->probe, KWITNESS_LOSS_TOO_DEEP);
			continue;
		}
		list_del(&copy->in_stack);
		kw_call_share(frame->pool->probe, &frame->call);
		memcpy(copy, frame, frame_size(frame->pool));
		copy->is_inherited = true;
		link_frame(frames, stack, copy);
	}
}

/* The child returns from the same calls. */
static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct kw_frames *frames = data;
	struct kw_stack *stack, *original;
	struct kw_frame *blank, *next;
	struct copy_need need;
	LIST_HEAD(blanks);

	if (child->tgid == parent->tgid)
		return;
	need = measure_copy(frames);
	if (!need.nr_frames)
		return;
	stack = prepare_copy(frames, need, &blanks);
	raw_spin_lock(&frames->lock);
	if (stack)
		add_stack(frames, stack, child, 0);
	original = find_stack(frames, 0);
	if (original)
		copy_stack(frames, stack, original, &blanks);
	raw_spin_unlock(&frames->lock);
	list_for_each_entry_safe(blank, next, &blanks, in_stack)
		free_now(frames, blank);
}

static const struct kw_event events[] = {
	{ "sched_process_exit", on_task_exit },
	{ "sched_process_exec", on_exec },
	{ "sched_process_fork", on_fork },
	{}
};

int kw_frames_init(struct kw_frames *frames)
{
	BUILD_BUG_ON(offsetofend(struct kw_frame, call) != sizeof(struct kw_frame));
	raw_spin_lock_init(&frames->lock);
	return kw_events_attach(events, frames);
}

void kw_frames_spoil(struct kw_frames *frames, pid_t process)
{
	struct kw_frame *frame;
	struct kw_stack *stack;

	raw_spin_lock(&frames->lock);
	hash_for_each_possible(frames->by_process, stack, by_process, process) {
		if (stack->process != process)
			continue;
		list_for_each_entry(frame, &stack->open, in_stack)
			frame->is_spoilt = true;
		list_for_each_entry(frame, &stack->left, in_stack)
			frame->is_spoilt = true;
	}
	raw_spin_unlock(&frames->lock);
}

void kw_frames_doubt_all(struct kw_frames *frames)
{
	struct kw_frame *frame;
	int bucket;

	raw_spin_lock(&frames->lock);
	hash_for_each(frames->by_position, bucket, frame, by_position)
		frame->is_doubted = true;
	raw_spin_unlock(&frames->lock);
}

void kw_frames_destroy(struct kw_frames *frames)
{
	struct hlist_node *next;
	struct kw_stack *stack;
	int bucket;

	kw_events_detach(events, frames);
	hash_for_each_safe(frames->by_owner, bucket, next, stack, by_owner) {
		end_stack(frames, stack, false);
		cond_resched();
	}
	kw_reserve_destroy(&frames->reserve);
}
