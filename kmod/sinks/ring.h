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
	/* Below this head, a small record neither lacks room nor has to wake the reader. */
	u64 easy_until;
	u64 mask;
	/* One page for this, then the data, then the same data pages again. */
	struct kwitness_ring *shared;
	u64 lost;
	u64 used;		/* at the last claim */
	struct page **pages;
};

#define KW_EASY_SIZE 256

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

/* For the fast path below: it writes KW_EASY_SIZE bytes at most, and never reads the tail. */
struct kw_ring __percpu *kw_rings_per_cpu(struct kw_rings *rings);

static __always_inline bool kw_ring_is_easy(const struct kw_ring *ring)
{
	return ring->head < ring->easy_until;
}

static __always_inline void *kw_ring_next(const struct kw_ring *ring)
{
	return (void *)ring->shared + PAGE_SIZE + (ring->head & ring->mask);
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
