// SPDX-License-Identifier: GPL-2.0
#include <linux/ftrace.h>
#include <linux/hash.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "arch/wrapper.h"
#include "hooks/relay.h"

#define FEWEST_PROBES 4

struct kw_relay {
	struct ftrace_ops ops;
	struct kprobe kp;
	bool is_registered;
	unsigned int nr_probes, bits;
	struct hlist_head table[];	/* by site */
};

struct message {
	struct kw_relay *relay;
	struct kprobe *to;
	struct pt_regs *regs;
	bool has_arrived;
};

static int on_relay_point(struct kprobe *kp, struct pt_regs *regs)
{
	struct message *message = (struct message *)*kw_arch_argument(regs, 0);

	/* Each relay has a kprobe at this one place. */
	if (kp == &message->relay->kp) {
		message->has_arrived = true;
		message->to->pre_handler(message->to, message->regs);
	}
	return 0;
}

static void on_site(unsigned long site, unsigned long caller, struct ftrace_ops *ops,
		    struct ftrace_regs *regs)
{
	struct kw_relay *relay = container_of(ops, struct kw_relay, ops);
	struct kw_probe *probe;

	hlist_for_each_entry(probe, &relay->table[hash_long(site, relay->bits)], in_relay) {
		struct message message = { relay, &probe->hook.kp, ftrace_get_regs(regs) };

		/* ftrace keeps the site of an unloaded module, for whatever is put there next. */
		if ((unsigned long)message.to->addr != site || kprobe_gone(message.to))
			continue;
		kw_relay_point(&message);
		if (!message.has_arrived)
			this_cpu_inc(probe->counters->missed);
	}
}

static bool can_relay(struct kw_probe *probe)
{
	struct kprobe *kp = &probe->hook.kp;

	/* One that is still wrapped may have failed to register its kretprobe. */
	return !probe->armed && !probe->wrapping.stub && kprobe_ftrace(kp) && !kprobe_gone(kp) &&
	       !kp->post_handler;
}

static void relay_free(struct kw_relay *relay)
{
	ftrace_free_filter(&relay->ops);
	kvfree(relay);
}

static bool register_own_kprobe(struct kw_relay *relay)
{
	unsigned long point = (unsigned long)kw_relay_point, size;
	struct kw_refusal ignored;

	if (kw_function_size(point, &size, &ignored))
		return false;
	relay->kp.addr = (kprobe_opcode_t *)kw_arch_entry_address(point, size);
	relay->kp.pre_handler = on_relay_point;
	if (register_kprobe(&relay->kp))
		return false;
	/* A trap could recurse, and would pass for an interrupt. */
	if (kprobe_ftrace(&relay->kp))
		return true;
	unregister_kprobe(&relay->kp);
	return false;
}

/* Fills the table and the filter. A module may have gone since the probes were counted. */
static bool take_probes(struct kw_relay *relay, struct list_head *probes, unsigned int most)
{
	unsigned long *sites = kvmalloc_array(most, sizeof(*sites), GFP_KERNEL);
	struct kw_probe *probe;
	bool is_taken;

	if (!sites)
		return false;
	list_for_each_entry(probe, probes, list) {
		unsigned long site = (unsigned long)probe->hook.kp.addr;

		if (!can_relay(probe))
			continue;
		hlist_add_head(&probe->in_relay, &relay->table[hash_long(site, relay->bits)]);
		sites[relay->nr_probes++] = site;
	}
	/* An empty filter would mean every function. */
	is_taken = relay->nr_probes &&
		   !ftrace_set_filter_ips(&relay->ops, sites, relay->nr_probes, 0, 0);
	kvfree(sites);
	return is_taken;
}

void kw_relay_all(struct list_head *probes)
{
	unsigned int count = 0, bits, bucket;
	struct kw_relay *relay;
	struct kw_probe *probe;

	list_for_each_entry(probe, probes, list)
		count += can_relay(probe);
	/* The callback has the same dangers as a wrapper's. */
	if (count < FEWEST_PROBES || !KW_CAN_WRAP)
		return;
	bits = order_base_2(2 * count);
	relay = kvzalloc(struct_size(relay, table, BIT(bits)), GFP_KERNEL_ACCOUNT);
	if (!relay)
		return;
	relay->bits = bits;
	relay->ops.func = on_site;
	relay->ops.flags = FTRACE_OPS_FL_SAVE_REGS;
	if (!take_probes(relay, probes, count) || !register_own_kprobe(relay)) {
		relay_free(relay);
		return;
	}
	relay->is_registered = !register_ftrace_function(&relay->ops);
	if (!relay->is_registered) {
		/* It may have been on ftrace's list for a moment. */
		synchronize_rcu_tasks_rude();
		unregister_kprobe(&relay->kp);
		relay_free(relay);
		return;
	}
	for (bucket = 0; bucket < BIT(bits); bucket++) {
		hlist_for_each_entry(probe, &relay->table[bucket], in_relay) {
			probe->relay = relay;
			probe->armed = true;
		}
	}
}

/* Waits for the callback. What it fails to remove is still in use. */
static int unregister(struct kw_relay *relay)
{
	int err;

	if (!relay->is_registered)
		return 0;
	err = disable_kprobe(&relay->kp) ?: unregister_ftrace_function(&relay->ops);
	if (err)
		return err;
	unregister_kprobe(&relay->kp);
	relay->is_registered = false;
	return 0;
}

void kw_relay_end_all(struct list_head *probes)
{
	struct kw_probe *probe;

	list_for_each_entry(probe, probes, list) {
		struct kw_relay *relay = probe->relay;
		int err = relay ? unregister(relay) : 0;

		probe->relay = NULL;
		if (err)
			kw_probe_is_stuck(probe, err);
		else if (relay && !--relay->nr_probes)
			relay_free(relay);
	}
}
