// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "arch/wrapper.h"
#include "compat.h"
#include "core/call.h"
#include "core/power.h"
#include "core/recursion_guard.h"
#include "core/tasks.h"
#include "hooks/kprobe/kprobe_batch.h"
#include "hooks/wrapper/fallback.h"
#include "hooks/wrapper/redirect.h"

/* Functions are at least this far apart. */
#define SITE_SHIFT 4

/* Probes that were armed together. Patching a thousand sites takes little longer than one. */
struct kw_redirection {
	struct ftrace_ops ops;
	unsigned int nr_probes;
	/* Those in the filter. An empty one would mean every function. */
	unsigned int nr_sites;
	unsigned long mask;
	struct kw_probe *table[];	/* open addressing, by site */
};

/* Guards the probes' sites and redirections, and holds up the unloading of their modules. */
static DEFINE_MUTEX(lock);
static DEFINE_HASHTABLE(reserved, 10);

/* The live patches whose init has not ended, by their modules' addresses. */
static DEFINE_XARRAY(loading_patches);

/* Fills the gaps of a table, which spares the callback a test. */
static struct kw_wrapping no_wrapping;
static struct kw_probe *const nobody = &no_wrapping.kprobe.probe;

static __always_inline unsigned long home_of(const struct kw_redirection *redirection,
					     unsigned long site)
{
	return site >> SITE_SHIFT & redirection->mask;
}

static __always_inline void redirect(struct kw_probe *probe, struct ftrace_regs *regs)
{
	/* Here, because the stub is in use from now on, and the wrapper may be a long way off. */
	this_cpu_inc(probe->counters->hits);
	kw_ftrace_continue_at(regs, kw_wrapping(probe)->stub);
}

/*
 * @way_back is the callback's return address. A site that has no other callback, and no BPF
 * program, calls a trampoline that is ours alone.
 */
static __always_inline bool may_redirect(const struct ftrace_ops *ops, unsigned long way_back)
{
	if (KW_CLAIMS_SITES)
		return true;
	/* A patch looks for tasks in the old function, and would not see one in its stub. */
	if (IS_ENABLED(CONFIG_LIVEPATCH) && !xa_empty(&loading_patches))
		return false;
	return way_back - ops->trampoline < ops->trampoline_size;
}

static __always_inline bool must_be_missed(void)
{
	return kw_recursion_guard_is_held() || (KW_ARCH_NMI_SPLITS_PERCPU_OPS && in_nmi());
}

static noinline __noclone void on_any_site(unsigned long site, unsigned long way_back,
					   struct ftrace_ops *ops, struct ftrace_regs *regs)
{
	struct kw_redirection *redirection = container_of(ops, struct kw_redirection, ops);
	unsigned long at = home_of(redirection, site);
	struct kw_probe *probe = redirection->table[at];
	enum kwitness_loss cause;

	while (READ_ONCE(kw_wrapping(probe)->site) != site) {
		if (probe == nobody)
			return;
		at = (at + 1) & redirection->mask;
		probe = redirection->table[at];
	}
	if (!READ_ONCE(probe->live) || !kw_tasks_has_current(probe->tasks, !in_task()))
		return;
	if (must_be_missed()) {
		this_cpu_inc(probe->counters->missed);
	} else if (kw_may_lose_power(&cause)) {
		this_cpu_inc(probe->counters->hits);
		kw_call_lost(probe, cause);
	} else if (may_redirect(ops, way_back)) {
		redirect(probe, regs);
	} else {
		kw_fallback_hook(probe, regs);
	}
}

/* Idle tasks have the id 0. A thread that idles to cool its CPU has not, and can power it down. */
static __always_inline bool may_be_idle(unsigned long process)
{
	return !process || (IS_ENABLED(CONFIG_CPU_PM) && is_idle_task(current));
}

/* The fast path of on_any_site(). It calls nothing that can be traced, so it needs no guard. */
static void on_site(unsigned long site, unsigned long caller, struct ftrace_ops *ops,
		    struct ftrace_regs *regs)
{
	struct kw_redirection *redirection = container_of(ops, struct kw_redirection, ops);
	struct kw_probe *probe = redirection->table[home_of(redirection, site)];

	if (likely(READ_ONCE(kw_wrapping(probe)->quick_site) == site)) {
		const struct kw_tasks *tasks = probe->tasks;
		unsigned long process = (unsigned int)current->tgid;

		if (!kw_tasks_has_selected(tasks, process))
			return;
		if (likely(!may_be_idle(process) && process != tasks->skipped_id &&
			   !must_be_missed() && !kw_machine_is_suspending() &&
			   may_redirect(ops, _RET_IP_)))
			return redirect(probe, regs);
	}
	on_any_site(site, _RET_IP_, ops, regs);
}

bool kw_redirect_reserve(struct kw_probe *probe)
{
	unsigned long site = kw_wrapping(probe)->site;
	struct kw_wrapping *other;
	bool is_free = true;

	mutex_lock(&lock);
	hash_for_each_possible(reserved, other, by_site, site)
		is_free &= other->site != site;
	if (is_free)
		hash_add(reserved, &kw_wrapping(probe)->by_site, site);
	mutex_unlock(&lock);
	return is_free;
}

void kw_redirect_release(struct kw_probe *probe)
{
	mutex_lock(&lock);
	hash_del(&kw_wrapping(probe)->by_site);
	mutex_unlock(&lock);
}

static struct kw_redirection *redirection_new(struct kw_probe **probes, unsigned int count)
{
	unsigned long i, at, size = roundup_pow_of_two(8 * count);
	struct kw_redirection *redirection =
		kvzalloc(struct_size(redirection, table, size), GFP_KERNEL_ACCOUNT);

	if (!redirection)
		return NULL;
	redirection->ops.func = on_site;
	redirection->ops.flags = KW_FTRACE_FLAGS_TO_CONTINUE;
	if (KW_CLAIMS_SITES)
		redirection->ops.flags |= FTRACE_OPS_FL_IPMODIFY;
	redirection->nr_probes = count;
	redirection->nr_sites = count;
	redirection->mask = size - 1;
	for (at = 0; at < size; at++)
		redirection->table[at] = nobody;
	for (i = 0; i < count; i++) {
		at = home_of(redirection, kw_wrapping(probes[i])->site);
		while (redirection->table[at] != nobody)
			at = (at + 1) & redirection->mask;
		redirection->table[at] = probes[i];
	}
	return redirection;
}

static void redirection_free(struct kw_redirection *redirection)
{
	ftrace_free_filter(&redirection->ops);
	kvfree(redirection);
}

static int get_fallback(struct kw_probe **probes, unsigned int count)
{
	int err;

	if (KW_CLAIMS_SITES)
		return 0;
	err = kw_kprobe_batch_get();
	if (err)
		return err;
	err = kw_fallback_get(probes, count);
	if (err)
		kw_kprobe_batch_put();
	return err;
}

static int register_with_fallback(struct kw_redirection *redirection, struct kw_probe **probes,
				  unsigned int count)
{
	int err = get_fallback(probes, count);

	if (err)
		return err;
	err = register_ftrace_function(&redirection->ops);
	if (!err)
		return 0;
	/* It may have been on ftrace's list for a moment. */
	synchronize_rcu_tasks_rude();
	if (!KW_CLAIMS_SITES) {
		while (count--)
			kw_fallback_put(probes[count]);
		kw_kprobe_batch_put();
	}
	return err;
}

static int try_together(struct kw_probe **probes, unsigned int count)
{
	struct kw_redirection *redirection = redirection_new(probes, count);
	unsigned long *sites = kvmalloc_array(count, sizeof(*sites), GFP_KERNEL);
	int err = -ENOMEM;
	unsigned int i;

	if (redirection && sites) {
		for (i = 0; i < count; i++)
			sites[i] = kw_wrapping(probes[i])->site;
		err = ftrace_set_filter_ips(&redirection->ops, sites, count, 0, 0) ?:
		      register_with_fallback(redirection, probes, count);
	}
	kvfree(sites);
	if (err && redirection)
		redirection_free(redirection);
	for (i = 0; !err && i < count; i++) {
		kw_wrapping(probes[i])->redirection = redirection;
		probes[i]->armed = true;
	}
	return err;
}

/* ftrace does not say which site someone else redirects, so the halves are tried. */
static void try_apart(struct kw_probe **probes, unsigned int count)
{
	if (!count || try_together(probes, count) != -EBUSY || count == 1)
		return;
	try_apart(probes, count / 2);
	try_apart(probes + count / 2, count - count / 2);
}

void kw_redirect(struct kw_probe **probes, unsigned int count)
{
	unsigned int i, present = 0;

	mutex_lock(&lock);
	for (i = 0; i < count; i++) {
		if (kw_wrapping(probes[i])->site)
			probes[present++] = probes[i];
		else
			probes[i]->armed = true;
	}
	try_apart(probes, present);
	mutex_unlock(&lock);
}

void kw_redirect_all(struct list_head *probes)
{
	struct kw_probe **batch = kvmalloc_array(KW_NR_STUBS, sizeof(*batch), GFP_KERNEL), *probe;
	unsigned int count = 0;

	if (!batch)
		return;
	list_for_each_entry(probe, probes, list)
		if (probe->hook == &kw_wrapper_hook && !probe->armed)
			batch[count++] = probe;
	kw_redirect(batch, count);
	kvfree(batch);
}

void kw_redirect_quicken(struct kw_probe *probe)
{
	if (probe->tasks->narrowing)
		return;
	mutex_lock(&lock);
	WRITE_ONCE(kw_wrapping(probe)->quick_site, kw_wrapping(probe)->site);
	mutex_unlock(&lock);
}

void kw_redirect_slow_down(struct kw_probe *probe)
{
	WRITE_ONCE(kw_wrapping(probe)->quick_site, 0);
}

/* Waits for the callback. It fails only once ftrace has shut itself down, and is frozen. */
static bool unregister(struct kw_redirection *redirection)
{
	if (!redirection->nr_sites)
		return true;
	if (unregister_ftrace_function(&redirection->ops))
		return false;
	redirection->nr_sites = 0;
	if (!KW_CLAIMS_SITES)
		kw_kprobe_batch_put();
	return true;
}

static void end(struct kw_probe *probe)
{
	struct kw_redirection *redirection = kw_wrapping(probe)->redirection;

	hash_del(&kw_wrapping(probe)->by_site);
	kw_wrapping(probe)->redirection = NULL;
	if (!redirection)
		return;
	if (!unregister(redirection))
		kw_probe_is_stuck(probe, -ENODEV);
	else if (!--redirection->nr_probes)
		redirection_free(redirection);
}

void kw_redirect_end_all(struct list_head *probes)
{
	struct kw_probe *probe;
	bool any = false;

	mutex_lock(&lock);
	list_for_each_entry(probe, probes, list) {
		if (probe->hook != &kw_wrapper_hook)
			continue;
		any |= probe->armed;
		end(probe);
	}
	mutex_unlock(&lock);
	/* A wrapper that has seen its probe live has interrupts off until it is done. */
	if (any)
		kick_all_cpus_sync();
}

static void mark_gone(struct kw_probe *probe)
{
	hash_del(&kw_wrapping(probe)->by_site);
	kw_redirect_slow_down(probe);
	WRITE_ONCE(kw_wrapping(probe)->site, 0);
	WRITE_ONCE(probe->is_gone, true);
}

/* ftrace would keep the address, and apply it to whatever is loaded there next. */
static void forget(struct kw_probe *probe)
{
	struct kw_redirection *redirection = kw_wrapping(probe)->redirection;
	unsigned long at, site = kw_wrapping(probe)->site;

	mark_gone(probe);
	if (!redirection)
		return;
	if (redirection->nr_sites > 1 && !ftrace_set_filter_ip(&redirection->ops, site, 1, 0)) {
		redirection->nr_sites--;
		return;
	}
	unregister(redirection);
	for (at = 0; at <= redirection->mask; at++)
		if (redirection->table[at] != nobody)
			WRITE_ONCE(redirection->table[at]->is_gone, true);
}

static void follow_patch(struct module *patch, unsigned long state)
{
	if (state != MODULE_STATE_COMING) {
		xa_erase(&loading_patches, (unsigned long)patch);
		return;
	}
	xa_store(&loading_patches, (unsigned long)patch, patch, GFP_KERNEL | __GFP_NOFAIL);
	/* Tasks that were redirected until now reach their functions' bodies. */
	synchronize_rcu_tasks();
}

static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	struct kw_wrapping *wrapping;
	struct hlist_node *next;
	unsigned int bucket;

	if (!KW_CLAIMS_SITES && is_livepatch_module(module))
		follow_patch(module, state);
	mutex_lock(&lock);
	/* A new module may take the place of one that was leaving as the site was reserved. */
	hash_for_each_safe(reserved, bucket, next, wrapping, by_site) {
		struct kw_probe *probe = &wrapping->kprobe.probe;

		if (state == MODULE_STATE_LIVE ? within_module_init(probe->function, module) :
						 within_module(probe->function, module))
			forget(probe);
	}
	mutex_unlock(&lock);
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = on_module };

int kw_redirect_init(void)
{
	return register_module_notifier(&notifier);
}

void kw_redirect_exit(void)
{
	unregister_module_notifier(&notifier);
	xa_destroy(&loading_patches);
}
