// SPDX-License-Identifier: GPL-2.0
#include <linux/kthread.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "compat.h"
#include "core/call.h"
#include "core/limits.h"
#include "core/tracepoint.h"
#include "hooks/kprobe/kprobe.h"
#include "hooks/kprobe/kprobe_batch.h"

/* Enough for a batch when there is no memory for a larger one. */
#define SMALL_BATCH 32
/* What describes an area of vmalloc's. */
#define AREA_SIZE 192

/* Since 6.7 each CPU has a part of a kretprobe's pool of instances. */
#ifdef OBJPOOL_NR_OBJECT_MAX
#define POOL_IS_PER_CPU true
#else
#define POOL_IS_PER_CPU false
#endif

/* See kw_kretprobe_mark(). The same for every kretprobe. */
static void *kretprobe_mark;

static enum kwitness_context context_of(struct kprobe *kp)
{
	unsigned int depth = hardirq_count() >> HARDIRQ_SHIFT;

	if (depth && !kprobe_ftrace(kp))
		depth -= kw_arch_trap_is_interrupt((unsigned long)kp->addr);
	return kw_context_of(depth);
}

static struct kw_hit hit_at(struct kw_kprobe *kprobe, struct pt_regs *regs)
{
	struct kprobe *kp = &kprobe->rp.kp;

	/* On x86 the PC in regs is one past the probe. */
	return (struct kw_hit) {
		.regs = regs,
		.pc = (unsigned long)kp->addr,
		.context = context_of(kp),
		.at_entry = kprobe->site.is_entry,
		.via_ftrace = kprobe_ftrace(kp),
		.function = kprobe->probe.function,
	};
}

static struct kw_call *call_in(struct kretprobe_instance *instance)
{
	BUILD_BUG_ON(sizeof(struct kw_call) + KW_MAX_RECORD_SIZE > KRETPROBE_MAX_DATA_SIZE);
	return (struct kw_call *)instance->data;
}

static struct kw_probe *probe_of(struct kretprobe *rp)
{
	return &container_of(rp, struct kw_kprobe, rp)->probe;
}

static int on_point(struct kprobe *kp, struct pt_regs *regs)
{
	struct kw_kprobe *kprobe = container_of(kp, struct kw_kprobe, rp.kp);
	struct kw_hit hit = hit_at(kprobe, regs);

	kw_point_hit(&kprobe->probe, &hit);
	return 0;
}

static bool must_stay_trap(const struct kw_probe *probe, const struct kw_site *site)
{
	bool may_unwind = probe->consumer || probe->program->kernel_stack_slot != KW_NO_SLOT;

	if (site->is_entry)
		return false;
	/* A jump would hide the code from the unwinder. On a site, this would claim the site. */
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && may_unwind)
		return kw_ftrace_lookup(site->address) == -EINVAL;
	return kw_arch_needs_trap(site->address);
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
	probe = probe_of(hook);
	hit = hit_at(kw_kprobe_of(probe), regs);
	return !kw_call_entered(probe, call_in(instance), &hit);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *hook = get_kretprobe(instance);
	struct kw_hit hit = { .regs = regs, .pc = instruction_pointer(regs), .at_return = true };
	struct kw_probe *probe;

	if (!hook)
		return 0;
	probe = probe_of(hook);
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
			kw_call_abandoned(probe_of(hook), call_in(kw_return_instance(node)));
	}
	rcu_read_unlock();
}

static bool accepts(const struct kw_description *description)
{
	return !description->user.file && !description->is_tracepoint;
}

int kw_kprobe_prepare(struct kw_probe *probe, const struct kw_description *description,
		      struct kw_refusal *why)
{
	struct kw_site *site = &kw_kprobe_of(probe)->site;
	int err = kw_site_find(&description->place, site, why);

	probe->function = site->function;
	if (site->moves_fp_state)
		kw_program_drop_fp(probe->program);
	return err;
}

int kw_kprobe_dry_run(struct kw_probe *probe, const struct kw_description *description,
		      struct kw_refusal *why)
{
	return kw_site_try(&kw_kprobe_of(probe)->site, why);
}

u64 kw_pool_footprint(u32 nr_calls, size_t data_size)
{
	u64 each = sizeof(struct kretprobe_instance) + data_size;
	unsigned int cpus = num_possible_cpus();

	if (!POOL_IS_PER_CPU)
		return nr_calls * (u64)kmalloc_size_roundup(each);
	/* Each CPU has whole pages, for its share of the instances and a pointer to all of them. */
	return cpus * (AREA_SIZE + PAGE_ALIGN(DIV_ROUND_UP(nr_calls, cpus) * each +
					      roundup_pow_of_two(nr_calls) * sizeof(long)));
}

static int register_call(struct kw_probe *probe)
{
	struct kretprobe *hook = &kw_kprobe_of(probe)->rp;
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

static int register_disabled(void *data, struct kw_refusal *why)
{
	struct kw_kprobe *kprobe = data;
	const struct kw_site *site = &kprobe->site;
	struct kw_probe *probe = &kprobe->probe;
	struct kprobe *kp = &kprobe->rp.kp;
	int err;

	kp->addr = (kprobe_opcode_t *)site->address;
	kp->flags = KPROBE_FLAG_DISABLED;
	if (probe->has_return) {
		err = register_call(probe);
	} else {
		kp->pre_handler = on_point;
		if (must_stay_trap(probe, site))
			kp->post_handler = kw_keep_trap;
		err = register_kprobe(kp);
	}
	if (err)
		return kw_site_refuse(site, err, why);
	err = kw_site_confirm(site, why);
	if (!err)
		kw_replaced_add(&kprobe->replaced, kp);
	else if (probe->has_return)
		unregister_kretprobe(&kprobe->rp);
	else
		unregister_kprobe(kp);
	return err;
}

int kw_kprobe_register(struct kw_probe *probe, struct kw_refusal *why)
{
	u64 pool = probe->has_return ? kw_pool_footprint(probe->max_calls, kw_call_size(probe)) : 0;
	int err = kw_charge_for(&probe->charge, pool, register_disabled, kw_kprobe_of(probe), why);

	if (err)
		return err;
	probe->hook = &kw_kprobe_hook;
	probe->hook_id = probe->has_return ? KWITNESS_HOOK_KRETPROBE : KWITNESS_HOOK_KPROBE;
	return 0;
}

static int attach(struct kw_probe *probe, const struct kw_description *description,
		  const struct kw_owner *owner, struct kw_refusal *why)
{
	return kw_kprobe_register(probe, why);
}

static bool is_gone(struct kw_probe *probe)
{
	return kprobe_gone(&kw_kprobe_of(probe)->rp.kp);
}

static int arm(struct kw_probe *probe, struct kw_refusal *why)
{
	int err = enable_kprobe(&kw_kprobe_of(probe)->rp.kp);

	/* A module that has gone since is no reason to fail; the probe's state tells. */
	if (!err || is_gone(probe))
		return 0;
	return err == -EBUSY ? kw_refuse(why, err, KWITNESS_REASON_BUSY) : kw_pass_on(why, err);
}

#if KW_ARCH_GRAPH_UNDOES_KRETPROBES && defined(CONFIG_FUNCTION_GRAPH_TRACER)

static int never_run(void *unused)
{
	return 0;
}

/* Refuses a kretprobe while function_graph runs, which shows in the tasks that are made. */
static int check_graph_tracer(struct kw_probe *probe, struct kw_refusal *why)
{
	struct task_struct *task;
	bool is_running;

	/* Every task gets this stack when that tracer starts, and keeps it when it stops. */
	if (!probe->has_return || !kprobe_ftrace(&kw_kprobe_of(probe)->rp.kp) ||
	    !READ_ONCE(current->ret_stack))
		return 0;
	task = kthread_create(never_run, NULL, "kwitness");
	if (IS_ERR(task))
		return kw_pass_on(why, PTR_ERR(task));
	is_running = READ_ONCE(task->ret_stack);
	kthread_stop(task);
	return is_running ? kw_refuse(why, -EBUSY, KWITNESS_REASON_GRAPH_TRACER) : 0;
}

#else
#define check_graph_tracer NULL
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
	struct kw_kprobe *kprobe = kw_kprobe_of(probe);
	int err;

	if (probe->stuck)
		return false;
	err = probe->armed ? kw_site_disable(&kprobe->site, &kprobe->rp.kp) : 0;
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
		struct kw_kprobe *kprobe = kw_kprobe_of(probe);

		if (probe->hook != &kw_kprobe_hook || probe->has_return != calls || !disarm(probe))
			continue;
		kw_replaced_remove(&kprobe->replaced);
		batch[count++] = calls ? (void *)&kprobe->rp : (void *)&kprobe->rp.kp;
		if (count == capacity) {
			unregister_batch(batch, count, calls);
			count = 0;
			cond_resched();
		}
	}
	unregister_batch(batch, count, calls);
}

/* Each batch waits for RCU once, and that covers the handlers and on_task_exit(). */
static void detach_all(struct list_head *probes)
{
	void **large = kmalloc(PAGE_SIZE, GFP_KERNEL | __GFP_NOWARN);
	int capacity = large ? PAGE_SIZE / sizeof(*large) : SMALL_BATCH;
	void *small[SMALL_BATCH];

	if (IS_ENABLED(CONFIG_DYNAMIC_FTRACE))
		kw_kprobe_batch_end(probes);
	unregister_kind(probes, true, large ?: small, capacity);
	unregister_kind(probes, false, large ?: small, capacity);
	kfree(large);
}

/* The kretprobe's count is an int, so this must be called at least once in 2^32 misses. */
static u64 count_missed(struct kw_probe *probe)
{
	struct kw_kprobe *kprobe = kw_kprobe_of(probe);

	kprobe->pool_misses += (u32)READ_ONCE(kprobe->rp.nmissed) - (u32)kprobe->pool_misses;
	return kprobe->pool_misses + READ_ONCE(kprobe->rp.kp.nmissed);
}

static const struct kw_event events[] = { { "sched_process_exit", on_task_exit }, {} };

static int kprobes_init(void)
{
	return kw_events_attach(events, NULL);
}

static void kprobes_exit(void)
{
	kw_events_detach(events, NULL);
}

const struct kw_hook_ops kw_kprobe_hook = {
	.probe_size = sizeof(struct kw_kprobe),
	.init = kprobes_init,
	.exit = kprobes_exit,
	.features = KWITNESS_FEATURE_KERNEL_CALL | KWITNESS_FEATURE_KERNEL_POINT |
		    (POOL_IS_PER_CPU ? KWITNESS_FEATURE_POOLS_PER_CPU : 0),
	.accepts = accepts,
	.prepare = kw_kprobe_prepare,
	.dry_run = kw_kprobe_dry_run,
	.attach = attach,
	.arm_all = IS_ENABLED(CONFIG_DYNAMIC_FTRACE) ? kw_kprobe_batch_arm : NULL,
	.arm = arm,
	.check_armed = check_graph_tracer,
	.detach_all = detach_all,
	.count_missed = count_missed,
	.is_gone = is_gone,
};
