/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CLOCK_MONOTONIC in a third of the kernel's instructions: the same sum, from a copy of
 * the timekeeper's terms. Unless its source is the CPU's own counter, the kernel is asked.
 */
#ifndef KW_CORE_CLOCK_H
#define KW_CORE_CLOCK_H

#include <linux/cache.h>
#include <linux/timekeeping.h>

#include "counter.h"

struct kw_clock {
	u32 sequence;		/* odd while the rest cannot be used */
	u32 shift;
	u64 cycles, factor, fraction, base_ns;
} ____cacheline_aligned;

extern struct kw_clock kw_clock;

/* False if only kw_now() can tell. Any context. */
static __always_inline bool kw_now_quickly(u64 *now)
{
	/* Pairs with the release in on_time_update(). */
	u32 sequence = smp_load_acquire(&kw_clock.sequence);
	s64 elapsed;

	if (unlikely(sequence & 1))
		return false;
	elapsed = kw_arch_counter() - kw_clock.cycles;
	*now = kw_clock.base_ns +
	       ((elapsed * kw_clock.factor + kw_clock.fraction) >> kw_clock.shift);
	/* Pairs with the barrier in on_time_update(). */
	smp_rmb();
	return likely(elapsed >= 0 && READ_ONCE(kw_clock.sequence) == sequence);
}

/* This may call functions that can be traced. */
static __always_inline u64 kw_now(void)
{
	u64 now;

	return kw_now_quickly(&now) ? now : ktime_get_mono_fast_ns();
}

int kw_clock_init(void);
void kw_clock_exit(void);

#endif
