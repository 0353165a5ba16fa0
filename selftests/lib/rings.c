// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/machine.h"
#include "lib/rings.h"

static struct kwitness_ring *ring_of(const struct session *session, uint32_t cpu)
{
	return (void *)((char *)session->ring + cpu * session->setup.map_size);
}

struct session open_wide_session(uint64_t ring_size)
{
	struct session session = { .device = open_device(), .setup.ring_size = ring_size };
	const struct kwitness_setup *setup = &session.setup;

	if (SEND(session.device, SETUP, &session.setup))
		give_up("cannot set up a session: %m");
	/* An absent CPU is left with zeros, which are an empty ring. */
	session.ring = mmap(NULL, setup->nr_cpus * setup->map_size, PROT_READ,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (uint32_t cpu = 0; cpu < setup->nr_cpus; cpu++) {
		void *at = ring_of(&session, cpu);

		if (mmap(at, setup->map_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			 session.device, (off_t)(cpu * setup->map_size)) == at)
			continue;
		if (errno != ENXIO || mmap(at, setup->map_size, PROT_READ,
					   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != at)
			give_up("cannot map the ring of CPU %u: %m", cpu);
	}
	return session;
}

void close_wide_session(struct session *session)
{
	munmap(session->ring, session->setup.nr_cpus * session->setup.map_size);
	close(session->device);
}

void select_process(const struct session *session, int pid)
{
	struct kwitness_select select = { .pid = pid };

	if (SEND(session->device, SELECT, &select))
		give_up("cannot select process %d: %m", pid);
}

uint64_t drain_rings(const struct session *session,
		     void (*look_at)(const struct kwitness_record *record))
{
	uint64_t count = 0;

	for (uint32_t cpu = 0; cpu < session->setup.nr_cpus; cpu++) {
		struct kwitness_ring *ring = ring_of(session, cpu);
		const char *data = (char *)ring + session->setup.data_offset;
		uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);

		for (; ring->tail != head; count++) {
			const struct kwitness_record *record =
				(const void *)(data + ring->tail % session->setup.ring_size);

			if (record->size < sizeof(*record) || record->size > head - ring->tail ||
			    record->cpu != cpu)
				give_up("CPU %u has a record of %u bytes from CPU %u", cpu,
					record->size, record->cpu);
			look_at(record);
			__atomic_store_n(&ring->tail, ring->tail + record->size, __ATOMIC_RELEASE);
		}
	}
	return count;
}

uint64_t total_lost(const struct kwitness_counts *counts)
{
	uint64_t total = 0;

	for (int cause = 0; cause < KWITNESS_MAX_LOSSES; cause++)
		total += counts->lost[cause];
	return total;
}
