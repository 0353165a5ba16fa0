// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/hashtable.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "arch/arch.h"
#include "arch/memory.h"
#include "arch/user.h"
#include "compat.h"
#include "core/tracepoint.h"
#include "hooks/uprobe/frames.h"

/* The most ghosts that are kept at one position, since a return is compared with each. */
#define MAX_GHOSTS 8
#define NR_SHARDS 64

/* The frames of one thread or goroutine, each list with the newest last. */
struct kw_stack {
	struct hlist_node by_owner, in_shard;
	struct list_head open, left;
	struct kw_shard *shard;
	pid_t process;
	unsigned long owner;		/* a thread's id, or a goroutine's address */
	bool ends_when_empty;
	struct rcu_head rcu;
};

/* A coroutine can move between threads, so all of a process's frames are in one shard. */
struct kw_shard {
	/* Raw, because tracepoints take it. Never taken in an interrupt. */
	raw_spinlock_t lock;
	struct kw_frames *frames;
	struct hlist_head stacks;
	/* A goroutine's stack ends with each outermost call, and the next one takes this. */
	struct kw_stack *spare_stack;
	DECLARE_HASHTABLE(by_position, 10);
	DECLARE_HASHTABLE(by_owner, 8);
} ____cacheline_aligned;

static __always_inline struct kw_shard *shard_of(struct kw_frames *frames, u32 process)
{
	return &frames->shards[process % NR_SHARDS];
}

static __always_inline struct kw_shard *lock_own_shard(struct kw_frames *frames)
{
	struct kw_shard *shard = shard_of(frames, current->tgid);

	raw_spin_lock(&shard->lock);
	return shard;
}

/* The low bit keeps an address from being taken for an id. */
static __always_inline unsigned long owner_of(struct task_struct *task, unsigned long goroutine)
{
	return goroutine ? goroutine << 1 | 1 : (unsigned long)task->pid << 1;
}

static __always_inline struct kw_stack *find_stack(struct kw_shard *shard, unsigned long goroutine)
{
	unsigned long owner = owner_of(current, goroutine);
	struct kw_stack *stack;

	hash_for_each_possible(shard->by_owner, stack, by_owner, owner)
		if (likely(stack->owner == owner && stack->process == current->tgid))
			return stack;
	return NULL;
}

static __always_inline struct hlist_head *bucket_of(struct kw_shard *shard, pid_t process,
						    const struct kw_position *here)
{
	u64 key = here->sp + here->goroutine * 9 + process;

	return &shard->by_position[hash_64(key, HASH_BITS(shard->by_position))];
}

static void add_stack(struct kw_shard *shard, struct kw_stack *stack, struct task_struct *task,
		      unsigned long goroutine)
{
	stack->shard = shard;
	stack->process = task->tgid;
	stack->owner = owner_of(task, goroutine);
	stack->ends_when_empty = goroutine;
	INIT_LIST_HEAD(&stack->open);
	INIT_LIST_HEAD(&stack->left);
	hash_add(shard->by_owner, &stack->by_owner, stack->owner);
	hlist_add_head(&stack->in_shard, &shard->stacks);
}

/* Nothing here uses RCU to read; but kfree() is not allowed under a raw lock. */
static void end_stack_if_empty(struct kw_stack *stack)
{
	struct kw_shard *shard = stack->shard;

	if (!list_empty(&stack->open) || !list_empty(&stack->left))
		return;
	hash_del(&stack->by_owner);
	hlist_del(&stack->in_shard);
	if (kw_reserve_give_back(&shard->frames->reserve, stack))
		return;
	if (shard->spare_stack)
		kfree_rcu(stack, rcu);
	else
		shard->spare_stack = stack;
}

/* Puts it last among those that are given up for their room, or takes it off that list. */
static noinline void set_expendable(struct kw_frame *frame, bool is_expendable)
{
	struct kw_frames *frames = frame->stack->shard->frames;

	raw_spin_lock(&frames->left_lock);
	if (frame->is_expendable)
		list_del(&frame->in_pool);
	if (is_expendable)
		list_add_tail(&frame->in_pool, &frame->pool->left);
	frame->is_expendable = is_expendable;
	raw_spin_unlock(&frames->left_lock);
}

static __always_inline void link_frame(struct kw_stack *stack, struct hlist_head *bucket,
				       struct kw_frame *frame)
{
	frame->stack = stack;
	if (unlikely(frame->is_counted))
		set_expendable(frame, true);
	list_add_tail(&frame->in_stack, &stack->open);
	hlist_add_head(&frame->by_position, bucket);
}

static __always_inline void unlink_frame(struct kw_frame *frame)
{
	__hlist_del(&frame->by_position);
	__list_del_entry(&frame->in_stack);
	if (unlikely(frame->is_expendable))
		set_expendable(frame, false);
	if (frame->stack->ends_when_empty)
		end_stack_if_empty(frame->stack);
}

static bool may_end_unseen(const struct kw_frame *frame)
{
	return frame->pool->has_other_exits && !frame->is_watched;
}

void kw_frame_count_lost(struct kw_frame *frame)
{
	bool may_have_returned = may_end_unseen(frame) || frame->is_spoilt;

	if (!frame->is_inherited && !frame->is_counted)
		kw_call_dropped(frame->pool->probe, &frame->call,
				may_have_returned ? KWITNESS_LOSS_RETURN_UNSEEN :
						    KWITNESS_LOSS_ABANDONED);
}

static void discard(struct kw_frame *frame)
{
	struct kw_frames *frames = frame->stack->shard->frames;

	unlink_frame(frame);
	kw_frame_pool_release(frame->pool);
	if (!kw_reserve_give_back(&frames->reserve, frame))
		kfree_rcu(frame, rcu);
}

static void give_up(struct kw_frame *frame)
{
	kw_frame_count_lost(frame);
	discard(frame);
}

/* Sets *@shard to that of the frame, which can be used only if that shard was locked before. */
static struct kw_frame *oldest_left(struct kw_frames *frames, struct kw_frame_pool *pool,
				    struct kw_shard **shard)
{
	struct kw_frame *frame;

	raw_spin_lock(&frames->left_lock);
	frame = list_first_entry_or_null(&pool->left, struct kw_frame, in_pool);
	*shard = frame ? frame->stack->shard : NULL;
	raw_spin_unlock(&frames->left_lock);
	return frame;
}

/* No shard may be locked, since the frame that gives way can be any process's. */
static bool claim_room(struct kw_frames *frames, struct kw_frame_pool *pool)
{
	struct kw_shard *locked, *shard;
	struct kw_frame *frame;

	while (!kw_frame_pool_claim(pool)) {
		if (!oldest_left(frames, pool, &locked))
			return false;
		raw_spin_lock(&locked->lock);
		frame = oldest_left(frames, pool, &shard);
		if (shard == locked)
			give_up(frame);
		raw_spin_unlock(&locked->lock);
	}
	return true;
}

static void set_aside(struct kw_frame *frame)
{
	list_move_tail(&frame->in_stack, &frame->stack->left);
	set_expendable(frame, true);
}

/* Frames below @sp are over, unless the thread has only changed stacks. */
static __always_inline void leave_below(struct kw_stack *stack, unsigned long sp, bool is_certain)
{
	while (stack && !list_empty(&stack->open)) {
		struct kw_frame *frame = list_last_entry(&stack->open, struct kw_frame, in_stack);

		if (likely(frame->entry.sp >= sp))
			break;
		frame->is_doubted |= is_certain;
		set_aside(frame);
	}
}

static __always_inline bool is_at(const struct kw_frame *frame, const struct kw_position *here)
{
	return frame->entry.sp == here->sp && frame->entry.goroutine == here->goroutine &&
	       frame->stack->process == current->tgid;
}

/* The ghost of calls that no return could tell from one of @pool's with those registers. */
static struct kw_frame *find_ghost(struct hlist_head *bucket, const struct kw_frame_pool *pool,
				   const struct kw_position *here)
{
	struct kw_frame *frame;

	hlist_for_each_entry(frame, bucket, by_position)
		if (frame->nr_ghosts && is_at(frame, here) && frame->pool == pool &&
		    frame->entry.preserved == here->preserved)
			return frame;
	return NULL;
}

/* Counts a frame as lost, and keeps its ghost. A goroutine's stack is its own, so it needs none. */
static void make_ghost(struct hlist_head *bucket, struct kw_frame *frame)
{
	struct kw_frame *ghost = find_ghost(bucket, frame->pool, &frame->entry);
	bool is_explained = frame->is_doubted || may_end_unseen(frame);

	kw_frame_count_lost(frame);
	if (ghost) {
		ghost->is_explained &= is_explained;
		ghost->nr_ghosts += ghost->nr_ghosts < U32_MAX;
	}
	if (ghost || frame->entry.goroutine) {
		discard(frame);
		return;
	}
	frame->is_counted = true;
	frame->is_explained = is_explained;
	frame->nr_ghosts = 1;
	set_aside(frame);
}

/* Gives up what a new call here shows to be over. Returns @pool's frame, if that may go on. */
static struct kw_frame *survivor(struct hlist_head *bucket, const struct kw_frame_pool *pool,
				 const struct kw_position *here)
{
	unsigned int nr_ghosts = 0;
	struct hlist_node *next;
	struct kw_frame *frame;

	hlist_for_each_entry_safe(frame, next, bucket, by_position) {
		bool is_same_call = frame->entry.return_address == here->return_address;

		if (!is_at(frame, here))
			continue;
		if (frame->nr_ghosts) {
			if (++nr_ghosts > MAX_GHOSTS)
				discard(frame);
		} else if (!is_same_call) {
			make_ghost(bucket, frame);
		} else if (frame->pool == pool) {
			if (!frame->is_doubted && frame->entry.preserved == here->preserved &&
			    (pool->loops_to_entry || frame->is_watched))
				return frame;
			make_ghost(bucket, frame);
		}
	}
	return NULL;
}

bool kw_frames_begin(struct kw_frames *frames, struct kw_frame_pool *pool,
		     const struct kw_position *here)
{
	struct kw_shard *shard = lock_own_shard(frames);
	struct kw_frame *earlier;
	bool is_loop;

	leave_below(find_stack(shard, here->goroutine), here->sp, false);
	/* Without a loop, tail calls have led back here, and both calls will end together. */
	earlier = survivor(bucket_of(shard, current->tgid, here), pool, here);
	is_loop = earlier && pool->loops_to_entry;
	if (is_loop && pool->has_other_exits && !earlier->is_watched)
		earlier->is_spoilt = true;
	raw_spin_unlock(&shard->lock);
	return !is_loop;
}

struct kw_frame *kw_frame_new(struct kw_frames *frames, struct kw_frame_pool *pool)
{
	struct kw_frame *frame = kw_frame_reuse(pool);

	if (frame || !claim_room(frames, pool))
		return frame;
	frame = kw_charge_alloc(&pool->probe->charge, pool->frame_size, KW_GFP_IN_HANDLER);
	if (frame)
		frame->pool = pool;
	else
		kw_frame_pool_release(pool);
	return frame;
}

static void free_now(struct kw_frames *frames, void *memory)
{
	if (!kw_reserve_give_back(&frames->reserve, memory))
		kfree(memory);
}

void kw_frame_destroy(struct kw_frames *frames, struct kw_frame *frame)
{
	kw_frame_pool_release(frame->pool);
	free_now(frames, frame);
}

/* With no probe on longjmp(), only a hash of the stack tells a left call from a paused one. */
static noinline u32 hash_callers(const struct kw_frames *frames, const struct kw_position *here)
{
	u64 words[32];

	/* What lies nearest may be the function's own to write. */
	if (READ_ONCE(frames->sees_jumps) || here->goroutine ||
	    !kw_read_own_memory(words, here->sp + KW_ARCH_STACK_ARGUMENTS, sizeof(words)))
		return 0;
	return hash_64(kw_mix_all(words, ARRAY_SIZE(words)), 32) ?: 1;
}

/* For an entry where other frames may be. It lets go of the lock if it must read the stack. */
static noinline void take_place(struct kw_shard *shard, struct hlist_head *bucket,
				struct kw_frame *frame, bool has_begun)
{
	if (!has_begun) {
		leave_below(find_stack(shard, frame->entry.goroutine), frame->entry.sp, false);
		survivor(bucket, frame->pool, &frame->entry);
	}
	if (!find_ghost(bucket, frame->pool, &frame->entry))
		return;
	raw_spin_unlock(&shard->lock);
	frame->callers = hash_callers(shard->frames, &frame->entry);
	raw_spin_lock(&shard->lock);
}

/* It lets go of the lock if it must allocate. Only the owner adds its stack. */
static noinline struct kw_stack *new_stack(struct kw_shard *shard, const struct kw_frame *frame)
{
	struct kw_stack *stack = shard->spare_stack;

	shard->spare_stack = NULL;
	if (!stack) {
		raw_spin_unlock(&shard->lock);
		stack = kw_charge_alloc(&frame->pool->probe->charge, sizeof(*stack),
					KW_GFP_IN_HANDLER);
		raw_spin_lock(&shard->lock);
	}
	if (stack)
		add_stack(shard, stack, current, frame->entry.goroutine);
	return stack;
}

bool kw_frame_push(struct kw_frames *frames, struct kw_frame *frame, bool has_begun)
{
	struct kw_shard *shard = lock_own_shard(frames);
	struct hlist_head *bucket = bucket_of(shard, current->tgid, &frame->entry);
	struct kw_stack *stack;

	if (unlikely(!hlist_empty(bucket)))
		take_place(shard, bucket, frame, has_begun);
	stack = find_stack(shard, frame->entry.goroutine) ?: new_stack(shard, frame);
	if (likely(stack)) {
		leave_below(stack, frame->entry.sp, false);
		link_frame(stack, bucket, frame);
	}
	raw_spin_unlock(&shard->lock);
	return stack;
}

/* Coroutines that copy their stacks enter at one place, but with registers of their own. */
static __always_inline bool can_end(const struct kw_frame *frame, const struct kw_frame_pool *pool,
				    const struct kw_position *here)
{
	if (frame->nr_ghosts || !is_at(frame, here))
		return false;
	if (!pool)
		return frame->entry.return_address == here->return_address;
	return frame->pool == pool && frame->entry.preserved == here->preserved;
}

/* A library that changes coroutines by longjmp() leaves each of their frames in doubt. */
static bool may_be_ghosts(struct hlist_head *bucket, const struct kw_frame *frame,
			  const struct kw_position *here)
{
	const struct kw_frame *ghost = find_ghost(bucket, frame->pool, here);

	return ghost && !(ghost->is_explained && !frame->is_doubted);
}

/* kw_frames_take() for any case. It comes with the shard locked, and unlocks it. */
static noinline struct kw_frame *search(struct kw_shard *shard, struct hlist_head *bucket,
					const struct kw_frame_pool *pool,
					const struct kw_position *here)
	__releases(&shard->lock)
{
	struct kw_frame *frame, *ghost;
	bool is_ambiguous = false;

	leave_below(find_stack(shard, here->goroutine), here->sp, false);
	hlist_for_each_entry(frame, bucket, by_position) {
		if (can_end(frame, pool, here)) {
			unlink_frame(frame);
			is_ambiguous = may_be_ghosts(bucket, frame, here);
			break;
		}
	}
	ghost = pool && !frame ? find_ghost(bucket, pool, here) : NULL;
	if (ghost && !--ghost->nr_ghosts)
		discard(ghost);
	raw_spin_unlock(&shard->lock);
	if (is_ambiguous &&
	    (!frame->callers || frame->callers != hash_callers(shard->frames, here)))
		frame->is_spoilt = true;
	return frame;
}

/* Whether it is the last that this thread or goroutine entered, and has its bucket to itself. */
static __always_inline bool is_usual(const struct kw_frame *frame, const struct kw_position *here)
{
	return !frame->by_position.next && list_is_last(&frame->in_stack, &frame->stack->open) &&
	       frame->stack->owner == owner_of(current, here->goroutine);
}

struct kw_frame *kw_frames_take(struct kw_frames *frames, const struct kw_frame_pool *pool,
				const struct kw_position *here)
{
	struct kw_shard *shard = lock_own_shard(frames);
	struct hlist_head *bucket = bucket_of(shard, current->tgid, here);
	struct kw_frame *frame = hlist_entry_safe(bucket->first, struct kw_frame, by_position);

	if (unlikely(!frame || !can_end(frame, pool, here) || !is_usual(frame, here)))
		return search(shard, bucket, pool, here);
	unlink_frame(frame);
	raw_spin_unlock(&shard->lock);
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
	struct kw_shard *shard = lock_own_shard(frames);
	struct kw_stack *stack = find_stack(shard, here->goroutine);

	if (stack) {
		doubt_all(&stack->open);
		doubt_all(&stack->left);
	}
	raw_spin_unlock(&shard->lock);
}

void kw_frames_note_catch(struct kw_frames *frames, const struct kw_position *here)
{
	struct kw_shard *shard = lock_own_shard(frames);
	struct kw_stack *stack = find_stack(shard, here->goroutine);

	if (stack) {
		/* A destructor's call on the way may have set some aside already. */
		doubt_all(&stack->left);
		leave_below(stack, here->sp + 1, true);
	}
	raw_spin_unlock(&shard->lock);
}

/* Frees the stack. Its open frames stay uncounted, and so unfinished, unless @is_over. */
static void end_stack(struct kw_stack *stack, bool is_over)
{
	struct kw_frame *frame, *next;

	stack->ends_when_empty = false;
	list_for_each_entry_safe(frame, next, &stack->left, in_stack)
		give_up(frame);
	list_for_each_entry_safe(frame, next, &stack->open, in_stack) {
		if (is_over)
			kw_frame_count_lost(frame);
		discard(frame);
	}
	end_stack_if_empty(stack);
}

static void end_process(struct kw_shard *shard)
{
	struct hlist_node *next;
	struct kw_stack *stack;

	hlist_for_each_entry_safe(stack, next, &shard->stacks, in_shard)
		if (stack->process == current->tgid)
			end_stack(stack, true);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *program)
{
	struct kw_shard *shard = lock_own_shard(data);

	end_process(shard);
	raw_spin_unlock(&shard->lock);
}

/* Another thread may yet resume a coroutine that this one began. */
static void on_task_exit(void *data, KW_PROCESS_EXIT_ARGS)
{
	struct kw_shard *shard = lock_own_shard(data);
	struct kw_stack *stack = find_stack(shard, 0);

	if (!atomic_read(&task->signal->live)) {
		end_process(shard);
	} else if (stack) {
		doubt_all(&stack->left);
		leave_below(stack, ULONG_MAX, true);
		stack->ends_when_empty = true;
		end_stack_if_empty(stack);
	}
	raw_spin_unlock(&shard->lock);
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
	struct kw_shard *shard = lock_own_shard(frames);
	struct kw_stack *stack = find_stack(shard, 0);
	struct copy_need need = {};
	struct kw_frame *frame;

	if (stack) {
		list_for_each_entry(frame, &stack->open, in_stack) {
			need.frame_size = max(need.frame_size, frame->pool->frame_size);
			need.charge = &frame->pool->probe->charge;
			need.nr_frames++;
		}
	}
	raw_spin_unlock(&shard->lock);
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
static void copy_frames(struct kw_frames *frames, struct list_head *blanks,
			struct list_head *copies)
{
	struct kw_shard *shard = lock_own_shard(frames);
	struct kw_stack *original = find_stack(shard, 0);
	struct kw_frame *frame, *copy;

	if (!original)
		goto unlock;
	list_for_each_entry(frame, &original->open, in_stack) {
		if (frame->is_counted)
			continue;
		copy = list_first_entry_or_null(blanks, struct kw_frame, in_stack);
		if (!copy) {
			kw_call_turned_away(frame->pool->probe, KWITNESS_LOSS_TOO_DEEP);
			continue;
		}
		list_del(&copy->in_stack);
		kw_call_share(frame->pool->probe, &frame->call);
		memcpy(copy, frame, frame->pool->frame_size);
		copy->is_inherited = true;
		list_add_tail(&copy->in_stack, copies);
	}
unlock:
	raw_spin_unlock(&shard->lock);
}

/* kw_frames_doubt_all() misses a copy on its way, so @nr_doubts is the count from before. */
static void hand_down(struct kw_frames *frames, struct kw_stack *stack, struct task_struct *child,
		      struct list_head *copies, int nr_doubts)
{
	struct kw_shard *shard = shard_of(frames, child->tgid);
	struct kw_frame *copy, *next;

	raw_spin_lock(&shard->lock);
	add_stack(shard, stack, child, 0);
	list_for_each_entry_safe(copy, next, copies, in_stack) {
		copy->is_doubted |= atomic_read(&frames->nr_doubts) != nr_doubts;
		list_del(&copy->in_stack);
		link_frame(stack, bucket_of(shard, child->tgid, &copy->entry), copy);
	}
	raw_spin_unlock(&shard->lock);
}

/* The child returns from the same calls. */
static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct kw_frames *frames = data;
	int nr_doubts = atomic_read(&frames->nr_doubts);
	struct kw_frame *frame, *next;
	struct kw_stack *stack;
	struct copy_need need;
	LIST_HEAD(blanks);
	LIST_HEAD(copies);

	if (child->tgid == parent->tgid)
		return;
	need = measure_copy(frames);
	if (!need.nr_frames)
		return;
	stack = prepare_copy(frames, need, &blanks);
	copy_frames(frames, &blanks, &copies);
	list_for_each_entry_safe(frame, next, &copies, in_stack) {
		if (claim_room(frames, frame->pool))
			continue;
		kw_call_turned_away(frame->pool->probe, KWITNESS_LOSS_TOO_DEEP);
		list_move(&frame->in_stack, &blanks);
	}
	if (stack)
		hand_down(frames, stack, child, &copies, nr_doubts);
	list_for_each_entry_safe(frame, next, &blanks, in_stack)
		free_now(frames, frame);
}

static const struct kw_event events[] = {
	{ "sched_process_exit", on_task_exit },
	{ "sched_process_exec", on_exec },
	{ "sched_process_fork", on_fork },
	{}
};

static void free_shards(struct kw_frames *frames)
{
	vfree(frames->shards);
	kw_charge_end(&frames->charge);
}

int kw_frames_init(struct kw_frames *frames, struct kw_refusal *why)
{
	unsigned int i;
	int err;

	frames->shards = kw_charge_vzalloc(&frames->charge, NR_SHARDS * sizeof(*frames->shards),
					   why);
	if (!frames->shards) {
		free_shards(frames);
		return -ENOMEM;
	}
	raw_spin_lock_init(&frames->left_lock);
	for (i = 0; i < NR_SHARDS; i++) {
		raw_spin_lock_init(&frames->shards[i].lock);
		frames->shards[i].frames = frames;
	}
	err = kw_events_attach(events, frames);
	if (err)
		free_shards(frames);
	return err ? kw_pass_on(why, err) : 0;
}

void kw_frames_spoil(struct kw_frames *frames, pid_t process)
{
	struct kw_shard *shard = shard_of(frames, process);
	struct kw_frame *frame;
	struct kw_stack *stack;

	raw_spin_lock(&shard->lock);
	hlist_for_each_entry(stack, &shard->stacks, in_shard) {
		if (stack->process != process)
			continue;
		list_for_each_entry(frame, &stack->open, in_stack)
			frame->is_spoilt = true;
		list_for_each_entry(frame, &stack->left, in_stack)
			frame->is_spoilt = true;
	}
	raw_spin_unlock(&shard->lock);
}

void kw_frames_doubt_all(struct kw_frames *frames)
{
	struct kw_shard *shard;
	struct kw_stack *stack;

	atomic_inc(&frames->nr_doubts);
	for (shard = frames->shards; shard < frames->shards + NR_SHARDS; shard++) {
		raw_spin_lock(&shard->lock);
		hlist_for_each_entry(stack, &shard->stacks, in_shard) {
			doubt_all(&stack->open);
			doubt_all(&stack->left);
		}
		raw_spin_unlock(&shard->lock);
	}
}

void kw_frames_destroy(struct kw_frames *frames)
{
	struct hlist_node *next;
	struct kw_shard *shard;
	struct kw_stack *stack;

	kw_events_detach(events, frames);
	for (shard = frames->shards; shard < frames->shards + NR_SHARDS; shard++) {
		hlist_for_each_entry_safe(stack, next, &shard->stacks, in_shard) {
			end_stack(stack, false);
			cond_resched();
		}
		kfree(shard->spare_stack);
	}
	free_shards(frames);
	kw_reserve_destroy(&frames->reserve);
}
