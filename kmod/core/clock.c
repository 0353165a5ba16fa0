// SPDX-License-Identifier: GPL-2.0
#include <linux/pvclock_gtod.h>
#include <linux/suspend.h>
#include <linux/timekeeper_internal.h>

#include "core/clock.h"

struct kw_clock kw_clock;

/* The counter may jump during a sleep, before the timekeeper has heard of it. */
static bool is_suspending;

/* Called under the timekeeper's lock whenever it changes: at each tick, or for a new source. */
static int on_time_update(struct notifier_block *block, unsigned long was_set, void *timekeeper)
{
	const struct tk_read_base *mono = &((struct timekeeper *)timekeeper)->tkr_mono;

	if (!kw_arch_counter_is(mono->clock) || mono->shift > KW_CLOCK_SHIFT ||
	    READ_ONCE(is_suspending)) {
		WRITE_ONCE(kw_clock.max_elapsed, 0);
		return NOTIFY_OK;
	}
	WRITE_ONCE(kw_clock.cycles, mono->cycle_last + BIT_ULL(63));
	/* A reader that sees a new term must see that the cycles have changed. */
	smp_wmb();
	kw_clock.base_ns = ktime_to_ns(mono->base) + (mono->xtime_nsec >> mono->shift);
	kw_clock.factor = (u64)mono->mult << (KW_CLOCK_SHIFT - mono->shift);
	kw_clock.max_elapsed = U64_MAX >> fls64(kw_clock.factor);
	/* Pairs with kw_now_quickly(). */
	smp_store_release(&kw_clock.cycles, mono->cycle_last);
	return NOTIFY_OK;
}

/* The timekeeper is updated once more before it stops. */
static int on_power_change(struct notifier_block *block, unsigned long event, void *unused)
{
	WRITE_ONCE(is_suspending, event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
				  event == PM_RESTORE_PREPARE);
	return NOTIFY_OK;
}

static struct notifier_block time_notifier = { .notifier_call = on_time_update };
static struct notifier_block power_notifier = { .notifier_call = on_power_change };

int kw_clock_init(void)
{
	int err = register_pm_notifier(&power_notifier);

	if (err)
		return err;
	err = pvclock_gtod_register_notifier(&time_notifier);
	if (err)
		unregister_pm_notifier(&power_notifier);
	return err;
}

void kw_clock_exit(void)
{
	pvclock_gtod_unregister_notifier(&time_notifier);
	unregister_pm_notifier(&power_notifier);
}
