// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>

#include "arch/user.h"
#include "core/tasks.h"
#include "hooks/breakpoint.h"

static struct kw_breakpoint *breakpoint_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct kw_breakpoint, uprobe.consumer);
}

static bool wants(KW_UPROBE_FILTER_ARGS)
{
	const struct kw_breakpoint *breakpoint = breakpoint_of(consumer);

	return mm == READ_ONCE(breakpoint->trial_mm) || kw_tasks_may_use(breakpoint->tasks, mm);
}

/* Other tasks get here too: through a fork, or because another tracer wants the address. */
static int on_trap(KW_UPROBE_HANDLER_ARGS)
{
	struct kw_breakpoint *breakpoint = breakpoint_of(consumer);
	bool is_selected = breakpoint->tasks && kw_tasks_has_current(breakpoint->tasks, false);

	if (is_selected)
		breakpoint->handler(breakpoint, regs);
	kw_arch_uprobe_hit();
	return is_selected || kw_tasks_may_use(breakpoint->tasks, current->mm) ?
		0 : UPROBE_HANDLER_REMOVE;
}

int kw_code_read(struct file *file, u64 offset, struct kw_code *code)
{
	size_t missing = offset < KW_CODE_BEFORE ? KW_CODE_BEFORE - offset : 0;
	loff_t position = offset + missing - KW_CODE_BEFORE;
	ssize_t got;

	if (offset >= i_size_read(file_inode(file)))
		return -ERANGE;
	memset(code, 0, sizeof(*code));
	got = kernel_read(file, (void *)code + missing, sizeof(*code) - missing, &position);
	return min_t(ssize_t, got, 0);
}

int kw_breakpoint_set(struct kw_breakpoint *breakpoint, struct inode *inode, u64 offset)
{
	int err;

	breakpoint->uprobe = (struct kw_uprobe) {
		.consumer = { .handler = on_trap, .filter = wants },
		.inode = inode,
		.offset = offset,
	};
	err = kw_uprobe_register(&breakpoint->uprobe);
	breakpoint->is_set = !err;
	return err;
}

static int refuse(int err, struct kw_refusal *why)
{
	switch (err) {
	case -EIO:
	case -ENODEV:
		return kw_refuse(why, -EINVAL, KWITNESS_REASON_FILE_SYSTEM);
	case -ERANGE:
		return kw_refuse(why, err, KWITNESS_REASON_PAST_END);
	case -EINVAL:
	case -ENOEXEC:
	case -ENOTSUPP:
		return kw_refuse(why, -EINVAL, KWITNESS_REASON_INSTRUCTION);
	default:
		return kw_pass_on(why, err);
	}
}

/*
 * The kernel first looks at the instruction when it writes the breakpoint, and
 * tells nobody if that fails in a later mmap(). So a trial maps it for a moment.
 */
int kw_breakpoint_try(struct kw_breakpoint *breakpoint, struct file *file, u64 offset,
		      bool with_trial, struct kw_refusal *why)
{
	unsigned long mapping = 0;
	struct kw_code code;
	int err;

	if (!IS_ALIGNED(offset, UPROBE_SWBP_INSN_SIZE))
		return kw_refuse(why, -EILSEQ, KWITNESS_REASON_MID_INSTRUCTION);
	err = kw_code_read(file, offset, &code);
	if (err || !kw_arch_code_probeable(&code))
		return refuse(err ?: -EINVAL, why);

	if (with_trial) {
		mapping = vm_mmap(file, 0, PAGE_SIZE, PROT_READ, MAP_PRIVATE, offset & PAGE_MASK);
		if (IS_ERR_VALUE(mapping))
			return refuse(mapping, why);
		breakpoint->trial_mm = current->mm;
	}
	/* Programs on overlayfs map the file that lies underneath. */
	err = kw_breakpoint_set(breakpoint, d_real_inode(file->f_path.dentry), offset);
	WRITE_ONCE(breakpoint->trial_mm, NULL);
	if (with_trial)
		vm_munmap(mapping, PAGE_SIZE);
	return err ? refuse(err, why) : 0;
}

static bool spare_wants(KW_UPROBE_FILTER_ARGS)
{
	return kw_tasks_may_use(container_of(consumer, struct kw_breakpoint, spare.consumer)->tasks,
				mm);
}

static int ignore_trap(KW_UPROBE_HANDLER_ARGS)
{
	return 0;
}

/* Only registering writes breakpoints, and they stay for as long as any consumer wants them. */
int kw_breakpoint_spread(struct kw_breakpoint *breakpoint)
{
	int err;

	if (!breakpoint->is_set)
		return 0;
	breakpoint->spare = (struct kw_uprobe) {
		.consumer = { .handler = ignore_trap, .filter = spare_wants },
		.inode = breakpoint->uprobe.inode,
		.offset = breakpoint->uprobe.offset,
	};
	err = kw_uprobe_register(&breakpoint->spare);
	if (!err)
		kw_uprobe_unregister(&breakpoint->spare);
	cond_resched();
	return err;
}

void kw_breakpoint_clear(struct kw_breakpoint *breakpoint)
{
	if (breakpoint->is_set)
		kw_uprobe_unregister(&breakpoint->uprobe);
	breakpoint->is_set = false;
	cond_resched();
}
