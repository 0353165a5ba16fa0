// SPDX-License-Identifier: GPL-2.0
#include <linux/refcount.h>
#include <linux/slab.h>

#include "compat.h"
#include "hooks/kprobe/kprobe_batch.h"
#include "hooks/wrapper/call_slots.h"
#include "hooks/wrapper/fallback.h"
#include "hooks/wrapper/wrapper.h"

/* The probes' room for calls in progress is added up, until it is this much. */
#define ENOUGH_CALLS 8192U

struct kw_fallback {
	struct kretprobe hook;
	refcount_t nr_probes;
	struct kw_charge charge;
};

struct entry {
	struct pt_regs regs;
	struct kw_probe *probe;
	bool is_counted;
};

/* See kw_kretprobe_mark(). */
static void *kretprobe_mark;

static struct kw_call_slot **slot_in(struct kretprobe_instance *instance)
{
	return (struct kw_call_slot **)instance->data;
}

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct entry *entry = container_of(regs, struct entry, regs);

	entry->is_counted = true;
	this_cpu_inc(entry->probe->counters->hits);
	/* These registers are a copy, so the call does not go on at the wrapper. */
	*slot_in(instance) = kw_wrapper_enter_at(entry->probe, regs);
	return !*slot_in(instance);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	kw_wrapper_leave_at(regs, *slot_in(instance));
	return 0;
}

void kw_fallback_hook(struct kw_probe *probe, struct ftrace_regs *regs)
{
	/* On x86 these begin with a pt_regs, in which the arguments and the SP are always set. */
	struct entry entry = { .regs = *(struct pt_regs *)regs, .probe = probe };

	kw_kprobe_batch_forward(&kw_wrapping(probe)->fallback->hook.kp, &entry.regs);
	if (!entry.is_counted)
		this_cpu_inc(probe->counters->missed);
}

struct kw_call_slot *kw_fallback_slot(struct llist_node *node)
{
	struct kretprobe *hook = kw_return_owner(node, READ_ONCE(kretprobe_mark));

	return hook && hook->handler == on_return ? *slot_in(kw_return_instance(node)) : NULL;
}

static u32 room_for(struct kw_probe **probes, unsigned int count)
{
	u32 most = 0, sum = 0;

	while (count--) {
		most = max(most, probes[count]->max_calls);
		sum = min(sum + probes[count]->max_calls, ENOUGH_CALLS);
	}
	return max(most, sum);
}

static void fallback_free(struct kw_fallback *fallback)
{
	kw_charge_end(&fallback->charge);
	kfree(fallback);
}

int kw_fallback_get(struct kw_probe **probes, unsigned int count)
{
	struct kw_fallback *fallback = kzalloc(sizeof(*fallback), GFP_KERNEL_ACCOUNT);
	struct kw_refusal ignored;
	struct kretprobe *hook;
	int err;

	if (!fallback)
		return -ENOMEM;
	hook = &fallback->hook;
	/* Any function would do, as it is never armed. */
	hook->kp.addr = (kprobe_opcode_t *)kw_kprobe_batch_point;
	hook->kp.flags = KPROBE_FLAG_DISABLED;
	hook->entry_handler = on_entry;
	hook->handler = on_return;
	hook->data_size = sizeof(struct kw_call_slot *);
	hook->maxactive = room_for(probes, count);
	err = kw_charge_set(&fallback->charge, kw_pool_footprint(hook->maxactive, hook->data_size),
			    &ignored) ?: register_kretprobe(hook);
	if (err) {
		fallback_free(fallback);
		return err;
	}
	WRITE_ONCE(kretprobe_mark, kw_kretprobe_mark(hook));
	refcount_set(&fallback->nr_probes, count);
	while (count--)
		kw_wrapping(probes[count])->fallback = fallback;
	return 0;
}

void kw_fallback_put(struct kw_probe *probe)
{
	struct kw_fallback *fallback = kw_wrapping(probe)->fallback;

	kw_wrapping(probe)->fallback = NULL;
	if (!fallback || !refcount_dec_and_test(&fallback->nr_probes))
		return;
	unregister_kretprobe(&fallback->hook);
	fallback_free(fallback);
}
