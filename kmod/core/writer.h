/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A CPU works on one record at a time, with interrupts off. That gives each ring a single
 * writer and its records the order of their end times, and stops the tracer tracing itself.
 */
#ifndef KW_CORE_WRITER_H
#define KW_CORE_WRITER_H

#include <linux/irqflags.h>
#include <linux/percpu.h>

#include "arch/arch.h"

DECLARE_PER_CPU(bool, kw_writing);

/* True only in code that the writer has called, or in an NMI that interrupts it. */
static __always_inline bool kw_writer_is_busy(void)
{
	if (KW_ARCH_PERCPU_READ_IS_ATOMIC || !IS_ENABLED(CONFIG_PREEMPTION))
		return this_cpu_read(kw_writing);
	/* Elsewhere that would turn preemption off and on again. */
	return irqs_disabled() && raw_cpu_read(kw_writing);
}

/* It must not be busy. */
static __always_inline unsigned long kw_writer_get(void)
{
	unsigned long irq_flags;

	local_irq_save(irq_flags);
	raw_cpu_write(kw_writing, true);
	barrier();
	return irq_flags;
}

static __always_inline void kw_writer_put(unsigned long irq_flags)
{
	barrier();
	raw_cpu_write(kw_writing, false);
	local_irq_restore(irq_flags);
}

#endif
