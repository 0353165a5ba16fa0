// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "arch/wrapper.h"
#include "compat.h"
#include "core/tasks.h"
#include "hooks/kprobe/kprobe_batch.h"
#include "hooks/wrapper/entry.h"
#include "hooks/wrapper/fallback.h"
#include "hooks/wrapper/redirect.h"

/* Guards the probes' sites and redirections, and holds up the unloading of their modules. */
static DEFINE_MUTEX(lock);
static DEFINE_HASHTABLE(reserved, 10);

DEFINE_XARRAY(kw_loading_patches);

static struct kw_wrapping no_wrapping;
struct kw_probe *const kw_nobody = &no_wrapping.kprobe.probe;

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
	redirection->ops.func = kw_on_site;
	redirection->ops.flags = KW_FTRACE_FLAGS_TO_CONTINUE;
	if (KW_CLAIMS_SITES)
		redirection->ops.flags |= FTRACE_OPS_FL_IPMODIFY;
	redirection->nr_probes = count;
	redirection->nr_sites = count;
	redirection->mask = size - 1;
	for (at = 0; at < size; at++)
		redirection->table[at] = kw_nobody;
	for (i = 0; i < count; i++) {
		at = kw_home_of(redirection, kw_wrapping(probes[i])->site);
		while (redirection->table[at] != kw_nobody)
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
	struct kw_probe **batch, *probe;
	unsigned int count = 0;

	list_for_each_entry(probe, probes, list)
		count++;
	batch = kvmalloc_array(count, sizeof(*batch), GFP_KERNEL);
	if (!batch)
		return;
	count = 0;
	list_for_each_entry(probe, probes, list)
		if (probe->hook == &kw_wrapper_hook && !probe->armed)
			batch[count++] = probe;
	kw_redirect(batch, count);
	kvfree(batch);
}

void kw_redirect_quicken(struct kw_probe *probe)
{
	if (probe->tasks->narrowing || probe->role == KWITNESS_ROLE_INNER)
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
		if (redirection->table[at] != kw_nobody)
			WRITE_ONCE(redirection->table[at]->is_gone, true);
}

static void follow_patch(struct module *patch, unsigned long state)
{
	if (state != MODULE_STATE_COMING) {
		xa_erase(&kw_loading_patches, (unsigned long)patch);
		return;
	}
	xa_store(&kw_loading_patches, (unsigned long)patch, patch, GFP_KERNEL | __GFP_NOFAIL);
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
	xa_destroy(&kw_loading_patches);
}
