// SPDX-License-Identifier: GPL-2.0
/*
 * The reader can write to all of a ring. The only thing read back is the tail,
 * and a wrong tail costs that reader its own records, no more.
 */
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/limits.h"
#include "sinks/cpus.h"
#include "sinks/ring.h"

struct kw_rings {
	struct kw_ring __percpu *per_cpu;
	u64 size;
	u64 wakeup_size;
	bool finished;

	bool reader_waits ____cacheline_aligned_in_smp;
	/* A handler may hold a run queue's lock, so it cannot wake anyone itself. */
	struct irq_work wakeup;
	wait_queue_head_t readers;
};

static void wake_later(struct kw_rings *rings)
{
	/* Either kw_rings_poll() sees the new head, or this sees it waiting. */
	smp_mb();
	/* A CPU on its way down would never run the work, and closing would hang. */
	if (READ_ONCE(rings->reader_waits) && cpu_online(smp_processor_id())) {
		WRITE_ONCE(rings->reader_waits, false);
		irq_work_queue(&rings->wakeup);
	}
}

void *kw_rings_claim(struct kw_rings *rings, size_t *room)
{
	struct kw_ring *ring = this_cpu_ptr(rings->per_cpu);

	*room = 0;
	if (!ring->shared)
		return NULL;
	/* The reader is done with everything before the tail that it released. */
	ring->used = min(ring->head - smp_load_acquire(&ring->shared->tail), rings->size);
	*room = rings->size - ring->used;
	return kw_ring_next(ring);
}

void kw_rings_commit(struct kw_rings *rings, size_t size)
{
	struct kw_ring *ring = this_cpu_ptr(rings->per_cpu);
	u64 used = ring->used + size;

	kw_ring_advance(ring, size);
	ring->easy_until = ring->head + rings->wakeup_size -
			   min(used + KW_RING_OVERRUN, rings->wakeup_size);
	if (used >= rings->wakeup_size)
		wake_later(rings);
}

struct kw_ring __percpu *kw_rings_per_cpu(struct kw_rings *rings)
{
	return rings->per_cpu;
}

enum kwitness_loss kw_rings_drop(struct kw_rings *rings)
{
	struct kw_ring *ring = this_cpu_ptr(rings->per_cpu);

	if (!ring->shared)
		return KWITNESS_LOSS_NO_BUFFER;
	WRITE_ONCE(ring->shared->lost, ++ring->lost);
	return KWITNESS_LOSS_BUFFER_FULL;
}

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible_all(&container_of(work, struct kw_rings, wakeup)->readers);
}

__poll_t kw_rings_poll(struct kw_rings *rings, struct file *file, poll_table *table)
{
	__poll_t events = 0;
	u64 enough = rings->wakeup_size;
	int cpu;

	poll_wait(file, &rings->readers, table);
	/* Pairs with the barrier in wake_later(). */
	smp_store_mb(rings->reader_waits, true);
	/* Pairs with kw_rings_finish(): the heads below are final. */
	if (smp_load_acquire(&rings->finished)) {
		events = EPOLLHUP;
		enough = 1;
	}
	for_each_possible_cpu(cpu) {
		const struct kw_ring *ring = per_cpu_ptr(rings->per_cpu, cpu);

		if (ring->shared && READ_ONCE(ring->head) - READ_ONCE(ring->shared->tail) >= enough)
			return events | EPOLLIN | EPOLLRDNORM;
	}
	return events;
}

void kw_rings_finish(struct kw_rings *rings)
{
	/* Pairs with kw_rings_poll(). */
	smp_store_release(&rings->finished, true);
	wake_up_interruptible_all(&rings->readers);
}

u64 kw_rings_head(struct kw_rings *rings, int cpu)
{
	const struct kwitness_ring *shared = per_cpu_ptr(rings->per_cpu, cpu)->shared;

	/* Pairs with kw_rings_commit(). */
	return shared ? smp_load_acquire(&shared->head) : 0;
}

u64 kw_rings_tail(struct kw_rings *rings, int cpu)
{
	const struct kwitness_ring *shared = per_cpu_ptr(rings->per_cpu, cpu)->shared;

	return shared ? shared->tail : 0;
}

const struct kwitness_record *kw_rings_at(struct kw_rings *rings, int cpu, u64 position)
{
	return (void *)per_cpu_ptr(rings->per_cpu, cpu)->shared + PAGE_SIZE +
	       (position & (rings->size - 1));
}

void kw_rings_release(struct kw_rings *rings, int cpu, u64 position)
{
	/* Pairs with kw_rings_claim(). */
	smp_store_release(&per_cpu_ptr(rings->per_cpu, cpu)->shared->tail, position);
}

u64 kw_rings_lost(struct kw_rings *rings)
{
	u64 lost = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		lost += READ_ONCE(per_cpu_ptr(rings->per_cpu, cpu)->lost);
	return lost;
}

int kw_rings_wait(struct kw_rings *rings)
{
	return wait_event_interruptible(rings->readers, kw_rings_poll(rings, NULL, NULL));
}

u64 kw_rings_map_size(const struct kw_rings *rings)
{
	return PAGE_SIZE + 2 * rings->size;
}

int kw_rings_mmap(struct kw_rings *rings, struct vm_area_struct *vma)
{
	unsigned long pages = kw_rings_map_size(rings) >> PAGE_SHIFT;
	unsigned long cpu = vma->vm_pgoff / pages;
	struct kw_ring *ring;

	if (!(vma->vm_flags & VM_SHARED) || vma->vm_pgoff % pages || vma_pages(vma) != pages)
		return -EINVAL;
	if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return -ENXIO;
	ring = per_cpu_ptr(rings->per_cpu, cpu);
	return ring->shared ? remap_vmalloc_range(vma, ring->shared, 0) : -ENXIO;
}

static bool ring_alloc(struct kw_ring *ring, unsigned long data_pages, int node)
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN | __GFP_ZERO;
	unsigned long i;

	ring->pages = kvcalloc(1 + 2 * data_pages, sizeof(*ring->pages), GFP_KERNEL_ACCOUNT);
	if (!ring->pages)
		return false;
	for (i = 0; i <= data_pages; i++) {
		ring->pages[i] = alloc_pages_node(node, gfp, 0);
		if (!ring->pages[i] || fatal_signal_pending(current))
			return false;
		if (i)
			ring->pages[data_pages + i] = ring->pages[i];
		cond_resched();
	}
	ring->shared = vmap(ring->pages, 1 + 2 * data_pages, VM_MAP | VM_USERMAP, PAGE_KERNEL);
	ring->mask = data_pages * PAGE_SIZE - 1;
	return ring->shared;
}

static void ring_free(struct kw_ring *ring, unsigned long data_pages)
{
	unsigned long i;

	vunmap(ring->shared);
	for (i = 0; ring->pages && i <= data_pages && ring->pages[i]; i++) {
		__free_page(ring->pages[i]);
		cond_resched();
	}
	kvfree(ring->pages);
}

u64 kw_rings_footprint(u64 size)
{
	return (PAGE_SIZE + size) * kw_nr_buffers();
}

struct kw_rings *kw_rings_new(u64 size, u64 wakeup_size)
{
	unsigned int nr_spare = kw_nr_spare_buffers();
	struct kw_rings *rings;
	int cpu;

	if (!kw_memory_to_spare(kw_rings_footprint(size)))
		return NULL;
	rings = kzalloc(sizeof(*rings), GFP_KERNEL_ACCOUNT);
	if (!rings)
		return NULL;
	rings->per_cpu = alloc_percpu_gfp(struct kw_ring, GFP_KERNEL_ACCOUNT);
	if (!rings->per_cpu) {
		kfree(rings);
		return NULL;
	}
	rings->size = size;
	/* A ring that has no room for a record without stacks must have woken its reader. */
	rings->wakeup_size = min(wakeup_size, size - KW_MAX_RECORD_SIZE);
	init_irq_work(&rings->wakeup, wake_readers);
	init_waitqueue_head(&rings->readers);

	for_each_present_cpu(cpu) {
		if (kw_gets_buffer(cpu, &nr_spare) &&
		    !ring_alloc(per_cpu_ptr(rings->per_cpu, cpu), size >> PAGE_SHIFT,
				cpu_to_node(cpu))) {
			kw_rings_free(rings);
			return NULL;
		}
	}
	return rings;
}

void kw_rings_free(struct kw_rings *rings)
{
	int cpu;

	if (!rings)
		return;
	irq_work_sync(&rings->wakeup);
	for_each_possible_cpu(cpu)
		ring_free(per_cpu_ptr(rings->per_cpu, cpu), rings->size >> PAGE_SHIFT);
	free_percpu(rings->per_cpu);
	kfree(rings);
}
