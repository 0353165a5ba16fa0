/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which CPUs get a buffer: those that are online, and as many again of those that are not, which
 * is enough for turning SMT on. A virtual machine may have hundreds more that it will never use.
 */
#ifndef KW_SINKS_CPUS_H
#define KW_SINKS_CPUS_H

#include <linux/cpumask.h>

#define KW_FEWEST_SPARE_BUFFERS 4U

static inline unsigned int kw_nr_spare_buffers(void)
{
	return max(num_online_cpus(), KW_FEWEST_SPARE_BUFFERS);
}

static inline unsigned int kw_nr_buffers(void)
{
	return min(num_online_cpus() + kw_nr_spare_buffers(), num_present_cpus());
}

/* To be asked of each present CPU in turn. *@nr_spare starts as kw_nr_spare_buffers(). */
static inline bool kw_gets_buffer(int cpu, unsigned int *nr_spare)
{
	if (cpu_online(cpu))
		return true;
	if (!*nr_spare)
		return false;
	--*nr_spare;
	return true;
}

#endif
