// SPDX-License-Identifier: GPL-2.0
/* The processes to trace. A truncation waits for the line that follows, lest all be traced. */
#include <linux/module.h>
#include <linux/slab.h>

#include "frontends/debugfs/files.h"
#include "frontends/debugfs/line_file.h"
#include "frontends/debugfs/scan.h"
#include "frontends/debugfs/state.h"

#define SEPARATORS ", \t\r"

/* False at the end of the line. *@pid is 0 if it is no number. */
static bool take_pid(const char **at, const char **start, pid_t *pid)
{
	char digits[12];
	size_t length;

	*start = *at + strspn(*at, SEPARATORS);
	length = strcspn(*start, SEPARATORS "#");
	*at = *start + length;
	strscpy(digits, *start, min(length + 1, sizeof(digits)));
	if (length >= sizeof(digits) || kstrtoint(digits, 10, pid) || *pid < 0)
		*pid = 0;
	return length;
}

/* Marks the line's processes, and returns their number or an error. */
static int check_line(const struct kw_line_file *file, const char *text, unsigned long *processes)
{
	const char *at = text, *start;
	int count = 0;
	pid_t pid;

	for (; take_pid(&at, &start, &pid); count++) {
		if (pid && kw_mark_process(processes, pid))
			continue;
		kw_log_error(file->name, text, start - text,
			     pid ? "there is no such process" : "expected a process id");
		return pid ? -ESRCH : -EINVAL;
	}
	return count;
}

/* The new ones come before the old ones go, so one that stays is traced throughout. */
static int select_all(const char *at, bool must_replace, const unsigned long *processes)
{
	struct kw_definition *definition;
	struct kw_refusal why;
	const char *start;
	int err = 0;
	pid_t pid;

	while ((!err || err == -ESRCH) && take_pid(&at, &start, &pid))
		err = kw_tasks_select(&kw_debugfs.tasks, pid, false, &why);
	if (must_replace)
		kw_tasks_keep_only(&kw_debugfs.tasks, processes);
	list_for_each_entry(definition, &kw_debugfs.live, node)
		err = kw_hook_groups_reselect(&definition->groups) ?: err;
	return kw_probes_apply(&kw_debugfs.probes) ?: err;
}

static int take_line(struct kw_line_file *file, char *text)
{
	unsigned long *processes = kvcalloc(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long),
					    GFP_KERNEL_ACCOUNT);
	int result = processes ? check_line(file, text, processes) : -ENOMEM;

	if (result > 0 || (!result && file->must_replace)) {
		mutex_lock(&kw_debugfs.lock);
		result = select_all(text, file->must_replace, result ? processes : NULL);
		mutex_unlock(&kw_debugfs.lock);
	}
	file->must_replace = false;
	kvfree(processes);
	return result;
}

static int show(struct seq_file *out, void *unused)
{
	const unsigned long *selected;
	struct task_struct *process;
	bool has_any = false;

	if (mutex_lock_killable(&kw_debugfs.lock))
		return -EINTR;
	selected = kw_debugfs.tasks.selected;
	rcu_read_lock();
	for_each_process(process) {
		if (!selected || !test_bit(process->tgid, selected) || !task_tgid_vnr(process))
			continue;
		seq_printf(out, "%d\n", task_tgid_vnr(process));
		has_any = true;
	}
	rcu_read_unlock();
	if (selected && !has_any)
		seq_puts(out, "# those that were chosen have ended, so nothing is traced\n");
	mutex_unlock(&kw_debugfs.lock);
	return 0;
}

static int open_pids(struct inode *inode, struct file *file)
{
	return kw_line_file_open(file, "pids", take_line, show);
}

const struct file_operations kw_pids_file = {
	.owner = THIS_MODULE,
	.open = open_pids,
	.read = seq_read,
	.write = kw_line_file_write,
	.llseek = seq_lseek,
	.flush = kw_line_file_flush,
	.release = kw_line_file_release,
};
