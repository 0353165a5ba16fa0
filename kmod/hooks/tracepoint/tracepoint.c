// SPDX-License-Identifier: GPL-2.0
/* The hook for the tracepoints of the kernel and of modules. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "arch/arch.h"
#include "compat.h"
#include "core/call.h"
#include "core/tracepoint.h"
#include "hooks/hook.h"

/* A checked indirect call would trap: the callback has no tracepoint's own prototype. */
#define CALLS_ARE_CHECKED (IS_ENABLED(CONFIG_CFI_CLANG) || IS_ENABLED(CONFIG_CFI))

struct tracepoint_probe {
	struct kw_probe probe;
	struct list_head node;
	struct tracepoint *tracepoint;	/* NULL once its module has gone */
	struct module *module;
	unsigned long iterator, iterator_size;
	bool is_armed;
};

struct known_module {
	struct list_head node;
	struct module *module;
};

/* Guards both lists, and holds up the unloading of a module that is in one. */
static DEFINE_MUTEX(lock);
static LIST_HEAD(modules);
static LIST_HEAD(hooks);

/*
 * It declares only the arguments that come in registers. With more, a callee on
 * POWER may write to room that only the callers of such a function make.
 */
static void on_tracepoint(void *data, unsigned long a1, unsigned long a2, unsigned long a3,
#if KW_ARCH_ARGUMENT_REGISTERS == 6
			  unsigned long a4, unsigned long a5)
{
	const unsigned long arguments[] = { 0, a1, a2, a3, a4, a5 };
#else
			  unsigned long a4, unsigned long a5, unsigned long a6, unsigned long a7)
{
	const unsigned long arguments[] = { 0, a1, a2, a3, a4, a5, a6, a7 };
#endif
	struct tracepoint_probe *hook = data;
	/* Programs read only those that are set here, and clearing the rest would be slow. */
	struct pt_regs regs __uninitialized;
	struct kw_hit hit = {
		.regs = &regs,
		.pc = _RET_IP_,
		.context = kw_context_of(hardirq_count()),
		.in_tracepoint = true,
		.function = hook->iterator,
		.loop_size = hook->iterator_size,
	};
	unsigned int i;

#pragma GCC unroll 8
	for (i = 0; i < ARRAY_SIZE(arguments); i++)
		*kw_arch_argument(&regs, i) = arguments[i];
	kw_arch_set_callers_frame(&regs);
	/* Since 6.13 some tracepoints, and later all, leave preemption on. */
	preempt_disable_notrace();
	kw_point_hit(&hook->probe, &hit);
	preempt_enable_notrace();
}

static struct tracepoint *find_in_module(struct module *module, const char *name)
{
	unsigned int i;

	for (i = 0; i < module->num_tracepoints; i++) {
		struct tracepoint *tracepoint = tracepoint_ptr_deref(&module->tracepoints_ptrs[i]);

		if (!strcmp(tracepoint->name, name))
			return tracepoint;
	}
	return NULL;
}

/* Finds "NAME" or "MODULE:NAME". The caller holds the lock. */
static int find(const char *name, struct tracepoint_probe *hook, struct kw_refusal *why)
{
	const char *colon = strchr(name, ':');
	struct known_module *known;

	hook->tracepoint = colon ? NULL : kw_tracepoint_find(name);
	list_for_each_entry(known, &modules, node) {
		const char *own = known->module->name;

		if (hook->tracepoint)
			break;
		if (colon && (strlen(own) != colon - name || strncmp(own, name, colon - name)))
			continue;
		hook->module = known->module;
		hook->tracepoint = find_in_module(known->module, colon ? colon + 1 : name);
	}
	return hook->tracepoint ? 0 : kw_refuse(why, -ENOENT, KWITNESS_REASON_NO_TRACEPOINT);
}

static struct tracepoint_probe *hook_of(struct kw_probe *probe)
{
	return container_of(probe, struct tracepoint_probe, probe);
}

static bool accepts(const struct kw_description *description)
{
	return description->is_tracepoint;
}

static int prepare(struct kw_probe *probe, const struct kw_description *description,
		   struct kw_refusal *why)
{
	if (CALLS_ARE_CHECKED)
		return kw_refuse(why, -EOPNOTSUPP, KWITNESS_REASON_CHECKED_CALLS);
	if (kw_arch_tracepoint_is_unsafe(description->place.symbol))
		return kw_refuse(why, -EINVAL, KWITNESS_REASON_UNSAFE);
	kw_program_keep_arguments(probe->program);
	/* x86 has these in the middle of moving the floating-point state. */
	if (strstr(description->place.symbol, "_fpu_"))
		kw_program_drop_fp(probe->program);
	return 0;
}

static int dry_run(struct kw_probe *probe, const struct kw_description *description,
		   struct kw_refusal *why)
{
	int err;

	mutex_lock(&lock);
	err = find(description->place.symbol, hook_of(probe), why);
	mutex_unlock(&lock);
	return err;
}

static int attach(struct kw_probe *probe, const struct kw_description *description,
		  const struct kw_owner *owner, struct kw_refusal *why)
{
	struct tracepoint_probe *hook = hook_of(probe);
	int err;

	probe->hook_id = KWITNESS_HOOK_TRACEPOINT;
	mutex_lock(&lock);
	err = find(description->place.symbol, hook, why);
	if (!err) {
		hook->iterator = (unsigned long)hook->tracepoint->iterator;
		err = kw_function_size(hook->iterator, &hook->iterator_size, why);
	}
	if (!err)
		list_add(&hook->node, &hooks);
	mutex_unlock(&lock);
	return err;
}

static int arm(struct kw_probe *probe, struct kw_refusal *why)
{
	struct tracepoint_probe *hook = hook_of(probe);
	int err = 0;

	mutex_lock(&lock);
	if (hook->tracepoint)
		err = tracepoint_probe_register(hook->tracepoint, on_tracepoint, hook);
	hook->is_armed = hook->tracepoint && !err;
	mutex_unlock(&lock);
	return err ? kw_pass_on(why, err) : 0;
}

static void unhook(struct tracepoint_probe *hook)
{
	if (hook->is_armed)
		tracepoint_probe_unregister(hook->tracepoint, on_tracepoint, hook);
	hook->is_armed = false;
	hook->tracepoint = NULL;
	list_del_init(&hook->node);
}

static void detach_all(struct list_head *probes)
{
	struct kw_probe *probe;
	bool any = false;

	list_for_each_entry(probe, probes, list) {
		if (probe->hook != &kw_tracepoint_hook)
			continue;
		mutex_lock(&lock);
		unhook(hook_of(probe));
		mutex_unlock(&lock);
		any = true;
		cond_resched();
	}
	if (any)
		tracepoint_synchronize_unregister();
}

static void forget(struct module *module)
{
	struct tracepoint_probe *hook, *next_hook;
	struct known_module *known, *next;

	list_for_each_entry_safe(hook, next_hook, &hooks, node) {
		if (hook->module != module)
			continue;
		WRITE_ONCE(hook->probe.is_gone, true);
		unhook(hook);
	}
	list_for_each_entry_safe(known, next, &modules, node) {
		if (known->module == module) {
			list_del(&known->node);
			kfree(known);
		}
	}
}

/* Registering and unregistering this tells of the modules that are loaded, too. */
static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;
	struct known_module *known;

	mutex_lock(&lock);
	if (state == MODULE_STATE_GOING) {
		forget(module);
	} else if (state == MODULE_STATE_COMING) {
		known = kmalloc(sizeof(*known), GFP_KERNEL);
		if (known) {
			known->module = module;
			list_add_tail(&known->node, &modules);
		}
	}
	mutex_unlock(&lock);
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = on_module };

static int tracepoints_init(void)
{
	return register_tracepoint_module_notifier(&notifier);
}

static void tracepoints_exit(void)
{
	unregister_tracepoint_module_notifier(&notifier);
}

const struct kw_hook_ops kw_tracepoint_hook = {
	.probe_size = sizeof(struct tracepoint_probe),
	.init = tracepoints_init,
	.exit = tracepoints_exit,
	.features = KWITNESS_FEATURE_TRACEPOINTS,
	.accepts = accepts,
	.prepare = prepare,
	.dry_run = dry_run,
	.attach = attach,
	.arm = arm,
	.detach_all = detach_all,
};
