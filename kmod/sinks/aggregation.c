// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

#include "sinks/aggregation.h"
#include "sinks/cpus.h"

#define UNSIGNED_BUCKETS	65
#define SIGNED_BUCKETS		128
#define BYTES_PER_CHAIN		512

/* NULL if there is no room. */
static struct kwitness_tally *append(struct kw_aggregation *agg, struct kw_aggregation_table *table,
				     const struct kw_aggregation_spec *how,
				     const struct kwitness_record *record, u32 hash)
{
	u32 nr_buckets = how->is_signed ? SIGNED_BUCKETS : UNSIGNED_BUCKETS;
	u32 *chain = &table->chains[hash & agg->chain_mask];
	u32 offset = agg->start + table->used;
	struct kwitness_tally *tally = (void *)table + offset;
	u32 head_size = struct_size(tally, buckets, nr_buckets);

	if (head_size + record->size > agg->size - table->used)
		return NULL;
	*tally = (struct kwitness_tally) {
		.size = head_size + record->size,
		.nr_buckets = nr_buckets,
		.internal = { [KW_TALLY_NEXT] = *chain, [KW_TALLY_HASH] = hash },
		.min = how->is_signed ? S64_MAX : U64_MAX,
		.max = how->is_signed ? S64_MIN : 0,
	};
	memset(tally->buckets, 0, nr_buckets * sizeof(*tally->buckets));
	memcpy((void *)tally + head_size, record, record->size);
	*chain = offset;
	WRITE_ONCE(table->used, table->used + tally->size);
	return tally;
}

bool kw_aggregation_add(struct kw_aggregation *agg, const struct kw_aggregation_spec *how,
			const struct kwitness_record *record, enum kwitness_loss *cause)
{
	struct kw_aggregation_table *table = kw_aggregation_table(agg);
	struct kwitness_tally *tally;
	u32 hash;

	if (unlikely(!table)) {
		*cause = KWITNESS_LOSS_NO_BUFFER;
		return false;
	}
	if (how->slot != KW_NO_SLOT && kw_status_bytes(record)[how->slot]) {
		*cause = KWITNESS_LOSS_UNREADABLE;
		return false;
	}
	hash = kw_aggregation_hash(agg, how, how->key_kind, record);
	tally = kw_aggregation_find(agg, table, how, how->key_kind, record, hash) ?:
		append(agg, table, how, record, hash);
	if (unlikely(!tally)) {
		*cause = KWITNESS_LOSS_TOO_MANY_KEYS;
		return false;
	}
	kw_aggregation_count_record(tally, how, record);
	return true;
}

static void do_nothing(void *unused)
{
}

static void swap_table(struct kw_aggregation *agg, unsigned int cpu)
{
	struct kw_aggregation_table **own = per_cpu_ptr(agg->tables, cpu), *full = *own;

	if (!full || !READ_ONCE(full->used))
		return;
	cpus_read_lock();
	/* The CPU must see the spare one emptied. */
	smp_store_release(own, agg->spare);
	/* Handlers run with interrupts off, so none is left in the old table after this IPI. */
	smp_call_function_single(cpu, do_nothing, NULL, true);
	cpus_read_unlock();
	agg->spare = full;
}

int kw_aggregation_take(struct kw_aggregation *agg, struct kwitness_tallies *taken,
			struct kw_refusal *why)
{
	int err = 0;

	if (mutex_lock_killable(&agg->lock))
		return kw_refuse(why, -EINTR, KWITNESS_REASON_INTERRUPTED);
	if (!agg->spare->used && cpu_possible(taken->cpu))
		swap_table(agg, taken->cpu);
	taken->size = agg->spare->used;
	if (copy_to_user(u64_to_user_ptr(taken->buffer), (void *)agg->spare + agg->start,
			 taken->size))
		err = kw_refuse_at(why, -EFAULT, KWITNESS_REASON_POINTER,
				   offsetof(struct kwitness_tallies, buffer));
	else if (taken->size)
		memset(agg->spare, 0, agg->start);
	mutex_unlock(&agg->lock);
	return err;
}

static struct kw_aggregation_table *table_new(const struct kw_aggregation *agg, int node)
{
	struct kw_aggregation_table *table =
		kvmalloc_node(agg->start + agg->size, KW_GFP_TABLE, node);

	return table ? memset(table, 0, agg->start) : NULL;
}

static bool make_tables(struct kw_aggregation *agg)
{
	unsigned int nr_spare = kw_nr_spare_buffers();
	int cpu;

	for_each_present_cpu(cpu) {
		if (!kw_gets_buffer(cpu, &nr_spare))
			continue;
		*per_cpu_ptr(agg->tables, cpu) = table_new(agg, cpu_to_node(cpu));
		if (!*per_cpu_ptr(agg->tables, cpu))
			return false;
	}
	agg->spare = table_new(agg, NUMA_NO_NODE);
	return agg->spare;
}

u64 kw_aggregation_footprint(u64 size)
{
	return size * (kw_nr_buffers() + 1);
}

struct kw_aggregation *kw_aggregation_new(u64 size)
{
	u32 nr_chains = roundup_pow_of_two(size / BYTES_PER_CHAIN);
	struct kw_aggregation *agg;

	if (!kw_memory_to_spare(kw_aggregation_footprint(size)))
		return NULL;
	agg = kzalloc(sizeof(*agg), GFP_KERNEL_ACCOUNT);
	if (!agg)
		return NULL;
	mutex_init(&agg->lock);
	agg->size = size;
	agg->secret = (struct kw_key_secret) { get_random_u64(), get_random_u64() | 1 };
	agg->chain_mask = nr_chains - 1;
	agg->start = ALIGN(struct_size(agg->spare, chains, nr_chains), sizeof(u64));
	agg->tables = alloc_percpu_gfp(struct kw_aggregation_table *, GFP_KERNEL_ACCOUNT);
	if (agg->tables && make_tables(agg))
		return agg;
	kw_aggregation_free(agg);
	return NULL;
}

void kw_aggregation_free(struct kw_aggregation *agg)
{
	int cpu;

	if (!agg)
		return;
	if (agg->tables)
		for_each_possible_cpu(cpu)
			kvfree(*per_cpu_ptr(agg->tables, cpu));
	free_percpu(agg->tables);
	kvfree(agg->spare);
	mutex_destroy(&agg->lock);
	kfree(agg);
}
