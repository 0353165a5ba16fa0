/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A CPU that loses power comes back at a place that it saved earlier, so the calls that it was in
 * never return. A hooked return that is left over is taken for that of the next hooked call.
 */
#ifndef KW_CORE_POWER_H
#define KW_CORE_POWER_H

#include <linux/cpumask.h>
#include <linux/kernel.h>
#include <linux/sched.h>

#include "uapi/kwitness.h"

/* Suspend or hibernation, from when one CPU is left, with interrupts off, until the wake-up. */
static __always_inline bool kw_machine_is_suspending(void)
{
	/* It takes or loses this value only while no other CPU runs. */
	return data_race(system_state) == SYSTEM_SUSPEND;
}

/* Whether the idle task, which must be current, is in a state that powers the CPU down. */
static inline bool kw_cpu_is_suspending(void)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return atomic_read(&current->tracing_graph_pause);
#else
	/* Only that tracer is told when a CPU's idle state is one of these. */
	return IS_ENABLED(CONFIG_CPU_PM) && !in_serving_softirq();
#endif
}

/* Whether a call that begins now might not return, and then why. With preemption off. */
static inline bool kw_may_lose_power(enum kwitness_loss *cause)
{
	bool is_idle = is_idle_task(current);

	if (is_idle && !cpu_online(raw_smp_processor_id())) {
		*cause = KWITNESS_LOSS_CPU_OFFLINE;
		return true;
	}
	*cause = KWITNESS_LOSS_SUSPEND;
	return kw_machine_is_suspending() || (is_idle && kw_cpu_is_suspending());
}

#endif
