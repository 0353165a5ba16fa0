// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/pool.h"
#include "commands/unfinished.h"

#define BATCH_SIZE (1 << 20)

struct records {
	u8 *bytes;
	size_t size;
};

struct entry {
	u64 time_ns;
	const struct kwitness_record *record;
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static bool read_all(struct session *session, struct records *all)
{
	struct kwitness_unfinished read = {};
	size_t capacity = 0;

	do {
		if (capacity - all->size < BATCH_SIZE) {
			capacity = 2 * capacity + BATCH_SIZE;
			all->bytes = must_realloc(all->bytes, capacity);
		}
		read.buffer = (uintptr_t)(all->bytes + all->size);
		read.size = BATCH_SIZE;
		if (!session_read_unfinished(session, &read))
			return false;
		all->size += read.size;
	} while (read.size);
	return true;
}

bool unfinished_read(struct session *session, record_handler *handle, void *context)
{
	struct records all = {};
	bool is_whole = read_all(session, &all);
	struct entry *entries =
		must_realloc(NULL, (all.size / sizeof(struct kwitness_record) + 1) * sizeof(*entries));
	size_t count = 0;

	for (size_t at = 0; is_whole && at < all.size; at += entries[count++].record->size) {
		const struct kwitness_record *record = (const void *)(all.bytes + at);

		entries[count] = (struct entry) { record->time_ns, record };
	}
	qsort(entries, count, sizeof(*entries), compare_entries);
	for (size_t i = 0; i < count; i++)
		handle(context, entries[i].record);
	free(entries);
	free(all.bytes);
	return is_whole;
}
