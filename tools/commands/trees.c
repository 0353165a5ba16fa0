// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/map.h"
#include "base/pool.h"
#include "commands/trees.h"

#define MAX_BYTES (128 << 20)

TAILQ_HEAD(helds, held);

struct task {
	u64 key;
	struct helds records;	/* in the order of their ends */
};

struct held {
	TAILQ_ENTRY(held) in_task, in_all;
	struct task *task;
	u64 record[];
};

struct trees {
	struct map tasks;
	struct helds all;
	size_t bytes;
};

static const struct kwitness_record *record_of(const struct held *held)
{
	return (const struct kwitness_record *)held->record;
}

/* An interrupt stays on its CPU, and so does an idle task. */
static u64 key_of(const struct kwitness_record *record)
{
	if (record->tid && record->context == KWITNESS_CONTEXT_TASK)
		return record->tid;
	return ((u64)record->cpu + 1) << 32 | record->context;
}

/* The tasks of other namespaces all have the id 0, and cannot be told apart. */
static bool is_anonymous(const struct kwitness_record *record)
{
	return !record->tid && record->context == KWITNESS_CONTEXT_TASK &&
	       strncmp(record->comm, "swapper/", strlen("swapper/")) != 0;
}

struct trees *trees_new(void)
{
	struct trees *trees = pool_new(struct trees);

	TAILQ_INIT(&trees->all);
	return trees;
}

static void take(struct trees *trees, struct held *held, tree_handler *handle, void *context)
{
	struct task *task = held->task;

	handle(context, record_of(held));
	trees->bytes -= sizeof(*held) + record_of(held)->size;
	TAILQ_REMOVE(&trees->all, held, in_all);
	TAILQ_REMOVE(&task->records, held, in_task);
	free(held);
	if (!TAILQ_EMPTY(&task->records))
		return;
	map_remove(&trees->tasks, task->key);
	free(task);
}

static void take_oldest(struct trees *trees, size_t left, tree_handler *handle, void *context)
{
	for (struct held *held = TAILQ_FIRST(&trees->all), *next; held && trees->bytes > left;
	     held = next) {
		next = TAILQ_NEXT(held, in_all);
		take(trees, held, handle, context);
	}
}

void trees_hold(struct trees *trees, const struct kwitness_record *inner, tree_handler *lose,
		void *context)
{
	struct task *task = map_find(&trees->tasks, key_of(inner));
	struct held *held;

	if (is_anonymous(inner)) {
		lose(context, inner);
		return;
	}
	if (!task) {
		task = must_realloc(NULL, sizeof(*task));
		task->key = key_of(inner);
		TAILQ_INIT(&task->records);
		map_put(&trees->tasks, task);
	}
	held = must_realloc(NULL, sizeof(*held) + inner->size);
	held->task = task;
	memcpy(held->record, inner, inner->size);
	TAILQ_INSERT_TAIL(&task->records, held, in_task);
	TAILQ_INSERT_TAIL(&trees->all, held, in_all);
	trees->bytes += sizeof(*held) + inner->size;
	take_oldest(trees, MAX_BYTES, lose, context);
}

void trees_take(struct trees *trees, const struct kwitness_record *outer, u64 since_ns,
		tree_handler *handle, void *context)
{
	struct task *task = map_find(&trees->tasks, key_of(outer));
	struct held *first = NULL;

	for (struct held *held = task ? TAILQ_LAST(&task->records, helds) : NULL;
	     held && record_of(held)->time_ns >= since_ns; held = TAILQ_PREV(held, helds, in_task))
		first = held;
	for (struct held *next; first; first = next) {
		next = TAILQ_NEXT(first, in_task);
		take(trees, first, handle, context);
	}
}

void trees_take_all(struct trees *trees, tree_handler *handle, void *context)
{
	take_oldest(trees, 0, handle, context);
}
