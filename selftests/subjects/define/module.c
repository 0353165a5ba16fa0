// SPDX-License-Identifier: GPL-2.0
/* Writing to the parameter "run" makes the calls. */
#include <linux/module.h>

#include "calls.h"

static int run(const char *text, const struct kernel_param *parameter)
{
	kwd_run();
	return 0;
}

module_param_call(run, run, NULL, NULL, 0200);

MODULE_DESCRIPTION("Functions with known values, for the tests of kwitness define");
MODULE_LICENSE("GPL");
