// SPDX-License-Identifier: GPL-2.0
/* Registers one tracer through the exported API when it is told to, and counts its callbacks. */
#include <linux/module.h>
#include <kwitness.h>

static atomic_t nr_callbacks;

static void count(struct kwitness_tracer *tracer, struct kwitness_call *call)
{
	atomic_inc(&nr_callbacks);
}

static struct kwitness_tracer tracer;

static char function[64] = "kwf_count";
module_param_string(function, function, sizeof(function), 0600);

/* Takes the kind of tracer, or "none". */
static int attach(const char *kind, const struct kernel_param *parameter)
{
	kwitness_unregister(&tracer);
	atomic_set(&nr_callbacks, 0);
	if (sysfs_streq(kind, "call"))
		tracer = (struct kwitness_tracer) {
			.symbol = function, .on_return = count, .max_calls = 2
		};
	else if (sysfs_streq(kind, "point"))
		tracer = (struct kwitness_tracer) { .symbol = function, .on_entry = count };
	else if (sysfs_streq(kind, "tracepoint"))
		tracer = (struct kwitness_tracer) { .tracepoint = "kwf_many", .on_entry = count };
	else
		return sysfs_streq(kind, "none") ? 0 : -EINVAL;
	return kwitness_register(&tracer);
}

static int read_count(char *to, const struct kernel_param *parameter)
{
	return sprintf(to, "%d\n", atomic_read(&nr_callbacks));
}

static const struct kernel_param_ops operations = { .get = read_count, .set = attach };
module_param_cb(tracer, &operations, NULL, 0600);

static void __exit attach_exit(void)
{
	kwitness_unregister(&tracer);
}
module_exit(attach_exit);

MODULE_DESCRIPTION("Registers a tracer on request, for the tests of kwitness");
MODULE_LICENSE("GPL");
