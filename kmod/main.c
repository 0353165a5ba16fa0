// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "arch/user.h"
#include "core/call.h"
#include "core/clock.h"
#include "core/module_loads.h"
#include "core/symbols.h"
#include "debugfs/files.h"
#include "fronts/api.h"
#include "fronts/device.h"
#include "hooks/guards.h"
#include "hooks/instances.h"
#include "hooks/kprobe.h"
#include "hooks/redirect.h"
#include "hooks/site.h"
#include "hooks/tracepoint.h"
#include "hooks/wrapper.h"

/* They end in the opposite order. */
static const struct {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	{ kw_clock_init, kw_clock_exit },
	{ kw_call_init, kw_call_exit },
	{ kw_kprobe_init, kw_kprobe_exit },
	{ kw_wrappers_init, kw_wrappers_exit },
	{ kw_redirect_init, kw_redirect_exit },
	{ NULL, kw_site_exit },
	{ NULL, kw_arch_uprobes_exit },
	{ NULL, kw_guards_exit },
	{ kw_tracepoints_init, kw_tracepoints_exit },
	{ kw_module_loads_init, kw_module_loads_exit },
	{ NULL, kw_symbols_exit },
	{ kw_api_init, kw_api_exit },
	{ kw_device_init, kw_device_exit },
#ifdef CONFIG_DEBUG_FS
	{ kw_debugfs_init, kw_debugfs_exit },
#endif
};

static void end_parts(size_t count)
{
	while (count--)
		parts[count].exit();
}

static int __init kw_init(void)
{
	size_t i;

	kw_instances_init();
	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		int err = parts[i].init ? parts[i].init() : 0;

		if (err) {
			end_parts(i);
			return err;
		}
	}
	return 0;
}

static void __exit kw_exit(void)
{
	end_parts(ARRAY_SIZE(parts));
}

module_init(kw_init);
module_exit(kw_exit);

MODULE_DESCRIPTION("Function tracer: one record per call, with entry arguments and result");
MODULE_VERSION(KW_RELEASE);
MODULE_LICENSE("GPL");
