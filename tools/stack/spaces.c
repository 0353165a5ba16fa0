// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "stack/spaces.h"

/* A process can still hit probes for a moment after its exit has been reported. */
#define SWEEP_INTERVAL NS_PER_SECOND

/* @change is 1 or -1. */
static void count_user(const struct space *space, struct mapped_file *file, int change)
{
	if (!file)
		return;
	file->nr_users += (size_t)change;
	if (!space->exit_ns)
		file->nr_running += (size_t)change;
}

static void count_users(const struct space *space, int change)
{
	for (size_t i = 0; i < space->count; i++)
		count_user(space, space->regions[i].file, change);
}

static void add_region(struct space *space, struct region region)
{
	count_user(space, region.file, 1);
	space->regions[space->count++] = region;
}

static void clear(struct space *space)
{
	count_users(space, -1);
	free(space->regions);
	space->regions = NULL;
	space->count = 0;
}

static void map_region(struct space *space, struct region fresh)
{
	struct space old = *space;
	size_t i = 0;

	space->regions = must_realloc(NULL, (old.count + 2) * sizeof(fresh));
	space->count = 0;
	for (; i < old.count && old.regions[i].start < fresh.start; i++) {
		struct region below = old.regions[i];

		below.end = min_u64(below.end, fresh.start);
		add_region(space, below);
	}
	add_region(space, fresh);
	for (i -= !!i; i < old.count; i++) {
		struct region above = old.regions[i];

		above.start = max_u64(above.start, fresh.end);
		above.offset += above.start - old.regions[i].start;
		if (above.start < above.end)
			add_region(space, above);
	}
	clear(&old);
}

static struct space *space_for(struct spaces *spaces, const struct kwitness_mapping *change)
{
	struct space *space = map_find(&spaces->by_process, change->process);

	if (!space) {
		space = must_realloc(NULL, sizeof(*space));
		*space = (struct space) { .process = change->process, .image = change->image };
		map_put(&spaces->by_process, space);
	}
	/* A listing of existing mappings may arrive after an exec, and is then stale. */
	if (change->was_there && !space->exit_ns && (int32_t)(change->image - space->image) < 0)
		return NULL;
	if (space->image != change->image || change->change == KWITNESS_MAPPING_FORK) {
		clear(space);
		generated_free(space->generated);
		space->generated = NULL;
	}
	space->generated = generated_note(space->generated, change);
	space->image = change->image;
	space->pid = (pid_t)change->pid;
	count_users(space, -1);
	space->exit_ns = change->change == KWITNESS_MAPPING_EXIT ? change->time_ns : 0;
	count_users(space, 1);
	return space;
}

static void inherit(struct space *space, const struct space *parent)
{
	if (!parent || !parent->count)
		return;
	space->regions = must_realloc(NULL, parent->count * sizeof(*space->regions));
	for (size_t i = 0; i < parent->count; i++)
		add_region(space, parent->regions[i]);
}

/* Frees a process that ended before *@before_ns, or any process if that is NULL. */
static bool drop_if_ended(void *entry, void *before_ns)
{
	struct space *space = entry;

	if (before_ns && (!space->exit_ns || space->exit_ns >= *(u64 *)before_ns))
		return false;
	clear(space);
	generated_free(space->generated);
	free(space);
	return true;
}

static void apply(struct spaces *spaces, const struct kwitness_mapping *change,
		  struct mapped_file *file)
{
	struct space *space;

	if (change->change == KWITNESS_MAPPING_RESET) {
		map_sweep(&spaces->by_process, drop_if_ended, NULL);
		spaces->nr_resets++;
		return;
	}
	space = space_for(spaces, change);
	if (space && change->change == KWITNESS_MAPPING_FORK)
		inherit(space, spaces_find(spaces, change->parent, change->image));
	else if (space && change->start < change->end)
		map_region(space, (struct region) {
			change->start, change->end, change->offset, change->time_ns, file
		});
}

static bool take_next(struct spaces *spaces)
{
	if (spaces->next.change)
		return true;
	spaces->is_drained = spaces->is_drained ||
			     !session_next_mapping(spaces->files.session, &spaces->next) ||
			     !spaces->next.change;
	if (spaces->is_drained)
		return false;
	spaces->next_file = mapped_file_get(&spaces->files, &spaces->next);
	if (spaces->next_file)
		spaces->next_file->nr_users++;
	return true;
}

void spaces_advance(struct spaces *spaces, u64 time_ns)
{
	/* Existing mappings carry the time when they were listed, so they are applied at once. */
	while (take_next(spaces) && (spaces->next.time_ns <= time_ns || spaces->next.was_there)) {
		apply(spaces, &spaces->next, spaces->next_file);
		if (spaces->next_file)
			spaces->next_file->nr_users--;
		spaces->next.change = KWITNESS_MAPPING_NONE;
	}
	mapped_files_trim(&spaces->files);
	if (time_ns != UINT64_MAX && time_ns > spaces->swept_ns + SWEEP_INTERVAL) {
		map_sweep(&spaces->by_process, drop_if_ended, &spaces->swept_ns);
		mapped_files_sweep(&spaces->files);
		spaces->swept_ns = time_ns;
	}
}

const struct space *spaces_find(const struct spaces *spaces, u32 process, u32 image)
{
	const struct space *space = map_find(&spaces->by_process, process);

	return space && space->image == image ? space : NULL;
}

static int compare_to_region(const void *key, const void *element)
{
	const struct region *region = element;
	u64 address = *(const u64 *)key;

	return (address >= region->end) - (address < region->start);
}

const struct region *space_region(const struct space *space, u64 address, u64 time_ns)
{
	const struct region *region = space && space->count ?
		bsearch(&address, space->regions, space->count, sizeof(*region),
			compare_to_region) : NULL;

	return region && region->since_ns <= time_ns ? region : NULL;
}
