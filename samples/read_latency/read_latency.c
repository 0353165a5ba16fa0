// SPDX-License-Identifier: GPL-2.0
/* Measures vfs_read() for each of the first 64 files, and reports when it is unloaded. */
#include <linux/fs.h>
#include <linux/module.h>
#include <kwitness.h>

/* The first one that a program passes a double in. */
#define FP_REGISTER (IS_ENABLED(CONFIG_X86) ? "xmm0" : IS_ENABLED(CONFIG_ARM64) ? "d0" : "f1")

static DEFINE_RAW_SPINLOCK(lock);
static struct file_times {
	unsigned long inode;
	dev_t device;
	char name[32];
	u64 count, total_ns, longest_ns;
	/* Of the longest read. */
	u64 fp;
	int fp_err, depth;
	struct kwitness_stack_entry stack[16];
} files[64];

static void on_entry(struct kwitness_tracer *tracer, struct kwitness_call *call)
{
	unsigned long file;

	if (!kwitness_argument(call, 1, &file))
		*(struct file **)kwitness_storage(call) = (struct file *)file;
}

static struct file_times *times_of(struct file *file)
{
	struct inode *inode = file_inode(file);
	struct file_times *times;

	for (times = files; times < files + ARRAY_SIZE(files); times++) {
		if (!times->count) {
			times->inode = inode->i_ino;
			times->device = inode->i_sb->s_dev;
			snprintf(times->name, sizeof(times->name), "%pD", file);
		}
		if (times->inode == inode->i_ino && times->device == inode->i_sb->s_dev)
			return times;
	}
	return NULL;
}

/* The caller of vfs_read() still holds the file. */
static void on_return(struct kwitness_tracer *tracer, struct kwitness_call *call)
{
	struct file *file = *(struct file **)kwitness_storage(call);
	u64 ns = kwitness_duration_ns(call);
	struct file_times *times;

	raw_spin_lock(&lock);
	times = file ? times_of(file) : NULL;
	if (times) {
		times->count++;
		times->total_ns += ns;
	}
	if (times && ns >= times->longest_ns) {
		times->longest_ns = ns;
		times->fp_err = kwitness_read_register(call, FP_REGISTER, &times->fp, sizeof(u64));
		times->depth = kwitness_stack(call, times->stack, ARRAY_SIZE(times->stack));
	}
	raw_spin_unlock(&lock);
}

/* What may_wrap vouches for: the build fails on a kernel that has changed the prototype. */
static_assert(__same_type(vfs_read, ssize_t (struct file *, char __user *, size_t, loff_t *)));

static struct kwitness_tracer tracer = {
	.symbol = "vfs_read", .on_entry = on_entry, .on_return = on_return,
	.storage_size = sizeof(struct file *), .may_wrap = true,
};

static int __init read_latency_init(void)
{
	int err = kwitness_register(&tracer);

	if (err)
		pr_err("read_latency: cannot trace vfs_read: %s\n", tracer.refusal);
	else
		pr_info("read_latency: by a %s\n", tracer.is_wrapped ? "wrapper" : "kretprobe");
	return err;
}
module_init(read_latency_init);

static void __exit read_latency_exit(void)
{
	struct file_times *times;

	kwitness_unregister(&tracer);
	for (times = files; times < files + ARRAY_SIZE(files) && times->count; times++) {
		pr_info("read_latency: %*pE: %llu reads, mean %llu ns, longest %llu ns\n",
			(int)strlen(times->name), times->name, times->count,
			times->total_ns / times->count, times->longest_ns);
		if (!times->fp_err)
			pr_info("  %s=%#llx\n", FP_REGISTER, times->fp);
		kwitness_print_stack(times->stack, times->depth);
	}
}
module_exit(read_latency_exit);
MODULE_DESCRIPTION("Read latency for each file, as a sample of kwitness's API");
MODULE_LICENSE("GPL");
