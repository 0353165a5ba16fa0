/* SPDX-License-Identifier: GPL-2.0 */
/* See arch/arch.h. */
#ifndef KW_COUNTER_H
#define KW_COUNTER_H

#include <linux/clocksource.h>
#include <asm/time.h>

static __always_inline u64 kw_arch_counter(void)
{
	return get_tb();
}

static inline bool kw_arch_counter_is(const struct clocksource *source)
{
	return source->vdso_clock_mode == VDSO_CLOCKMODE_ARCHTIMER;
}

#endif
