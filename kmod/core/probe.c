// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "core/access.h"
#include "core/footprint.h"
#include "core/probe.h"
#include "hooks/kprobe.h"
#include "hooks/redirect.h"
#include "hooks/relay.h"
#include "hooks/tracepoint.h"
#include "hooks/uprobe.h"
#include "hooks/wrapper.h"

/* Returns the verified program, with @site filled in, or an ERR_PTR. */
static struct kw_program *examine(const struct kw_description *description, struct kw_site *site,
				  struct kw_refusal *why)
{
	struct kw_program *program;
	int err = kw_check_lockdown(why);

	if (err)
		return ERR_PTR(err);
	program = kw_program_verify(&description->source, why);
	if (IS_ERR(program))
		return program;
	if (description->user.file) {
		kw_program_confine_to_user(program);
		return program;
	}
	if (description->is_tracepoint) {
		kw_program_keep_arguments(program);
		/* x86 has these in the middle of moving the state. */
		if (strstr(description->place.symbol, "_fpu_"))
			kw_program_drop_fp(program);
		return program;
	}
	err = kw_site_find(&description->place, site, why);
	if (err) {
		kfree(program);
		return ERR_PTR(err);
	}
	if (site->moves_fp_state)
		kw_program_drop_fp(program);
	return program;
}

/* The only way to ask is to set the breakpoints, here for no task. */
static int try_user_probe(const struct kw_description *description, struct kw_refusal *why)
{
	const struct kw_owner nobody = { .uprobes = kw_uprobes_new(NULL) };
	struct kw_probe *probe;

	if (IS_ERR(nobody.uprobes))
		return kw_pass_on(why, PTR_ERR(nobody.uprobes));
	probe = kw_probe_new(description, 0, &nobody, why);
	if (!IS_ERR(probe))
		kw_probe_discard(probe);
	kw_uprobes_free(nobody.uprobes);
	return PTR_ERR_OR_ZERO(probe);
}

int kw_probe_dry_run(const struct kw_description *description, unsigned long *function,
		     struct kw_refusal *why)
{
	struct kw_program *program;
	struct kw_site site = {};

	*function = 0;
	if (description->user.file)
		return try_user_probe(description, why);
	program = examine(description, &site, why);
	if (IS_ERR(program))
		return PTR_ERR(program);
	kfree(program);
	*function = site.function;
	if (description->is_tracepoint)
		return kw_tracepoint_hook(NULL, description->place.symbol, why);
	return kw_site_try(&site, why);
}

static int register_with_kprobes(struct kw_probe *probe, struct kw_refusal *why)
{
	u64 before = probe->charge.bytes, pool = kw_kretprobe_footprint(probe);
	int err = kw_charge_set(&probe->charge, before + pool, why);

	if (!err)
		err = kw_memory_to_spare(pool) ? kw_kprobe_register(probe, why) : kw_no_memory(why);
	if (err)
		kw_charge_set(&probe->charge, before, why);
	return err;
}

static int hook_function(struct kw_probe *probe, const struct kw_description *description,
			 const struct kw_owner *owner, struct kw_refusal *why)
{
	if (description->takes_only_registers)
		kw_wrapper_offer(probe, owner->known_since_ns);
	return probe->wrapping.stub ? 0 : register_with_kprobes(probe, why);
}

static int hook(struct kw_probe *probe, const struct kw_description *description,
		const struct kw_owner *owner, struct kw_refusal *why)
{
	int err = kw_charge_set(&probe->charge, kw_probe_footprint(description), why);

	if (err)
		return err;
	if (probe->is_user)
		return kw_uprobe_hook(probe, description, owner->uprobes, why);
	if (description->is_tracepoint)
		return kw_tracepoint_hook(probe, description->place.symbol, why);
	return hook_function(probe, description, owner, why);
}

struct kw_probe *kw_probe_new(const struct kw_description *description, u32 id,
			      const struct kw_owner *owner, struct kw_refusal *why)
{
	struct kw_site site = {};
	struct kw_program *program = examine(description, &site, why);
	struct kw_probe *probe;
	int err;

	if (IS_ERR(program))
		return ERR_CAST(program);
	probe = kzalloc(sizeof(*probe), GFP_KERNEL_ACCOUNT);
	if (!probe) {
		kfree(program);
		return ERR_PTR(kw_no_memory(why));
	}
	probe->id = id;
	probe->program = program;
	probe->tasks = owner->tasks;
	probe->rings = owner->rings;
	probe->tallies = owner->tallies;
	probe->listener = owner->listener;
	probe->function = site.function;
	probe->site = site;
	probe->max_calls = description->max_calls ?: KW_DEFAULT_CALLS;
	probe->has_return = description->source.has_return;
	probe->is_user = description->user.file;
	probe->counters = alloc_percpu_gfp(struct kw_counters, GFP_KERNEL_ACCOUNT);

	err = probe->counters ? hook(probe, description, owner, why) : kw_no_memory(why);
	if (err) {
		if (probe->user)
			kw_probe_discard(probe);
		else
			kw_probe_free(probe);
		return ERR_PTR(err);
	}
	return probe;
}

/* Where someone else redirects the function, as a live patch does, a kretprobe stands in. */
static int arm_function(struct kw_probe *probe, struct kw_refusal *why)
{
	struct kw_probe *alone = probe;
	int err;

	if (probe->wrapping.stub) {
		kw_redirect(&alone, 1);
		if (probe->armed)
			return 0;
		err = register_with_kprobes(probe, why);
		if (err)
			return err;
		kw_wrapper_withdraw(probe);
	}
	return kw_kprobe_arm(probe, why);
}

void kw_probes_arm_together(struct list_head *probes)
{
	struct kw_refusal ignored;

	if (kw_check_lockdown(&ignored))
		return;
	kw_redirect_all(probes);
	kw_relay_all(probes);
}

static int arm(struct kw_probe *probe, struct kw_refusal *why)
{
	int err = kw_check_lockdown(why);

	if (!err && probe->tracepoint)
		err = kw_tracepoint_arm(probe, why);
	else if (!err && !probe->is_user)
		err = arm_function(probe, why);
	probe->armed = !err;
	return err;
}

int kw_probe_arm(struct kw_probe *probe, struct kw_refusal *why)
{
	int err = probe->armed ? 0 : arm(probe, why);

	return err ?: kw_kprobe_check_rivals(probe, why);
}

static u64 count_missed(struct kw_probe *probe)
{
	u64 missed = kw_kprobe_missed(probe);
	int cpu;

	for_each_possible_cpu(cpu)
		missed += READ_ONCE(per_cpu_ptr(probe->counters, cpu)->missed);
	return missed;
}

void kw_probe_go_live(struct kw_probe *probe)
{
	probe->missed_before = count_missed(probe);
	WRITE_ONCE(probe->live, true);
	kw_redirect_quicken(probe);
}

static u64 missed_while_live(struct kw_probe *probe)
{
	return probe->live ? count_missed(probe) - probe->missed_before : probe->missed;
}

void kw_probes_stop(struct list_head *probes)
{
	struct kw_probe *probe;

	list_for_each_entry(probe, probes, list) {
		probe->missed = missed_while_live(probe);
		/* First: the quick way would go on counting hits, which could only be unfinished. */
		kw_redirect_slow_down(probe);
		WRITE_ONCE(probe->live, false);
		probe->stopped = true;
	}
	kw_redirect_end_all(probes);
	kw_tracepoint_unhook_all(probes);
	kw_uprobe_unhook_all(probes);
	kw_relay_end_all(probes);
	kw_kprobe_unregister_all(probes);
}

void kw_probe_is_stuck(struct kw_probe *probe, int err)
{
	pr_err("kwitness: cannot remove the probe on %ps (%d); the module must stay loaded\n",
	       (void *)probe->function, err);
	__module_get(THIS_MODULE);
	probe->stuck = true;
	synchronize_rcu();
}

void kw_probe_free(struct kw_probe *probe)
{
	if (probe->stuck)
		return;
	if (probe->wrapping.stub) {
		kw_wrapper_retire(probe);
		return;
	}
	kw_uprobe_free(probe);
	kw_charge_end(&probe->charge);
	kfree(probe->tracepoint);
	free_percpu(probe->counters);
	kfree(probe->program);
	kfree(probe);
}

void kw_probe_discard(struct kw_probe *probe)
{
	LIST_HEAD(alone);

	list_add(&probe->list, &alone);
	kw_probes_stop(&alone);
	kw_probe_free(probe);
}

u64 kw_total_lost(const struct kwitness_counts *counts)
{
	unsigned int cause;
	u64 total = 0;

	for (cause = 0; cause < KWITNESS_MAX_LOSSES; cause++)
		total += counts->lost[cause];
	return total;
}

void kw_probe_read_counts(struct kw_probe *probe, struct kwitness_counts *counts)
{
	unsigned int cause;
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct kw_counters *counters = per_cpu_ptr(probe->counters, cpu);

		counts->hits += READ_ONCE(counters->hits);
		counts->delivered += READ_ONCE(counters->delivered);
		counts->filtered += READ_ONCE(counters->filtered);
		for (cause = 0; cause < ARRAY_SIZE(counters->lost); cause++)
			counts->lost[cause] += READ_ONCE(counters->lost[cause]);
	}
	if (probe->stopped)
		counts->lost[KWITNESS_LOSS_UNFINISHED] =
			counts->hits - counts->delivered - counts->filtered - kw_total_lost(counts);
	counts->missed = missed_while_live(probe);
	counts->hook = probe->is_user ? KWITNESS_HOOK_UPROBE :
		       probe->tracepoint ? KWITNESS_HOOK_TRACEPOINT :
		       probe->wrapping.stub ? KWITNESS_HOOK_WRAPPER :
		       probe->has_return ? KWITNESS_HOOK_KRETPROBE : KWITNESS_HOOK_KPROBE;
	counts->state = atomic_read(&probe->stepped_aside);
	if (kprobe_gone(&probe->hook.kp) || READ_ONCE(probe->is_gone) || kw_uprobe_is_stale(probe))
		counts->state |= KWITNESS_STATE_GONE;
}
