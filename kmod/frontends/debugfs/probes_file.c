// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/slab.h>

#include "frontends/debugfs/files.h"
#include "frontends/debugfs/line_file.h"
#include "frontends/debugfs/state.h"

static int take_line(struct kw_line_file *file, char *text)
{
	struct kw_line *line = kvzalloc(sizeof(*line), GFP_KERNEL_ACCOUNT);
	int err;

	file->must_replace = false;
	if (!line)
		return -ENOMEM;
	err = kw_line_parse(line, text) ?: mutex_lock_killable(&kw_debugfs.lock);
	if (!err) {
		err = kw_debugfs_apply(line);
		mutex_unlock(&kw_debugfs.lock);
	}
	if (line->mistake.what)
		kw_log_error(file->name, text, line->mistake.at - line->words, line->mistake.what);
	kw_line_put_away(line);
	kvfree(line);
	return err;
}

static void show_definition(struct seq_file *out, const struct kw_definition *definition)
{
	unsigned int i;

	seq_putc(out, "prt"[definition->kind]);
	if (definition->max_calls)
		seq_printf(out, "%u", definition->max_calls);
	seq_printf(out, ":%s/%s %s", definition->group, definition->name, definition->place);
	for (i = 0; i < definition->nr_fields; i++)
		seq_printf(out, " %s=%s", definition->fields[i].name, definition->fields[i].text);
	seq_putc(out, '\n');
}

static int show(struct seq_file *out, void *unused)
{
	const struct kw_definition *definition;

	if (mutex_lock_killable(&kw_debugfs.lock))
		return -EINTR;
	list_for_each_entry(definition, &kw_debugfs.live, node)
		show_definition(out, definition);
	mutex_unlock(&kw_debugfs.lock);
	return 0;
}

static int open_probes(struct inode *inode, struct file *file)
{
	int err = kw_line_file_open(file, "probes", take_line, show);

	if (!err && kw_is_truncating(file)) {
		mutex_lock(&kw_debugfs.lock);
		kw_debugfs_remove_all();
		mutex_unlock(&kw_debugfs.lock);
	}
	return err;
}

const struct file_operations kw_probes_file = {
	.owner = THIS_MODULE,
	.open = open_probes,
	.read = seq_read,
	.write = kw_line_file_write,
	.llseek = seq_lseek,
	.flush = kw_line_file_flush,
	.release = kw_line_file_release,
};
