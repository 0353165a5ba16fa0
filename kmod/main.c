// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "arch/instances.h"
#include "arch/ram.h"
#include "core/call.h"
#include "core/clock.h"
#include "core/followup.h"
#include "core/identity.h"
#include "core/module_loads.h"
#include "core/symbols.h"
#include "frontends/api/api.h"
#include "frontends/debugfs/files.h"
#include "frontends/device/device.h"
#include "hooks/hook.h"
#include "hooks/site.h"

/* They end in the opposite order. */
static const struct {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	{ kw_identity_init, NULL },
	{ kw_clock_init, kw_clock_exit },
	{ kw_ram_init, kw_ram_exit },
	{ kw_call_init, kw_call_exit },
	{ NULL, kw_site_exit },
	{ kw_hooks_init, kw_hooks_exit },
	{ NULL, kw_followups_exit },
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
		if (parts[count].exit)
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
