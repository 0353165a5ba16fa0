// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "core/access.h"
#include "core/call.h"
#include "core/span.h"
#include "core/tasks.h"
#include "hooks/hook.h"

/* An estimate of a uprobe or a kprobe's slot, and of the entries of hash tables. */
#define PLACE_SIZE 512

/* Probes are offered to them, armed and stopped in this order. options.mk leaves folders out. */
static const struct kw_hook_ops *const hooks[] = {
	&kw_follower_hook,
	&kw_sampler_hook,
#ifdef CONFIG_DYNAMIC_FTRACE
	&kw_wrapper_hook,
#endif
	&kw_tracepoint_hook,
#ifdef CONFIG_UPROBES
	&kw_uprobe_hook,
#endif
	&kw_kprobe_hook,
};

static void exit_hooks(size_t first)
{
	size_t i;

	for (i = first; i < ARRAY_SIZE(hooks); i++)
		if (hooks[i]->exit)
			hooks[i]->exit();
}

/* From the last to the first, since a hook may build on a later one. */
int kw_hooks_init(void)
{
	size_t i = ARRAY_SIZE(hooks);
	int err = 0;

	while (!err && i--)
		err = hooks[i]->init ? hooks[i]->init() : 0;
	if (err)
		exit_hooks(i + 1);
	return err;
}

void kw_hooks_exit(void)
{
	exit_hooks(0);
}

void kw_hooks_fill_info(struct kwitness_info *info)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		info->features |= hooks[i]->features;
		if (hooks[i]->fill_info)
			hooks[i]->fill_info(info);
	}
}

/* Returns a zeroed probe of the hook that accepts @description, or an ERR_PTR. */
static struct kw_probe *allocate(const struct kw_description *description, struct kw_refusal *why)
{
	struct kw_probe *probe;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (!hooks[i]->accepts(description))
			continue;
		probe = kzalloc(hooks[i]->probe_size, GFP_KERNEL_ACCOUNT);
		if (!probe)
			return ERR_PTR(kw_no_memory(why));
		probe->hook = hooks[i];
		return probe;
	}
	/* Every kernel has a hook for the other kinds. */
	return ERR_PTR(kw_refuse(why, -EOPNOTSUPP, KWITNESS_REASON_NO_UPROBES));
}

/* Returns a probe that has a verified program and is not attached, or an ERR_PTR. */
static struct kw_probe *prepare(const struct kw_description *description, struct kw_refusal *why)
{
	int err = kw_check_lockdown(why);
	struct kw_program *program;
	struct kw_probe *probe;

	program = err ? ERR_PTR(err) : kw_program_verify(&description->source, why);
	if (IS_ERR(program))
		return ERR_CAST(program);
	probe = allocate(description, why);
	if (IS_ERR(probe)) {
		kvfree(program);
		return probe;
	}
	probe->program = program;
	probe->max_calls = description->max_calls ?: KW_DEFAULT_CALLS;
	probe->has_return = description->source.has_return;
	probe->role = description->source.role;
	probe->span = description->span;
	probe->start = description->start;
	err = probe->hook->prepare(probe, description, why);
	if (!err)
		return probe;
	kw_probe_destroy(probe);
	return ERR_PTR(err);
}

int kw_probe_dry_run(const struct kw_description *description, unsigned long *function,
		     struct kw_refusal *why)
{
	struct kw_probe *probe = prepare(description, why);
	int err;

	if (IS_ERR(probe))
		return PTR_ERR(probe);
	*function = probe->function;
	err = probe->hook->dry_run(probe, description, why);
	kw_probe_destroy(probe);
	return err;
}

/* Estimates the bytes that a probe takes, with what the kernel keeps for it. */
static u64 footprint(const struct kw_probe *probe, const struct kw_description *description)
{
	return kmalloc_size_roundup(probe->hook->probe_size) +
	       kmalloc_size_roundup(kw_program_size(&description->source)) +
	       sizeof(struct kw_counters) * num_possible_cpus() +
	       PLACE_SIZE * (1 + description->user.nr_returns);
}

/* The owner must have set up what the probe needs. One with no tasks is a trial, and has no hits. */
static int check_owner(const struct kw_probe *probe, struct kw_refusal *why)
{
	if (!probe->tasks)
		return 0;
	if (probe->program->aggregate.is_wanted && !probe->aggregation)
		return kw_refuse(why, -EBADFD, KWITNESS_REASON_ORDER);
	if (!probe->role)
		return 0;
	if (probe->role >= KWITNESS_ROLE_OUTER ? !probe->within : !probe->spans)
		return kw_refuse(why, -EBADFD, KWITNESS_REASON_ORDER);
	if ((probe->role == KWITNESS_ROLE_START || probe->role == KWITNESS_ROLE_HELD) &&
	    !kw_span_has_room(probe))
		return kw_refuse(why, -E2BIG, KWITNESS_REASON_OP_RECORD_SIZE);
	return 0;
}

struct kw_probe *kw_probe_new(const struct kw_description *description, u32 id,
			      const struct kw_owner *owner, struct kw_refusal *why)
{
	struct kw_probe *probe = prepare(description, why);
	int err;

	if (IS_ERR(probe))
		return probe;
	probe->id = id;
	probe->tasks = owner->tasks;
	probe->ns = get_pid_ns(owner->tasks ? owner->tasks->ns : &init_pid_ns);
	probe->rings = owner->rings;
	probe->aggregation = owner->aggregation;
	probe->consumer = owner->consumer;
	probe->spans = owner->spans;
	probe->within = owner->within;
	kw_call_plan(probe);
	probe->counters = alloc_percpu_gfp(struct kw_counters, GFP_KERNEL_ACCOUNT);
	if (probe->counters)
		err = check_owner(probe, why) ?:
		      kw_charge_set(&probe->charge, footprint(probe, description), why) ?:
		      probe->hook->attach(probe, description, owner, why);
	else
		err = kw_no_memory(why);
	if (!err)
		return probe;
	kw_probe_destroy(probe);
	return ERR_PTR(err);
}

void kw_probes_arm_together(struct list_head *probes)
{
	struct kw_refusal ignored;
	size_t i;

	if (kw_check_lockdown(&ignored))
		return;
	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		if (hooks[i]->arm_all)
			hooks[i]->arm_all(probes);
}

int kw_probe_arm(struct kw_probe *probe, struct kw_refusal *why)
{
	if (!probe->armed) {
		int err = kw_check_lockdown(why);

		if (!err && probe->hook->arm)
			err = probe->hook->arm(probe, why);
		if (err)
			return err;
		probe->armed = true;
	}
	return probe->hook->check_armed ? probe->hook->check_armed(probe, why) : 0;
}

static u64 count_missed(struct kw_probe *probe)
{
	u64 missed = probe->hook->count_missed ? probe->hook->count_missed(probe) : 0;
	int cpu;

	for_each_possible_cpu(cpu)
		missed += READ_ONCE(per_cpu_ptr(probe->counters, cpu)->missed);
	return missed;
}

void kw_probe_go_live(struct kw_probe *probe)
{
	probe->missed_before = count_missed(probe);
	WRITE_ONCE(probe->live, true);
	if (probe->hook->go_live)
		probe->hook->go_live(probe);
}

int kw_probes_apply(struct list_head *probes)
{
	int err = 0;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		if (hooks[i]->apply_all)
			err = hooks[i]->apply_all(probes) ?: err;
	return err;
}

int kw_hook_groups_reselect(struct hlist_head *groups)
{
	struct kw_hook_group *group;
	int err = 0;

	hlist_for_each_entry(group, groups, node)
		if (group->hook->reselect_group)
			err = group->hook->reselect_group(group) ?: err;
	return err;
}

void kw_hook_groups_free(struct hlist_head *groups)
{
	struct kw_hook_group *group;
	struct hlist_node *next;

	hlist_for_each_entry_safe(group, next, groups, node)
		group->hook->free_group(group);
	INIT_HLIST_HEAD(groups);
}

static u64 missed_while_live(struct kw_probe *probe)
{
	return probe->live ? count_missed(probe) - probe->missed_before : probe->missed;
}

void kw_probes_stop(struct list_head *probes)
{
	struct kw_probe *probe;
	size_t i;

	list_for_each_entry(probe, probes, list) {
		probe->missed = missed_while_live(probe);
		if (probe->hook->stop)
			probe->hook->stop(probe);
		WRITE_ONCE(probe->live, false);
		WRITE_ONCE(probe->stopped, true);
	}
	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		hooks[i]->detach_all(probes);
}

void kw_probe_is_stuck(struct kw_probe *probe, int err)
{
	pr_err("kwitness: cannot remove the probe on %ps (%d); the module must stay loaded\n",
	       (void *)probe->function, err);
	__module_get(THIS_MODULE);
	probe->stuck = true;
	synchronize_rcu();
}

void kw_probe_destroy(struct kw_probe *probe)
{
	kw_charge_end(&probe->charge);
	free_percpu(probe->counters);
	if (probe->ns)
		put_pid_ns(probe->ns);
	kvfree(probe->program);
	kfree(probe);
}

void kw_probe_free(struct kw_probe *probe)
{
	if (probe->stuck)
		return;
	if (probe->hook->free)
		probe->hook->free(probe);
	else
		kw_probe_destroy(probe);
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

	if (probe->hook->read_counts) {
		probe->hook->read_counts(probe, counts);
		return;
	}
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
	counts->hook = probe->hook_id;
	counts->state = atomic_read(&probe->stepped_aside);
	if (READ_ONCE(probe->is_gone) || (probe->hook->is_gone && probe->hook->is_gone(probe)))
		counts->state |= KWITNESS_STATE_GONE;
}

void kw_probe_read_loads(struct kw_probe *probe, struct kwitness_loads *loads)
{
	if (probe->hook->read_loads)
		probe->hook->read_loads(probe, loads);
}
