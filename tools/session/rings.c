// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/pool.h"
#include "session/rings.h"

/* The module reads the tail for every record, so store it only this often per lap of the ring. */
#define RELEASES_PER_LAP 16

bool rings_map(struct rings *rings, const struct session *session, struct error *error)
{
	const struct kwitness_setup *setup = &session->setup;

	*rings = (struct rings) { .size = setup->ring_size };
	for (u64 cpu = 0; cpu < setup->nr_cpus; cpu++) {
		u8 *mapping = mmap(NULL, setup->map_size, PROT_READ | PROT_WRITE, MAP_SHARED,
				   session->device, (off_t)(cpu * setup->map_size));

		if (mapping == MAP_FAILED && errno == ENXIO)
			continue;
		if (mapping == MAP_FAILED)
			return fail(error, "cannot map the buffers: %s", strerror(errno)) ||
			       hint(error, "lower --buffer, or raise ulimit -v");
		*pool_append(rings->all, rings->count) = (struct ring) {
			.shared = (struct kwitness_ring *)mapping,
			.data = mapping + setup->data_offset,
		};
	}
	return true;
}

static const struct kwitness_record *next_record(const struct rings *rings, const struct ring *ring)
{
	return (const struct kwitness_record *)(ring->data + (ring->tail & (rings->size - 1)));
}

/* The ring whose next record ended first, or NULL if nothing is due. */
static struct ring *earliest(struct rings *rings)
{
	struct ring *first = NULL;
	u64 first_end = 0;
	bool is_due = false;

	for (struct ring *ring = rings->all; ring < rings->all + rings->count; ring++) {
		const struct kwitness_record *record = next_record(rings, ring);

		if (ring->tail == ring->head)
			continue;
		is_due |= ring->tail < ring->due;
		if (!first || record->time_ns + record->duration_ns < first_end) {
			first = ring;
			first_end = record->time_ns + record->duration_ns;
		}
	}
	return is_due ? first : NULL;
}

static void release(struct ring *ring)
{
	__atomic_store_n(&ring->shared->tail, ring->tail, __ATOMIC_RELEASE);
}

bool rings_drain(struct rings *rings, record_handler *handle, void *context)
{
	struct ring *end = rings->all + rings->count, *ring;

	/*
	 * If a thread changed CPU, the first look at the heads may see a record of it and miss an
	 * earlier one. The second look is certain to see that earlier record.
	 */
	for (ring = rings->all; ring < end; ring++)
		ring->due = __atomic_load_n(&ring->shared->head, __ATOMIC_ACQUIRE);
	for (ring = rings->all; ring < end; ring++)
		ring->head = __atomic_load_n(&ring->shared->head, __ATOMIC_ACQUIRE);

	while ((ring = earliest(rings))) {
		const struct kwitness_record *record = next_record(rings, ring);

		if (record->size < sizeof(*record) || record->size % sizeof(u64) ||
		    record->size > min_u64(ring->head - ring->tail, rings->size))
			return false;
		handle(context, record);
		ring->tail += record->size;
		if (ring->tail - ring->shared->tail >= rings->size / RELEASES_PER_LAP)
			release(ring);
	}
	for (ring = rings->all; ring < end; ring++)
		release(ring);
	return true;
}

bool rings_have_lost(struct rings *rings)
{
	u64 before = rings->lost;

	rings->lost = 0;
	for (size_t i = 0; i < rings->count; i++)
		rings->lost += __atomic_load_n(&rings->all[i].shared->lost, __ATOMIC_RELAXED);
	return rings->lost != before;
}
