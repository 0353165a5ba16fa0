// SPDX-License-Identifier: GPL-2.0
/*
 * The hook for samples: a timer on each CPU that is online. perf's clock event is such a timer too,
 * but it may be throttled without a count, and ends when its CPU goes offline.
 */
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>
#include <linux/random.h>
#include <asm/irq_regs.h>

#include "compat.h"
#include "core/call_stages.h"
#include "hooks/hook.h"

#define MODE HRTIMER_MODE_REL_PINNED_HARD
/* In hertz. The timers of all sessions together must leave a CPU the time to end them. */
#define MAX_TOTAL_RATE 20000

struct sampler {
	struct kw_probe probe;
	struct hlist_node on_cpus;
	struct timer __percpu *timers;
	u32 period_ns;
};

struct timer {
	struct hrtimer hrtimer;
	struct sampler *sampler;
};

static enum cpuhp_state hotplug_state;
static atomic_t total_rate;

static struct sampler *sampler_of(struct kw_probe *probe)
{
	return container_of(probe, struct sampler, probe);
}

static enum hrtimer_restart on_timer(struct hrtimer *hrtimer)
{
	struct sampler *sampler = container_of(hrtimer, struct timer, hrtimer)->sampler;
	u64 nr_periods = hrtimer_forward_now(hrtimer, sampler->period_ns);
	struct kw_hit hit = {
		.regs = get_irq_regs(), .context = kw_context_of(0), .is_sample = true
	};

	if (is_idle_task(current) && hit.context == KWITNESS_CONTEXT_TASK)
		return HRTIMER_RESTART;
	/* Interrupts were off for that long, or the timers have no high resolution. */
	if (nr_periods > 1 && kw_probe_selects(&sampler->probe, hit.context))
		this_cpu_add(sampler->probe.counters->missed, nr_periods - 1);
	if (hit.regs) {
		hit.pc = instruction_pointer(hit.regs);
		kw_point_hit(&sampler->probe, &hit);
	}
	return HRTIMER_RESTART;
}

/* It runs on that CPU. Each begins at another moment, so that their samples do not come together. */
static int start_timer(unsigned int cpu, struct hlist_node *node)
{
	struct sampler *sampler = hlist_entry(node, struct sampler, on_cpus);
	struct timer *timer = per_cpu_ptr(sampler->timers, cpu);

	timer->sampler = sampler;
	kw_hrtimer_setup(&timer->hrtimer, on_timer, MODE);
	hrtimer_start(&timer->hrtimer, get_random_u32() % sampler->period_ns, MODE);
	return 0;
}

static int stop_timer(unsigned int cpu, struct hlist_node *node)
{
	hrtimer_cancel(&per_cpu_ptr(hlist_entry(node, struct sampler, on_cpus)->timers, cpu)->hrtimer);
	return 0;
}

static bool accepts(const struct kw_description *description)
{
	return description->period_ns;
}

static int prepare(struct kw_probe *probe, const struct kw_description *description,
		   struct kw_refusal *why)
{
	/* The timer may come while the kernel moves that state. */
	kw_program_drop_fp(probe->program);
	return 0;
}

static int attach(struct kw_probe *probe, const struct kw_description *description,
		  const struct kw_owner *owner, struct kw_refusal *why)
{
	struct sampler *sampler = sampler_of(probe);
	int err = kw_charge_set(&probe->charge,
				probe->charge.bytes + sizeof(struct timer) * num_possible_cpus(), why);

	if (err)
		return err;
	probe->hook_id = KWITNESS_HOOK_TIMER;
	sampler->period_ns = description->period_ns;
	sampler->timers = alloc_percpu_gfp(struct timer, GFP_KERNEL_ACCOUNT);
	return sampler->timers ? 0 : kw_no_memory(why);
}

static int rate_of(const struct sampler *sampler)
{
	return NSEC_PER_SEC / sampler->period_ns;
}

static int arm(struct kw_probe *probe, struct kw_refusal *why)
{
	struct sampler *sampler = sampler_of(probe);
	int err;

	if (atomic_add_return(rate_of(sampler), &total_rate) > MAX_TOTAL_RATE) {
		err = kw_refuse(why, -EBUSY, KWITNESS_REASON_SAMPLE_RATE);
	} else {
		err = cpuhp_state_add_instance(hotplug_state, &sampler->on_cpus);
		err = err ? kw_pass_on(why, err) : 0;
	}
	if (err)
		atomic_sub(rate_of(sampler), &total_rate);
	return err;
}

static void detach_all(struct list_head *probes)
{
	struct kw_probe *probe;

	list_for_each_entry(probe, probes, list) {
		if (probe->hook != &kw_sampler_hook || !probe->armed)
			continue;
		cpuhp_state_remove_instance(hotplug_state, &sampler_of(probe)->on_cpus);
		atomic_sub(rate_of(sampler_of(probe)), &total_rate);
	}
}

static void free_sampler(struct kw_probe *probe)
{
	free_percpu(sampler_of(probe)->timers);
	kw_probe_destroy(probe);
}

static int samplers_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "kwitness/sampler:online",
					    start_timer, stop_timer);

	hotplug_state = state;
	return min(state, 0);
}

static void samplers_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}

const struct kw_hook_ops kw_sampler_hook = {
	.probe_size = sizeof(struct sampler),
	.init = samplers_init,
	.exit = samplers_exit,
	.features = KWITNESS_FEATURE_SAMPLES,
	.accepts = accepts,
	.prepare = prepare,
	.dry_run = prepare,
	.attach = attach,
	.arm = arm,
	.detach_all = detach_all,
	.free = free_sampler,
};
