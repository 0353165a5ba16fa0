/* SPDX-License-Identifier: GPL-2.0 */
/* One ring of records per CPU, mapped by the reader. */
#ifndef KW_RING_H
#define KW_RING_H

#include <linux/poll.h>

#include "uapi/kwitness.h"

struct kw_rings;

/* One CPU's. */
struct kw_ring {
	u64 head;
	/* A record that ends below this head neither lacks room nor has to wake the reader. */
	u64 easy_until;
	u64 mask;
	/* One page for this, then the data, then the same data pages again. */
	struct kwitness_ring *shared;
	u64 lost;
	u64 used;		/* at the last claim */
	struct page **pages;
};

/* kw_ring_copy() reads and writes less than this beyond the end of a record. */
#define KW_RING_OVERRUN 64

/* @size is a power of two of at least a page. NULL if there is not the memory. */
struct kw_rings *kw_rings_new(u64 size, u64 wakeup_size);
u64 kw_rings_footprint(u64 size);

/* No writer may be left. Mapped pages live on until they are unmapped. */
void kw_rings_free(struct kw_rings *rings);

/*
 * Any context, with interrupts off and no other writer on this CPU. A claim gives the
 * free part of the CPU's ring, which may be nothing. One of the other two follows it.
 */
void *kw_rings_claim(struct kw_rings *rings, size_t *room);
void kw_rings_commit(struct kw_rings *rings, size_t size);
/* Returns the cause to count. */
enum kwitness_loss kw_rings_drop(struct kw_rings *rings);

/* For the fast path below, which never reads the tail. */
struct kw_ring __percpu *kw_rings_per_cpu(struct kw_rings *rings);

static __always_inline bool kw_ring_is_easy(const struct kw_ring *ring, size_t size)
{
	return ring->head + size < ring->easy_until;
}

static __always_inline void *kw_ring_next(const struct kw_ring *ring)
{
	return (void *)ring->shared + PAGE_SIZE + (ring->head & ring->mask);
}

/* Copies all but the probe and the CPU. Whole blocks are quicker than counting words. */
static __always_inline void kw_ring_copy(struct kwitness_record *to,
					 const struct kwitness_record *from, size_t size)
{
	const unsigned long first_block = 6, block = 4;
	unsigned long i, at;

	*(u64 *)to = *(u64 *)from;
	*(u64 *)&to->pid = *(u64 *)&from->pid;
	to->time_ns = from->time_ns;
	to->duration_ns = from->duration_ns;
	__builtin_memcpy(to->comm, from->comm, sizeof(to->comm));
#pragma GCC unroll 6
	for (i = 0; i < first_block; i++)
		to->slots[i] = READ_ONCE(from->slots[i]);
	for (at = first_block; unlikely(at * sizeof(u64) + sizeof(*to) < size); at += block) {
#pragma GCC unroll 4
		for (i = 0; i < block; i++)
			to->slots[at + i] = READ_ONCE(from->slots[at + i]);
	}
}

static __always_inline void kw_ring_advance(struct kw_ring *ring, size_t size)
{
	u64 head = ring->head + size;

	WRITE_ONCE(ring->head, head);
	/* The record is whole before the reader can see it. */
	smp_store_release(&ring->shared->head, head);
}

/* Tells readers that no more records will come. */
void kw_rings_finish(struct kw_rings *rings);

/* For a reader in the kernel, of rings that nobody has mapped. Positions count bytes. */
u64 kw_rings_head(struct kw_rings *rings, int cpu);
u64 kw_rings_tail(struct kw_rings *rings, int cpu);
const struct kwitness_record *kw_rings_at(struct kw_rings *rings, int cpu, u64 position);
void kw_rings_release(struct kw_rings *rings, int cpu, u64 position);
u64 kw_rings_lost(struct kw_rings *rings);
/* Until kw_rings_poll() has something, or a signal comes. */
int kw_rings_wait(struct kw_rings *rings);

u64 kw_rings_map_size(const struct kw_rings *rings);
int kw_rings_mmap(struct kw_rings *rings, struct vm_area_struct *vma);
__poll_t kw_rings_poll(struct kw_rings *rings, struct file *file, poll_table *table);

#endif
