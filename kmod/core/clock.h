/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CLOCK_MONOTONIC in a third of the kernel's instructions: the same sum, from a copy of
 * the timekeeper's terms. Unless its source is the CPU's own counter, the kernel is asked.
 */
#ifndef KW_CORE_CLOCK_H
#define KW_CORE_CLOCK_H

#include <linux/cache.h>
#include <linux/ktime.h>

#include "counter.h"

/* The time is @base_ns when the counter is at @cycles. */
struct kw_clock {
	u64 cycles;		/* half the counter's range away while the rest cannot be used */
	u64 base_ns;
	u64 factor;		/* nanoseconds for a cycle, with KW_CLOCK_SHIFT bits of fraction */
	u64 max_elapsed;	/* before the product overflows; 0 with another source */
} ____cacheline_aligned;

#define KW_CLOCK_SHIFT 32

extern struct kw_clock kw_clock;

/* Returns false if the copied terms cannot be used; then call kw_now(). Any context. */
static __always_inline bool kw_now_quickly(u64 *now)
{
	/* Pairs with the release in on_time_update(). */
	u64 cycles = smp_load_acquire(&kw_clock.cycles);
	u64 elapsed = kw_arch_counter() - cycles;

	if (unlikely(elapsed >= kw_clock.max_elapsed))
		return false;
	*now = kw_clock.base_ns + (elapsed * kw_clock.factor >> KW_CLOCK_SHIFT);
	/* Pairs with the barrier in on_time_update(). */
	smp_rmb();
	/* The barrier makes this a new load, which the compiler may fold into the comparison. */
	return likely(data_race(kw_clock.cycles) == cycles);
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
