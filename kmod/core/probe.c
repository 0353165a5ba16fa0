// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "core/probe.h"
#include "hooks/kprobe.h"
#include "hooks/tracepoint.h"
#include "hooks/uprobe.h"

/* register_kprobe() and uprobe_register() leave this to their callers. */
static int check_lockdown(struct kw_refusal *why)
{
	if (security_locked_down(LOCKDOWN_KPROBES))
		return kw_refuse(why, -EPERM, KWITNESS_REASON_LOCKDOWN);
	return 0;
}

/* Returns the verified program, with @site filled in, or an ERR_PTR. */
static struct kw_program *examine(const struct kw_description *description, struct kw_site *site,
				  struct kw_refusal *why)
{
	struct kw_program *program;
	int err = check_lockdown(why);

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
	probe->has_return = description->source.has_return;
	probe->is_entry = site.is_entry;
	probe->is_user = description->user.file;
	probe->counters = alloc_percpu_gfp(struct kw_counters, GFP_KERNEL_ACCOUNT);

	if (!probe->counters)
		err = kw_no_memory(why);
	else if (probe->is_user)
		err = kw_uprobe_hook(probe, description, owner->uprobes, why);
	else if (description->is_tracepoint)
		err = kw_tracepoint_hook(probe, description->place.symbol, why);
	else
		err = kw_kprobe_register(probe, &site, description->max_calls, why);
	if (err) {
		if (probe->is_user)
			kw_probe_discard(probe);
		else
			kw_probe_free(probe);
		return ERR_PTR(err);
	}
	return probe;
}

int kw_probe_arm(struct kw_probe *probe, struct kw_refusal *why)
{
	int err;

	if (probe->armed)
		return 0;
	err = check_lockdown(why);
	if (!err && probe->tracepoint)
		err = kw_tracepoint_arm(probe, why);
	else if (!err && !probe->is_user)
		err = kw_kprobe_arm(probe, why);
	probe->armed = !err;
	return err;
}

void kw_probe_go_live(struct kw_probe *probe)
{
	probe->missed_before = kw_kprobe_missed(probe);
	WRITE_ONCE(probe->live, true);
}

static u64 missed_while_live(struct kw_probe *probe)
{
	return probe->live ? kw_kprobe_missed(probe) - probe->missed_before : probe->missed;
}

void kw_probes_stop(struct list_head *probes)
{
	struct kw_probe *probe;

	list_for_each_entry(probe, probes, list) {
		probe->missed = missed_while_live(probe);
		WRITE_ONCE(probe->live, false);
		probe->stopped = true;
	}
	kw_tracepoint_unhook_all(probes);
	kw_uprobe_unhook_all(probes);
	kw_kprobe_unregister_all(probes);
}

void kw_probe_free(struct kw_probe *probe)
{
	if (probe->stuck)
		return;
	kw_uprobe_free(probe);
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
		       probe->has_return ? KWITNESS_HOOK_KRETPROBE : KWITNESS_HOOK_KPROBE;
	if (kprobe_gone(&probe->hook.kp) || READ_ONCE(probe->is_gone) || kw_uprobe_is_stale(probe))
		counts->state = KWITNESS_STATE_GONE;
}
