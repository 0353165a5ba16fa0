// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "core/call.h"
#include "core/footprint.h"

/* A uprobe or a kprobe's slot, and the entries of hash tables. */
#define PLACE_SIZE 512
/* What describes an area of vmalloc's. */
#define AREA_SIZE 192

u64 kw_probe_footprint(const struct kw_description *description)
{
	const struct kw_source *source = &description->source;
	size_t program = sizeof(struct kw_program) +
			 (source->nr_entry_ops + source->nr_return_ops) * sizeof(*source->ops);

	return kmalloc_size_roundup(sizeof(struct kw_probe)) + kmalloc_size_roundup(program) +
	       sizeof(struct kw_counters) * num_possible_cpus() +
	       PLACE_SIZE * (1 + description->user.nr_returns);
}

u64 kw_pool_footprint(u32 nr_calls, size_t data_size)
{
	u64 each = sizeof(struct kretprobe_instance) + data_size;
	unsigned int cpus = num_possible_cpus();

	if (!KW_POOL_IS_PER_CPU)
		return nr_calls * (u64)kmalloc_size_roundup(each);
	/* Each CPU has whole pages, for its share of the instances and a pointer to all of them. */
	return cpus * (AREA_SIZE + PAGE_ALIGN(DIV_ROUND_UP(nr_calls, cpus) * each +
					      roundup_pow_of_two(nr_calls) * sizeof(long)));
}

u64 kw_kretprobe_footprint(const struct kw_probe *probe)
{
	return probe->has_return ? kw_pool_footprint(probe->max_calls, kw_call_size(probe)) : 0;
}
