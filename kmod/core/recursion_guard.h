/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A CPU holds this guard, with interrupts off, to work on a record. That gives each ring a single
 * writer and its records the order of their end times, and stops the tracer tracing itself.
 */
#ifndef KW_CORE_RECURSION_GUARD_H
#define KW_CORE_RECURSION_GUARD_H

#include <linux/irqflags.h>
#include <linux/percpu.h>

#include "arch/arch.h"

DECLARE_PER_CPU(bool, kw_recursion_guard);

/* True only in code that the guard's holder has called, or in an NMI that interrupts it. */
static __always_inline bool kw_recursion_guard_is_held(void)
{
	if (KW_ARCH_PERCPU_READ_IS_ATOMIC || !IS_ENABLED(CONFIG_PREEMPTION))
		return this_cpu_read(kw_recursion_guard);
	/* Elsewhere that would turn preemption off and on again. */
	return irqs_disabled() && raw_cpu_read(kw_recursion_guard);
}

/* The guard must be free. Returns the interrupt flags, for putting it. */
static __always_inline unsigned long kw_recursion_guard_get(void)
{
	unsigned long irq_flags;

	local_irq_save(irq_flags);
	raw_cpu_write(kw_recursion_guard, true);
	barrier();
	return irq_flags;
}

static __always_inline void kw_recursion_guard_put(unsigned long irq_flags)
{
	barrier();
	raw_cpu_write(kw_recursion_guard, false);
	local_irq_restore(irq_flags);
}

#endif
