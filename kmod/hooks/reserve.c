// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/slab.h>

#include "core/limits.h"
#include "hooks/reserve.h"

#define UNIT		128
#define NR_UNITS	(KW_FORK_RESERVE / UNIT)

struct block {
	unsigned long nr_units;
	u64 contents[];
};

int kw_reserve_init(struct kw_reserve *reserve)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		return 0;
	raw_spin_lock_init(&reserve->lock);
	reserve->memory = kvzalloc(KW_FORK_RESERVE, GFP_KERNEL_ACCOUNT);
	reserve->taken = bitmap_zalloc(NR_UNITS, GFP_KERNEL_ACCOUNT);
	if (reserve->memory && reserve->taken)
		return 0;
	kw_reserve_destroy(reserve);
	return -ENOMEM;
}

void kw_reserve_destroy(struct kw_reserve *reserve)
{
	kvfree(reserve->memory);
	bitmap_free(reserve->taken);
}

void *kw_reserve_take(struct kw_reserve *reserve, size_t size)
{
	unsigned long first, nr_units = DIV_ROUND_UP(sizeof(struct block) + size, UNIT);
	struct block *block = NULL;

	raw_spin_lock(&reserve->lock);
	first = bitmap_find_next_zero_area(reserve->taken, NR_UNITS, 0, nr_units, 0);
	if (first < NR_UNITS) {
		bitmap_set(reserve->taken, first, nr_units);
		block = reserve->memory + first * UNIT;
		block->nr_units = nr_units;
	}
	raw_spin_unlock(&reserve->lock);
	return block ? block->contents : NULL;
}

bool kw_reserve_give_back(struct kw_reserve *reserve, void *memory)
{
	struct block *block = memory - sizeof(*block);
	unsigned long offset = (unsigned long)block - (unsigned long)reserve->memory;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || offset >= KW_FORK_RESERVE)
		return false;
	raw_spin_lock(&reserve->lock);
	bitmap_clear(reserve->taken, offset / UNIT, block->nr_units);
	raw_spin_unlock(&reserve->lock);
	return true;
}
