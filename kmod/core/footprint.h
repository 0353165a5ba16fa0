/* SPDX-License-Identifier: GPL-2.0 */
/* How many bytes a probe takes, with what the kernel keeps for it. These are estimates. */
#ifndef KW_FOOTPRINT_H
#define KW_FOOTPRINT_H

#include "core/probe.h"

/* A kretprobe's pool of instances, since 6.7. */
#ifdef OBJPOOL_NR_OBJECT_MAX
#define KW_POOL_IS_PER_CPU true
#else
#define KW_POOL_IS_PER_CPU false
#endif

u64 kw_probe_footprint(const struct kw_description *description);
/* The instances of a kretprobe. */
u64 kw_pool_footprint(u32 nr_calls, size_t data_size);
/* The same for a probe, if it gets one. */
u64 kw_kretprobe_footprint(const struct kw_probe *probe);

#endif
