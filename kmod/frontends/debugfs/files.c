// SPDX-License-Identifier: GPL-2.0
/* The folder, and its two files that are only read. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "frontends/debugfs/files.h"
#include "frontends/debugfs/gate.h"
#include "frontends/debugfs/state.h"

static struct dentry *folder;

static void show_counts(struct seq_file *out, const struct kw_definition *definition)
{
	static const char *const causes[] = {
		"buffer_full", "recursion", "abandoned", "unfinished", "no_buffer", "too_deep",
		"return_unseen", "unreadable", "too_many_keys", "overload", "suspend",
		"cpu_offline",
	};
	struct kwitness_counts counts = {};
	unsigned int i;

	kw_probe_read_counts(definition->probe, &counts);
	seq_printf(out, "%s/%s hits=%llu delivered=%llu lost=%llu missed=%llu", definition->group,
		   definition->name, counts.hits, counts.delivered, kw_total_lost(&counts),
		   counts.missed);
	for (i = 0; i < ARRAY_SIZE(causes); i++)
		if (counts.lost[i])
			seq_printf(out, " %s=%llu", causes[i], counts.lost[i]);
	if (definition->is_wrapped)
		seq_puts(out, " wrapped=1");
	if (counts.state & KWITNESS_STATE_DEBUGGED)
		seq_puts(out, " debugged=1");
	if (counts.state & KWITNESS_STATE_COPIED)
		seq_puts(out, " copied=1");
	seq_puts(out, counts.state & KWITNESS_STATE_GONE ? " gone=1\n" : "\n");
}

static int stats_show(struct seq_file *out, void *unused)
{
	const struct kw_definition *definition;

	if (mutex_lock_killable(&kw_debugfs.lock))
		return -EINTR;
	list_for_each_entry(definition, &kw_debugfs.live, node)
		show_counts(out, definition);
	mutex_unlock(&kw_debugfs.lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

static int registers_show(struct seq_file *out, void *unused)
{
	const struct kw_register_bank *bank;
	struct kw_register reg;
	unsigned int i;

	for (bank = kw_arch_register_banks; bank->name; bank++) {
		if (bank->number == KW_MEANINGLESS)
			continue;
		for (i = 0; kw_register_of_bank(bank, i, &reg); i++) {
			seq_puts(out, bank->name);
			if (bank->count)
				seq_printf(out, "%u", bank->first + i);
			seq_putc(out, '\n');
		}
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(registers);

ssize_t kw_ignore_write(struct file *file, const char __user *from, size_t size, loff_t *position)
{
	return size;
}

/* Without debugfs, the other front ends still work. */
int kw_debugfs_init(void)
{
	folder = debugfs_create_dir("kwitness", NULL);
	kw_create_gated_file("probes", 0600, folder, &kw_probes_file);
	kw_create_gated_file("trace", 0600, folder, &kw_trace_file);
	kw_create_gated_file("trace_pipe", 0400, folder, &kw_trace_pipe_file);
	kw_create_gated_file("pids", 0600, folder, &kw_pids_file);
	kw_create_gated_file("error_log", 0600, folder, &kw_error_log_file);
	kw_create_gated_file("stats", 0400, folder, &stats_fops);
	kw_create_gated_file("registers", 0400, folder, &registers_fops);
	return 0;
}

void kw_debugfs_exit(void)
{
	debugfs_remove(folder);
	kw_debugfs_free();
	kw_clear_errors();
}
