// SPDX-License-Identifier: GPL-2.0
#include <linux/bpf.h>
#include <linux/idr.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/rcupdate_trace.h>

#include "compat.h"
#include "core/limits.h"
#include "core/module_loads.h"
#include "core/tasks.h"
#include "core/tracepoint.h"
#include "hooks/wrapper/call_slots.h"
#include "hooks/wrapper/fallback.h"
#include "hooks/wrapper/redirect.h"
#include "hooks/wrapper/wrapper.h"

struct kw_probe *kw_probe_of_stub[KW_HAS_STUBS ? KW_NR_STUBS : 1] __read_mostly;
static DEFINE_IDA(stubs);

/* Stopped probes that calls are still inside of. Each holds the module. */
static LIST_HEAD(lingering);
static DEFINE_MUTEX(lock);

/* While this is 0, an exiting task need not search its stack for wrapped calls. */
static atomic_t nr_wrapped;

static bool accepts(const struct kw_description *description)
{
	return description->takes_only_registers && kw_kprobe_hook.accepts(description);
}

static bool is_saved(unsigned int offset, bool at_entry)
{
	unsigned int i;

	for (i = 0; i < (at_entry ? KW_ARCH_ARGUMENT_REGISTERS : 2); i++)
		if (offset == (at_entry ? kw_argument_offset(i) : kw_result_offset(i)))
			return true;
	return false;
}

/* False if the program needs a register that the wrapper does not have. */
static bool can_run(const struct kw_program *program)
{
	const struct kw_step *step;
	u32 i;

	for (i = 0; i < program->nr_copied; i++)
		if (!is_saved(program->copied[i], true))
			return false;
	kw_for_each_step(step, program) {
		const struct kwitness_op *op = &step->op;

		if (op->code == KWITNESS_OP_REG && op->a != KW_REG_FP && op->a != KW_REG_NONE &&
		    (op->a != KW_REG_PLAIN || !is_saved(op->imm, step < program->return_steps)))
			return false;
	}
	return true;
}

static bool is_eligible(struct kw_probe *probe)
{
	const struct kw_site *site = &kw_kprobe_of(probe)->site;

	if (!KW_CAN_WRAP || site->is_unfit_to_wrap || !can_run(probe->program))
		return false;
	kw_wrapping(probe)->site = kw_arch_ftrace_site(site->function, site->size);
	return kw_wrapping(probe)->site && kw_redirect_reserve(probe);
}

/* The site must be reserved, so that a later unloading of its module is noticed. */
static bool is_still_there(struct kw_probe *probe, u64 known_since_ns)
{
	const struct kw_site *site = &kw_kprobe_of(probe)->site;
	struct kw_refusal ignored;

	/* What is known of a module's function may be that of another, in the same place. */
	if (site->in_module && kw_last_module_load() > known_since_ns)
		return false;
	/* What kprobes refuse is refused under both hooks. */
	return !kw_site_try(site, &ignored);
}

static bool get_stub(struct kw_probe *probe)
{
	int number;

	if (!KW_HAS_STUBS)
		return true;
	number = ida_alloc_max(&stubs, KW_NR_STUBS - 1, GFP_KERNEL);
	if (number < 0)
		return false;
	kw_probe_of_stub[number] = probe;
	kw_wrapping(probe)->stub = (unsigned long)kw_stubs + number * KW_STUB_SIZE;
	return true;
}

static void put_stub(struct kw_probe *probe)
{
	if (!KW_HAS_STUBS)
		return;
	ida_free(&stubs, (kw_wrapping(probe)->stub - (unsigned long)kw_stubs) / KW_STUB_SIZE);
}

/* Wraps the function if that is safe, and else gives it a kretprobe. */
static int attach(struct kw_probe *probe, const struct kw_description *description,
		  const struct kw_owner *owner, struct kw_refusal *why)
{
	struct kw_wrapping *wrapping = kw_wrapping(probe);

	if (!is_eligible(probe))
		return kw_kprobe_register(probe, why);
	if (!is_still_there(probe, owner->known_since_ns) ||
	    !kw_call_slots_get(&wrapping->call_slots, probe->tasks->serial, kw_call_size(probe),
			       probe->max_calls) || !get_stub(probe)) {
		kw_call_slots_put(&wrapping->call_slots);
		kw_redirect_release(probe);
		return kw_kprobe_register(probe, why);
	}
	probe->hook_id = KWITNESS_HOOK_WRAPPER;
	wrapping->body = wrapping->site + MCOUNT_INSN_SIZE;
	atomic_inc(&nr_wrapped);
	return 0;
}

static void withdraw(struct kw_probe *probe)
{
	kw_redirect_release(probe);
	kw_fallback_put(probe);
	kw_call_slots_put(&kw_wrapping(probe)->call_slots);
	put_stub(probe);
	atomic_dec(&nr_wrapped);
}

/* Where someone else redirects the function, as a live patch does, a kretprobe stands in. */
static int arm(struct kw_probe *probe, struct kw_refusal *why)
{
	struct kw_probe *alone = probe;
	int err;

	kw_redirect(&alone, 1);
	if (probe->armed)
		return 0;
	err = kw_kprobe_register(probe, why);
	if (err)
		return err;
	withdraw(probe);
	return kw_kprobe_hook.arm(probe, why);
}

/* Returns how many calls are still inside a stopped probe's wrapper. */
static u64 calls_inside(struct kw_probe *probe)
{
	struct kwitness_counts counts = {};
	u64 ended = 0;
	int cpu;

	if (kw_wrapping(probe)->stragglers == KW_BYPASSED)
		return kw_call_slots_count(probe);
	kw_probe_read_counts(probe, &counts);
	for_each_possible_cpu(cpu)
		ended += READ_ONCE(per_cpu_ptr(probe->counters, cpu)->ended_late);
	return counts.lost[KWITNESS_LOSS_UNFINISHED] - ended;
}

static void release(struct kw_probe *probe, bool had_late_calls)
{
	/* The last late call may still hold the recursion guard, and be freeing its slot. */
	if (had_late_calls)
		kick_all_cpus_sync();
	withdraw(probe);
	kw_probe_destroy(probe);
}

static void reap(struct work_struct *work);
static DECLARE_DELAYED_WORK(reaper, reap);

/* Polls, since a call that ends on an offline CPU cannot wake the reaper. */
static void reap_later(void)
{
	if (!list_empty(&lingering))
		queue_delayed_work(system_long_wq, &reaper, 10 * HZ);
}

static void reap(struct work_struct *work)
{
	struct kw_probe *probe, *next;

	mutex_lock(&lock);
	list_for_each_entry_safe(probe, next, &lingering, list) {
		if (calls_inside(probe))
			continue;
		list_del(&probe->list);
		release(probe, true);
		/* The module's exit waits for this work. */
		module_put(THIS_MODULE);
	}
	reap_later();
	mutex_unlock(&lock);
}

#ifdef KW_CAN_BE_BYPASSED

static bool has_stragglers(struct kw_probe *probe)
{
	u64 unended = calls_inside(probe);

	/* Afterwards the calls that were counted as ended have given their slots back. */
	kick_all_cpus_sync();
	return unended > kw_call_slots_count(probe);
}

static bool find_stragglers(void)
{
	struct kw_probe *probe;
	bool any = false;

	mutex_lock(&lock);
	list_for_each_entry(probe, &lingering, list) {
		if (kw_wrapping(probe)->stragglers != KW_UNEXAMINED)
			continue;
		kw_wrapping(probe)->stragglers = has_stragglers(probe) ? KW_AWAITING_STRAGGLERS :
								     KW_NO_STRAGGLERS;
		any |= kw_wrapping(probe)->stragglers == KW_AWAITING_STRAGGLERS;
	}
	mutex_unlock(&lock);
	return any;
}

/* A hit that BPF has answered never ends, and would hold its probe and the module for ever. */
static void write_off_bypassed(struct work_struct *work)
{
	struct kw_probe *probe;
	int i;

	if (!find_stragglers())
		return;
	/* A straggler may have that many programs to get through, and each can sleep. */
	for (i = 0; i <= BPF_MAX_TRAMP_LINKS; i++) {
		synchronize_rcu_tasks_trace();
		synchronize_rcu_tasks();
	}
	mutex_lock(&lock);
	list_for_each_entry(probe, &lingering, list)
		if (kw_wrapping(probe)->stragglers == KW_AWAITING_STRAGGLERS)
			kw_wrapping(probe)->stragglers = KW_BYPASSED;
	mutex_unlock(&lock);
	mod_delayed_work(system_long_wq, &reaper, 0);
}

#else
static void write_off_bypassed(struct work_struct *work) { }
#endif

static DECLARE_WORK(write_off, write_off_bypassed);

static void wake_reaper(struct irq_work *work)
{
	mod_delayed_work(system_long_wq, &reaper, 0);
}

static DEFINE_IRQ_WORK(reaper_alarm, wake_reaper);

void kw_wrapper_ended_late(struct kw_probe *probe)
{
	raw_cpu_inc(probe->counters->ended_late);
	/* It would stay pending on a CPU that is going down. */
	if (cpu_online(raw_smp_processor_id()))
		irq_work_queue(&reaper_alarm);
}

/* Frees a stopped probe once its last call has returned. */
static void retire(struct kw_probe *probe)
{
	struct kwitness_counts counts = {};

	kw_probe_read_counts(probe, &counts);
	/* Under the lock, so that the reaper comes either before the count or after the listing. */
	mutex_lock(&lock);
	if (calls_inside(probe)) {
		__module_get(THIS_MODULE);
		list_add_tail(&probe->list, &lingering);
		reap_later();
		queue_work(system_long_wq, &write_off);
	} else {
		release(probe, counts.lost[KWITNESS_LOSS_UNFINISHED]);
	}
	mutex_unlock(&lock);
}

static void fill_info(struct kwitness_info *info)
{
	struct kw_probe *probe;

	if (KW_CAN_WRAP)
		info->features |= KWITNESS_FEATURE_WRAPPERS;
	mutex_lock(&lock);
	list_for_each_entry(probe, &lingering, list) {
		u64 count = calls_inside(probe);

		if (count && !info->lingering_calls)
			snprintf(info->lingering_in, sizeof(info->lingering_in), "%ps",
				 (void *)probe->function);
		info->lingering_calls += count;
	}
	mutex_unlock(&lock);
}

static void on_task_exit(void *unused, KW_PROCESS_EXIT_ARGS)
{
	if (atomic_read(&nr_wrapped))
		kw_wrapper_abandon_calls();
}

static const struct kw_event events[] = { { "sched_process_exit", on_task_exit }, {} };

static int wrappers_init(void)
{
	int err = kw_redirect_init();

	if (err)
		return err;
	err = kw_events_attach(events, NULL);
	if (err)
		kw_redirect_exit();
	return err;
}

static void wrappers_exit(void)
{
	kw_redirect_exit();
	kw_events_detach(events, NULL);
	/* A call that has been counted out may not have left the wrapper's last instructions. */
	synchronize_rcu_tasks_rude();
	synchronize_rcu_tasks();
	irq_work_sync(&reaper_alarm);
	cancel_work_sync(&write_off);
	cancel_delayed_work_sync(&reaper);
	/* Waits for the RCU callbacks that free call slots. */
	rcu_barrier();
	ida_destroy(&stubs);
}

const struct kw_hook_ops kw_wrapper_hook = {
	.probe_size = sizeof(struct kw_wrapping),
	.init = wrappers_init,
	.exit = wrappers_exit,
	.fill_info = fill_info,
	.accepts = accepts,
	.prepare = kw_kprobe_prepare,
	.dry_run = kw_kprobe_dry_run,
	.attach = attach,
	.arm_all = kw_redirect_all,
	.arm = arm,
	.go_live = kw_redirect_quicken,
	.stop = kw_redirect_slow_down,
	.detach_all = kw_redirect_end_all,
	.free = retire,
};
