// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "arch/user.h"
#include "core/call.h"
#include "core/module_loads.h"
#include "fronts/device.h"
#include "hooks/instances.h"
#include "hooks/kprobe.h"
#include "hooks/site.h"
#include "hooks/tracepoint.h"

static int __init kw_init(void)
{
	int err;

	kw_instances_init();
	err = kw_call_init();
	if (err)
		return err;
	err = kw_kprobe_init();
	if (err)
		goto exit_call;
	err = kw_tracepoints_init();
	if (err)
		goto exit_kprobe;
	err = kw_module_loads_init();
	if (err)
		goto exit_tracepoints;
	err = kw_device_init();
	if (err)
		goto exit_module_loads;
	return 0;

exit_module_loads:
	kw_module_loads_exit();
exit_tracepoints:
	kw_tracepoints_exit();
exit_kprobe:
	kw_kprobe_exit();
exit_call:
	kw_call_exit();
	return err;
}

static void __exit kw_exit(void)
{
	kw_device_exit();
	kw_module_loads_exit();
	kw_tracepoints_exit();
	kw_arch_uprobes_exit();
	kw_site_exit();
	kw_kprobe_exit();
	kw_call_exit();
}

module_init(kw_init);
module_exit(kw_exit);

MODULE_DESCRIPTION("Function tracer: one record per call, with entry arguments and result");
MODULE_VERSION(KW_RELEASE);
MODULE_LICENSE("GPL");
