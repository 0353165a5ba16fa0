// SPDX-License-Identifier: GPL-2.0
#include <linux/kthread.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "arch/arch.h"
#include "compat.h"
#include "core/call.h"
#include "core/limits.h"
#include "core/tracepoint.h"
#include "hooks/kprobe.h"
#include "hooks/replaced.h"

/* Enough for a batch when there is no memory for a larger one. */
#define SMALL_BATCH 32

/* See kw_kretprobe_mark(). The same for every kretprobe. */
static void *kretprobe_mark;

static enum kwitness_context context_of(struct kprobe *kp)
{
	unsigned int depth = hardirq_count() >> HARDIRQ_SHIFT;

	if (depth && !kprobe_ftrace(kp))
		depth -= kw_arch_trap_is_interrupt((unsigned long)kp->addr);
	return kw_context_of(depth);
}

static struct kw_hit hit_at(struct kw_probe *probe, struct pt_regs *regs)
{
	struct kprobe *kp = &probe->hook.kp;

	/* On x86 the PC in regs is one past the probe. */
	return (struct kw_hit) {
		.regs = regs,
		.pc = (unsigned long)kp->addr,
		.context = context_of(kp),
		.at_entry = probe->site.is_entry,
		.via_ftrace = kprobe_ftrace(kp),
		.function = probe->function,
	};
}

static struct kw_call *call_in(struct kretprobe_instance *instance)
{
	BUILD_BUG_ON(sizeof(struct kw_call) + KW_MAX_RECORD_SIZE > KRETPROBE_MAX_DATA_SIZE);
	return (struct kw_call *)instance->data;
}

static int on_point(struct kprobe *kp, struct pt_regs *regs)
{
	struct kw_probe *probe = container_of(kp, struct kw_probe, hook.kp);
	struct kw_hit hit = hit_at(probe, regs);

	kw_point_hit(probe, &hit);
	return 0;
}

/* A kprobe that has one of these is never turned into a jump. */
static void keep_trap(struct kprobe *kp, struct pt_regs *regs, unsigned long flags)
{
}

static bool must_stay_trap(const struct kw_probe *probe)
{
	bool may_unwind = probe->listener || probe->program->kernel_stack_slot != KW_NO_SLOT;

	if (probe->site.is_entry)
		return false;
	/* A jump would hide the code from the unwinder. On a site, this would claim the site. */
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && may_unwind)
		return kw_ftrace_lookup(probe->site.address) == -EINVAL;
	return kw_arch_needs_trap(probe->site.address);
}

/* Anything but 0 leaves the return unhooked, and gives the instance back. */
static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *hook = get_kretprobe(instance);
	struct kw_probe *probe;
	struct kw_hit hit;

	/* NULL once another CPU has begun to unregister. */
	if (!hook)
		return 1;
	probe = container_of(hook, struct kw_probe, hook);
	hit = hit_at(probe, regs);
	return !kw_call_entered(probe, call_in(instance), &hit);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *hook = get_kretprobe(instance);
	struct kw_hit hit = { .regs = regs, .pc = instruction_pointer(regs), .at_return = true };
	struct kw_probe *probe;

	if (!hook)
		return 0;
	probe = container_of(hook, struct kw_probe, hook);
	hit.function = probe->function;
	kw_call_returned(probe, call_in(instance), &hit);
	return 0;
}

/* The kernel drops an exiting task's instances without a word. */
static void on_task_exit(void *unused, KW_PROCESS_EXIT_ARGS)
{
	struct llist_node *node;

	rcu_read_lock();
	for (node = kw_first_return(); node; node = node->next) {
		struct kretprobe *hook = kw_return_owner(node, READ_ONCE(kretprobe_mark));

		if (hook && hook->handler == on_return)
			kw_call_abandoned(container_of(hook, struct kw_probe, hook),
					  call_in(kw_return_instance(node)));
	}
	rcu_read_unlock();
}

static int register_call(struct kw_probe *probe)
{
	struct kretprobe *hook = &probe->hook;
	int err;

	hook->entry_handler = on_entry;
	hook->handler = on_return;
	hook->data_size = kw_call_size(probe);
	hook->maxactive = probe->max_calls;
	err = register_kretprobe(hook);
	if (!err)
		WRITE_ONCE(kretprobe_mark, kw_kretprobe_mark(hook));
	return err;
}

int kw_kprobe_register(struct kw_probe *probe, struct kw_refusal *why)
{
	const struct kw_site *site = &probe->site;
	struct kprobe *kp = &probe->hook.kp;
	int err;

	kp->addr = (kprobe_opcode_t *)site->address;
	kp->flags = KPROBE_FLAG_DISABLED;
	if (probe->has_return) {
		err = register_call(probe);
	} else {
		kp->pre_handler = on_point;
		if (must_stay_trap(probe))
			kp->post_handler = keep_trap;
		err = register_kprobe(kp);
	}
	if (err)
		return kw_site_refuse(site, err, why);
	err = kw_site_confirm(site, why);
	if (!err)
		kw_replaced_add(probe);
	else if (probe->has_return)
		unregister_kretprobe(&probe->hook);
	else
		unregister_kprobe(kp);
	return err;
}

int kw_kprobe_arm(struct kw_probe *probe, struct kw_refusal *why)
{
	int err = enable_kprobe(&probe->hook.kp);

	/* A module that has gone since is no reason to fail; the probe's state tells. */
	if (!err || kprobe_gone(&probe->hook.kp))
		return 0;
	return err == -EBUSY ? kw_refuse(why, err, KWITNESS_REASON_BUSY) : kw_pass_on(why, err);
}

#if defined(CONFIG_PPC) && defined(CONFIG_FUNCTION_GRAPH_TRACER)

static int never_run(void *unused)
{
	return 0;
}

/*
 * On POWER, function_graph's callback sets the link register to what it was before any callback
 * ran. ftrace calls the newest first, so that undoes a kretprobe which was armed after it.
 */
int kw_kprobe_check_rivals(struct kw_probe *probe, struct kw_refusal *why)
{
	struct task_struct *task;
	bool is_running;

	/* Every task gets this stack when that tracer starts, and keeps it when it stops. */
	if (!probe->has_return || !kprobe_ftrace(&probe->hook.kp) || !READ_ONCE(current->ret_stack))
		return 0;
	task = kthread_create(never_run, NULL, "kwitness");
	if (IS_ERR(task))
		return kw_pass_on(why, PTR_ERR(task));
	is_running = READ_ONCE(task->ret_stack);
	kthread_stop(task);
	return is_running ? kw_refuse(why, -EBUSY, KWITNESS_REASON_GRAPH_TRACER) : 0;
}

#else

int kw_kprobe_check_rivals(struct kw_probe *probe, struct kw_refusal *why)
{
	return 0;
}

#endif

static void unregister_batch(void **batch, int count, bool calls)
{
	if (calls)
		unregister_kretprobes((struct kretprobe **)batch, count);
	else
		unregister_kprobes((struct kprobe **)batch, count);
}

/*
 * Disarming can fail for lack of memory, and unregistering would then free what
 * the armed probe still uses. Such a probe stays for good, and does nothing.
 */
static bool disarm(struct kw_probe *probe)
{
	int err;

	if (probe->stuck)
		return false;
	err = probe->armed ? disable_kprobe(&probe->hook.kp) : 0;
	if (err)
		kw_probe_is_stuck(probe, err);
	cond_resched();
	return !err;
}

static void unregister_kind(struct list_head *probes, bool calls, void **batch, int capacity)
{
	struct kw_probe *probe;
	int count = 0;

	list_for_each_entry(probe, probes, list) {
		if (probe->is_user || probe->tracepoint || probe->wrapping.stub ||
		    probe->has_return != calls || !disarm(probe))
			continue;
		kw_replaced_remove(probe);
		batch[count++] = calls ? (void *)&probe->hook : (void *)&probe->hook.kp;
		if (count == capacity) {
			unregister_batch(batch, count, calls);
			count = 0;
			cond_resched();
		}
	}
	unregister_batch(batch, count, calls);
}

/* Each batch waits for RCU once, and that covers the handlers and on_task_exit(). */
void kw_kprobe_unregister_all(struct list_head *probes)
{
	void **large = kmalloc(PAGE_SIZE, GFP_KERNEL | __GFP_NOWARN);
	int capacity = large ? PAGE_SIZE / sizeof(*large) : SMALL_BATCH;
	void *small[SMALL_BATCH];

	unregister_kind(probes, true, large ?: small, capacity);
	unregister_kind(probes, false, large ?: small, capacity);
	kfree(large);
}

u64 kw_kprobe_missed(struct kw_probe *probe)
{
	/* The kretprobe's count is an int. */
	probe->pool_misses += (u32)READ_ONCE(probe->hook.nmissed) - (u32)probe->pool_misses;
	return probe->pool_misses + READ_ONCE(probe->hook.kp.nmissed);
}

int kw_kprobe_init(void)
{
	return kw_tracepoint_attach("sched_process_exit", on_task_exit, NULL);
}

void kw_kprobe_exit(void)
{
	kw_tracepoint_detach("sched_process_exit", on_task_exit, NULL);
	tracepoint_synchronize_unregister();
}
