// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/pool.h"
#include "stack/stacks.h"
#include "stack/unwind.h"
#include "stack/user_site.h"

/* A call that is lost after its entry never claims its stack, so the oldest ones are dropped. */
#define MAX_FRAMES_WAITING (16 << 20)

struct waiting_stack {
	u64 token;
	u64 number;
	struct stack stack;
};

static const struct frame_site *entry_site(const struct stacks *stacks, const struct place *place)
{
	if (place->offset || place->line || place_is_tracepoint(place) ||
	    place_is_usdt(place) || place_is_sample(place))
		return NULL;
	if (place->binary)
		return stacks->has_user ? user_entry_site(place) : NULL;
	return place->layout.kernel_stack.has_slot ?
		kernel_entry_site(stacks->of_kernel.kernel, place) : NULL;
}

static void prepare_new_places(struct stacks *stacks)
{
	while (stacks->nr_entries < stacks->output->nr_places) {
		const struct place *place = &stacks->output->places[stacks->nr_entries];

		/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers. */
		*pool_append(stacks->entries, stacks->nr_entries) = entry_site(stacks, place);
		/* Opening the DWARF takes long enough to fill a buffer. */
		if (place->layout.kernel_stack.has_slot && !place->binary)
			object_debug(&stacks->of_kernel.kernel->core);
	}
}

void stacks_prepare(struct stacks *stacks)
{
	prepare_new_places(stacks);
	if (stacks->has_user)
		spaces_advance(&stacks->spaces, UINT64_MAX);
}

void stacks_begin_batch(struct stacks *stacks)
{
	prepare_new_places(stacks);
	stacks->spaces.is_drained = false;
}

void stacks_end_batch(struct stacks *stacks, u64 settled_ns)
{
	if (stacks->has_user)
		spaces_advance(&stacks->spaces, settled_ns);
}

static void release(struct stacks *stacks, struct waiting_stack *waiting)
{
	stacks->nr_frames_waiting -= waiting->stack.capacity;
	for (size_t i = 0; i < waiting->stack.count; i++)
		site_put(waiting->stack.frames[i].site);
	free(waiting->stack.frames);
	free(waiting);
}

static bool drop_if_old(void *entry, void *context)
{
	struct waiting_stack *waiting = entry;
	struct stacks *stacks = context;
	bool is_old = waiting->number < stacks->oldest_kept;

	if (is_old)
		release(stacks, waiting);
	return is_old;
}

bool stacks_take(struct stacks *stacks, const struct place *place,
		 const struct kwitness_record *record)
{
	const struct output *output = stacks->output;
	struct unwinding unwinding = {
		.spaces = &stacks->spaces,
		.time_ns = record->time_ns,
		.realtime_ns = output->start_realtime_ns + (record->time_ns - output->start_ns),
		.entry = place->binary ? stacks->entries[place->id - 1] : NULL,
		.entry_address = place->address,
	};
	struct waiting_stack *waiting;

	if (!snapshot_open(&unwinding.snapshot, record))
		return false;
	if (stacks->nr_frames_waiting > MAX_FRAMES_WAITING) {
		stacks->oldest_kept = stacks->nr_taken - map_count(&stacks->waiting) / 2;
		map_sweep(&stacks->waiting, drop_if_old, stacks);
	}
	waiting = must_realloc(NULL, sizeof(*waiting));
	*waiting = (struct waiting_stack) {
		.token = unwinding.snapshot.head->token, .number = stacks->nr_taken++
	};
	unwind_user_stack(&unwinding, &waiting->stack);
	for (size_t i = 0; i < waiting->stack.count; i++)
		site_hold(waiting->stack.frames[i].site);
	stacks->nr_frames_waiting += waiting->stack.capacity;
	map_put(&stacks->waiting, waiting);
	return true;
}

static void drop_token(struct stacks *stacks, u64 token)
{
	struct waiting_stack *waiting = map_find(&stacks->waiting, token);

	if (waiting) {
		map_remove(&stacks->waiting, token);
		release(stacks, waiting);
	}
}

bool stacks_drop(struct stacks *stacks, const struct kwitness_record *record)
{
	if (record->size < sizeof(*record) + sizeof(*record->slots))
		return false;
	drop_token(stacks, record->slots[0]);
	return true;
}

void stacks_forget(struct stacks *stacks, const struct place *place,
		   const struct kwitness_record *record)
{
	bool is_shared = false;
	u64 token = place->layout.user_stack.has_slot ?
		    record_user_stack(record, &place->layout, &is_shared) : 0;

	if (token && !is_shared)
		drop_token(stacks, token);
}

static const struct stack *only_gap(enum gap gap)
{
	static struct frame frame;
	static const struct stack stack = { .frames = &frame, .count = 1 };

	frame.gap = gap;
	return &stack;
}

static const struct stack *user_stack_of(struct stacks *stacks, const struct place *place,
					 const struct kwitness_record *record)
{
	bool is_shared;
	u64 token = record_user_stack(record, &place->layout, &is_shared);
	struct waiting_stack *waiting = map_find(&stacks->waiting, token);
	const struct frame *last;

	if (stacks->in_use)
		release(stacks, stacks->in_use);
	stacks->in_use = is_shared ? NULL : waiting;
	if (!waiting)
		return only_gap(token ? GAP_LOST : GAP_UNAVAILABLE);
	if (!is_shared)
		map_remove(&stacks->waiting, token);
	last = &waiting->stack.frames[waiting->stack.count - 1];
	stacks->nr_truncated += !last->site && last->gap == GAP_TRUNCATED;
	return &waiting->stack;
}

void stacks_present(struct stacks *stacks, const struct place *place,
		    const struct kwitness_record *record)
{
	const struct frame_site *entry = place->binary ? NULL : stacks->entries[place->id - 1];
	struct output *output = stacks->output;

	if (place->layout.kernel_stack.has_slot)
		output->kernel_stack = kernel_stack_of(&stacks->of_kernel, entry, place, record);
	if (place->layout.user_stack.has_slot)
		output->user_stack = user_stack_of(stacks, place, record);
}

void stacks_advise(const struct stacks *stacks)
{
	if (stacks->nr_truncated)
		notice("%llu user stack%s went past what was copied; --stack-size copies more",
		       (unsigned long long)stacks->nr_truncated, plural(stacks->nr_truncated));
	if (stacks->spaces.nr_resets)
		notice("processes mapped code faster than it was read: some user stacks end early");
}
