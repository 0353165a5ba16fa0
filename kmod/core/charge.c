// SPDX-License-Identifier: GPL-2.0
#include <linux/memcontrol.h>
#include <linux/mutex.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/charge.h"
#include "core/limits.h"

/* The charges of one cgroup. */
struct kw_ledger {
	struct list_head node;
	struct mem_cgroup *cgroup;	/* NULL on a kernel without them */
	unsigned long nr_charges;
	u64 bytes;
};

static DEFINE_MUTEX(lock);
static LIST_HEAD(ledgers);
static u64 total;

#ifdef CONFIG_MEMCG

static u64 total_in(struct mem_cgroup *cgroup)
{
	struct kw_ledger *ledger;
	u64 bytes = 0;

	list_for_each_entry(ledger, &ledgers, node)
		if (mem_cgroup_is_descendant(ledger->cgroup, cgroup))
			bytes += ledger->bytes;
	return bytes;
}

static bool cgroups_have_room(struct mem_cgroup *cgroup, u64 more)
{
	for (; cgroup; cgroup = parent_mem_cgroup(cgroup))
		if (PFN_UP(total_in(cgroup) + more) > READ_ONCE(cgroup->memory.max))
			return false;
	return true;
}

#else

static bool cgroups_have_room(struct mem_cgroup *cgroup, u64 more)
{
	return true;
}

#endif

/* NULL if there is not the memory. */
static struct kw_ledger *own_ledger(void)
{
	/* That is the one that the task acts for, or else its own. */
	struct mem_cgroup *cgroup = get_mem_cgroup_from_mm(NULL);
	struct kw_ledger *ledger;

	list_for_each_entry(ledger, &ledgers, node) {
		if (ledger->cgroup == cgroup) {
			mem_cgroup_put(cgroup);
			return ledger;
		}
	}
	/* A full cgroup must not hold up all others under the lock. */
	ledger = kzalloc(sizeof(*ledger), GFP_KERNEL);
	if (!ledger) {
		mem_cgroup_put(cgroup);
		return NULL;
	}
	ledger->cgroup = cgroup;
	list_add(&ledger->node, &ledgers);
	return ledger;
}

static int check_room(const struct kw_ledger *ledger, u64 more, struct kw_refusal *why)
{
	if (!cgroups_have_room(ledger->cgroup, more))
		return kw_refuse(why, -ENOMEM, KWITNESS_REASON_CGROUP_LIMIT);
	if (total + more > kw_max_memory())
		return kw_refuse(why, -ENOMEM, KWITNESS_REASON_MEMORY_LIMIT);
	return 0;
}

static void book(struct kw_charge *charge, u64 bytes)
{
	charge->ledger->bytes += bytes - charge->bytes;
	total += bytes - charge->bytes;
	charge->bytes = bytes;
}

static int set(struct kw_charge *charge, u64 bytes, struct kw_refusal *why)
{
	int err;

	if (!charge->ledger) {
		charge->ledger = own_ledger();
		if (!charge->ledger)
			return kw_no_memory(why);
		charge->ledger->nr_charges++;
	}
	err = bytes > charge->bytes ? check_room(charge->ledger, bytes - charge->bytes, why) : 0;
	if (!err)
		book(charge, bytes);
	return err;
}

int kw_charge_set(struct kw_charge *charge, u64 bytes, struct kw_refusal *why)
{
	int err;

	mutex_lock(&lock);
	err = set(charge, bytes, why);
	mutex_unlock(&lock);
	return err;
}

void kw_charge_end(struct kw_charge *charge)
{
	struct kw_ledger *ledger = charge->ledger;

	if (!ledger)
		return;
	mutex_lock(&lock);
	book(charge, 0);
	charge->ledger = NULL;
	if (!--ledger->nr_charges) {
		list_del(&ledger->node);
		mem_cgroup_put(ledger->cgroup);
		kfree(ledger);
	}
	mutex_unlock(&lock);
}

int kw_charge_for(struct kw_charge *charge, u64 bytes,
		  int (*allocate)(void *data, struct kw_refusal *why), void *data,
		  struct kw_refusal *why)
{
	u64 before = charge->bytes;
	int err = kw_charge_set(charge, before + bytes, why);

	if (err)
		return err;
	err = kw_memory_to_spare(bytes) ? allocate(data, why) : kw_no_memory(why);
	if (err)
		kw_charge_set(charge, before, why);
	return err;
}

struct area {
	size_t size;
	void *start;
};

static int allocate_area(void *data, struct kw_refusal *why)
{
	struct area *area = data;

	area->start = __vmalloc(area->size,
				GFP_KERNEL_ACCOUNT | __GFP_NORETRY | __GFP_NOWARN | __GFP_ZERO);
	return area->start ? 0 : kw_no_memory(why);
}

void *kw_charge_vzalloc(struct kw_charge *charge, size_t size, struct kw_refusal *why)
{
	struct area area = { size };

	kw_charge_for(charge, size, allocate_area, &area, why);
	return area.start;
}

struct mem_cgroup *kw_charge_act_for(const struct kw_charge *charge)
{
	return set_active_memcg(charge->ledger->cgroup);
}

void kw_charge_stop_acting(struct mem_cgroup *before)
{
	set_active_memcg(before);
}

void *kw_charge_alloc(const struct kw_charge *charge, size_t size, gfp_t gfp)
{
	struct mem_cgroup *before = set_active_memcg(charge->ledger->cgroup);
	void *memory = kmalloc(size, gfp | __GFP_ACCOUNT);

	set_active_memcg(before);
	return memory;
}
