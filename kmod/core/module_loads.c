// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/module.h>

#include "core/module_loads.h"

static atomic64_t last_load, nr_changes;

static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	if (state == MODULE_STATE_COMING)
		atomic64_set(&last_load, ktime_get_mono_fast_ns());
	atomic64_inc(&nr_changes);
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = on_module };

u64 kw_last_module_load(void)
{
	return atomic64_read(&last_load);
}

u64 kw_module_changes(void)
{
	return atomic64_read(&nr_changes);
}

int kw_module_loads_init(void)
{
	return register_module_notifier(&notifier);
}

void kw_module_loads_exit(void)
{
	unregister_module_notifier(&notifier);
}
