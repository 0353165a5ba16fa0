// SPDX-License-Identifier: GPL-2.0
#include <linux/ftrace.h>
#include <linux/hash.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "arch/wrapper.h"
#include "hooks/kprobe/kprobe_batch.h"

#define FEWEST_PROBES 4

struct kw_kprobe_batch {
	struct ftrace_ops ops;
	bool is_registered;
	unsigned int nr_probes, bits;
	struct hlist_head table[];	/* by site */
};

struct message {
	struct kprobe *to;
	struct pt_regs *regs;
	bool has_arrived;
};

/* Armed while it has users. */
static struct kprobe forwarder;
static unsigned int nr_users;
static DEFINE_MUTEX(lock);

static int on_batch_point(struct kprobe *kp, struct pt_regs *regs)
{
	struct message *message = (struct message *)*kw_arch_argument(regs, 0);

	message->has_arrived = true;
	message->to->pre_handler(message->to, message->regs);
	return 0;
}

bool kw_kprobe_batch_forward(struct kprobe *to, struct pt_regs *regs)
{
	struct message message = { to, regs };

	kw_kprobe_batch_point(&message);
	return message.has_arrived;
}

static int register_forwarder(void)
{
	unsigned long point = (unsigned long)kw_kprobe_batch_point, size;
	struct kw_refusal ignored;
	int err = kw_function_size(point, &size, &ignored);

	if (err)
		return err;
	forwarder = (struct kprobe) {
		.addr = (kprobe_opcode_t *)kw_arch_entry_address(point, size),
		.pre_handler = on_batch_point,
	};
	err = register_kprobe(&forwarder);
	/* A trap could recurse, and would pass for an interrupt. */
	if (err || kprobe_ftrace(&forwarder))
		return err;
	unregister_kprobe(&forwarder);
	return -EOPNOTSUPP;
}

int kw_kprobe_batch_get(void)
{
	int err;

	mutex_lock(&lock);
	err = nr_users ? 0 : register_forwarder();
	nr_users += !err;
	mutex_unlock(&lock);
	return err;
}

void kw_kprobe_batch_put(void)
{
	mutex_lock(&lock);
	if (nr_users > 1) {
		nr_users--;
	} else if (disable_kprobe(&forwarder)) {
		/* That needs memory. Unregistering would free what the armed kprobe still uses. */
		pr_err("kwitness: cannot remove the probe on %ps; the module must stay loaded\n",
		       kw_kprobe_batch_point);
		__module_get(THIS_MODULE);
	} else {
		unregister_kprobe(&forwarder);
		nr_users = 0;
	}
	mutex_unlock(&lock);
}

static void on_site(unsigned long site, unsigned long caller, struct ftrace_ops *ops,
		    struct ftrace_regs *regs)
{
	struct kw_kprobe_batch *batch = container_of(ops, struct kw_kprobe_batch, ops);
	struct kw_kprobe *kprobe;

	hlist_for_each_entry(kprobe, &batch->table[hash_long(site, batch->bits)], in_batch) {
		struct kprobe *kp = &kprobe->rp.kp;

		/* ftrace keeps the site of an unloaded module, for whatever is put there next. */
		if ((unsigned long)kp->addr == site && !kprobe_gone(kp) &&
		    !kw_kprobe_batch_forward(kp, ftrace_get_regs(regs)))
			this_cpu_inc(kprobe->probe.counters->missed);
	}
}

static bool can_batch(struct kw_probe *probe)
{
	struct kprobe *kp = &kw_kprobe_of(probe)->rp.kp;

	return probe->hook == &kw_kprobe_hook && !probe->armed && kprobe_ftrace(kp) &&
	       !kprobe_gone(kp) && !kp->post_handler;
}

static void batch_free(struct kw_kprobe_batch *batch)
{
	ftrace_free_filter(&batch->ops);
	kvfree(batch);
}

/* Fills the table and the filter. A module may have gone since the probes were counted. */
static bool take_probes(struct kw_kprobe_batch *batch, struct list_head *probes, unsigned int most)
{
	unsigned long *sites = kvmalloc_array(most, sizeof(*sites), GFP_KERNEL);
	struct kw_probe *probe;
	bool is_taken;

	if (!sites)
		return false;
	list_for_each_entry(probe, probes, list) {
		struct kw_kprobe *kprobe = kw_kprobe_of(probe);
		unsigned long site;

		if (!can_batch(probe))
			continue;
		site = (unsigned long)kprobe->rp.kp.addr;
		hlist_add_head(&kprobe->in_batch, &batch->table[hash_long(site, batch->bits)]);
		sites[batch->nr_probes++] = site;
	}
	/* An empty filter would mean every function. */
	is_taken = batch->nr_probes &&
		   !ftrace_set_filter_ips(&batch->ops, sites, batch->nr_probes, 0, 0);
	kvfree(sites);
	return is_taken;
}

void kw_kprobe_batch_arm(struct list_head *probes)
{
	unsigned int count = 0, bits, bucket;
	struct kw_kprobe_batch *batch;
	struct kw_kprobe *kprobe;
	struct kw_probe *probe;

	list_for_each_entry(probe, probes, list)
		count += can_batch(probe);
	/* The callback has the same dangers as a wrapper's. */
	if (count < FEWEST_PROBES || !KW_CAN_WRAP)
		return;
	bits = order_base_2(2 * count);
	batch = kvzalloc(struct_size(batch, table, BIT(bits)), GFP_KERNEL_ACCOUNT);
	if (!batch)
		return;
	batch->bits = bits;
	batch->ops.func = on_site;
	batch->ops.flags = FTRACE_OPS_FL_SAVE_REGS;
	if (!take_probes(batch, probes, count) || kw_kprobe_batch_get()) {
		batch_free(batch);
		return;
	}
	batch->is_registered = !register_ftrace_function(&batch->ops);
	if (!batch->is_registered) {
		/* It may have been on ftrace's list for a moment. */
		synchronize_rcu_tasks_rude();
		kw_kprobe_batch_put();
		batch_free(batch);
		return;
	}
	for (bucket = 0; bucket < BIT(bits); bucket++) {
		hlist_for_each_entry(kprobe, &batch->table[bucket], in_batch) {
			kprobe->batch = batch;
			kprobe->probe.armed = true;
		}
	}
}

/* Waits for the callback. What it fails to remove is still in use. */
static int unregister(struct kw_kprobe_batch *batch)
{
	int err;

	if (!batch->is_registered)
		return 0;
	err = unregister_ftrace_function(&batch->ops);
	if (err)
		return err;
	kw_kprobe_batch_put();
	batch->is_registered = false;
	return 0;
}

void kw_kprobe_batch_end(struct list_head *probes)
{
	struct kw_probe *probe;

	list_for_each_entry(probe, probes, list) {
		struct kw_kprobe *kprobe = kw_kprobe_of(probe);
		struct kw_kprobe_batch *batch;
		int err;

		if (probe->hook != &kw_kprobe_hook || !kprobe->batch)
			continue;
		batch = kprobe->batch;
		kprobe->batch = NULL;
		err = unregister(batch);
		if (err)
			kw_probe_is_stuck(probe, err);
		else if (!--batch->nr_probes)
			batch_free(batch);
	}
}
