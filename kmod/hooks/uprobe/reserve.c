// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/vmalloc.h>

#include "core/limits.h"
#include "hooks/uprobe/reserve.h"

#define UNIT		128
#define NR_UNITS	(KW_FORK_RESERVE / UNIT)

struct block {
	unsigned long nr_units;
	u64 contents[];
};

int kw_reserve_fill(struct kw_reserve *reserve, struct kw_refusal *why)
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NORETRY | __GFP_NOWARN;
	void *memory;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || reserve->memory)
		return 0;
	reserve->taken = bitmap_zalloc(NR_UNITS, gfp);
	if (!reserve->taken)
		return kw_no_memory(why);
	memory = kw_charge_vzalloc(&reserve->charge, KW_FORK_RESERVE, why);
	if (!memory) {
		kw_reserve_destroy(reserve);
		return -ENOMEM;
	}
	raw_spin_lock_init(&reserve->lock);
	reserve->memory = memory;
	return 0;
}

void kw_reserve_destroy(struct kw_reserve *reserve)
{
	vfree(reserve->memory);
	bitmap_free(reserve->taken);
	kw_charge_end(&reserve->charge);
	*reserve = (struct kw_reserve) {};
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
	unsigned long offset = (unsigned long)memory - (unsigned long)reserve->memory;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || offset >= KW_FORK_RESERVE)
		return false;
	raw_spin_lock(&reserve->lock);
	bitmap_clear(reserve->taken, offset / UNIT, block->nr_units);
	raw_spin_unlock(&reserve->lock);
	return true;
}
