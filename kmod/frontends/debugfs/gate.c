// SPDX-License-Identifier: GPL-2.0
/* debugfs itself asks for no capability, and under lockdown lets a read-only file be opened. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "core/access.h"
#include "frontends/debugfs/gate.h"

static const struct file_operations *behind(struct file *file)
{
	return file_inode(file)->i_private;
}

static int gate_open(struct inode *inode, struct file *file)
{
	return kw_check_access() ?: behind(file)->open(inode, file);
}

static ssize_t gate_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	return kw_check_access() ?: behind(file)->read(file, to, size, position);
}

static ssize_t gate_write(struct file *file, const char __user *from, size_t size, loff_t *position)
{
	if (!behind(file)->write)
		return -EINVAL;
	return kw_check_access() ?: behind(file)->write(file, from, size, position);
}

static loff_t gate_llseek(struct file *file, loff_t offset, int whence)
{
	if (!behind(file)->llseek)
		return -ESPIPE;
	return kw_check_access() ?: behind(file)->llseek(file, offset, whence);
}

static __poll_t gate_poll(struct file *file, poll_table *table)
{
	return behind(file)->poll ? behind(file)->poll(file, table) : DEFAULT_POLLMASK;
}

static int gate_flush(struct file *file, fl_owner_t owner)
{
	return behind(file)->flush ? behind(file)->flush(file, owner) : 0;
}

static int gate_release(struct inode *inode, struct file *file)
{
	return behind(file)->release(inode, file);
}

static const struct file_operations gate = {
	.owner = THIS_MODULE,
	.open = gate_open,
	.read = gate_read,
	.write = gate_write,
	.llseek = gate_llseek,
	.poll = gate_poll,
	.flush = gate_flush,
	.release = gate_release,
};

void kw_create_gated_file(const char *name, umode_t mode, struct dentry *folder,
			  const struct file_operations *operations)
{
	debugfs_create_file_unsafe(name, mode, folder, (void *)operations, &gate);
}
