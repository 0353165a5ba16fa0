// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "arch/user.h"
#include "core/call.h"
#include "fronts/device.h"
#include "hooks/instances.h"
#include "hooks/kprobe.h"
#include "hooks/site.h"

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
	err = kw_device_init();
	if (err)
		goto exit_kprobe;
	return 0;

exit_kprobe:
	kw_kprobe_exit();
exit_call:
	kw_call_exit();
	return err;
}

static void __exit kw_exit(void)
{
	kw_device_exit();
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
